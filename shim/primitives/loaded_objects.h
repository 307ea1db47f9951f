/* The loader's list of the program and its libraries, and the functions that they export. */
#pragma once

#include <link.h>

/* Our own entry. The first call takes the loader's lock, so the constructor makes it. */
struct link_map *loaded_objects_own(void);

/* As dlsym(RTLD_NEXT, name), in the function's current version; NULL if there is none. Unlike
 * dlsym(), it takes no lock and no memory and leaves dlerror() alone, so it is safe in a signal
 * handler and after vfork. It reads only the objects that came with us, which stay for good. */
void *loaded_objects_next_function(const char *name);
/* The same, but glibc's own, whoever stands in front of it. */
void *loaded_objects_glibc_function(const char *name);
/* The same, but also in what dlopen() has brought since. It takes the loader's lock. */
void *loaded_objects_late_function(const char *name);
