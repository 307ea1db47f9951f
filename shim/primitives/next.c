#include "primitives/next.h"

#include <dlfcn.h>
#include <errno.h>

#pragma weak dlvsym

#if defined(__x86_64__)
#define OLD_QUICK_EXIT "GLIBC_2.10"
#else
#define OLD_QUICK_EXIT "GLIBC_2.17"
#endif

/* Before glibc 2.36, dlsym() gives a function's oldest version, which behaves differently. */
static void *current_version(void *found, const char *name, const char *old, const char *current)
{
    void *better =
        dlvsym && found == dlvsym(RTLD_NEXT, name, old) ? dlvsym(RTLD_NEXT, name, current) : NULL;
    return better ? better : found;
}

const struct next_functions *next(void)
{
    static struct next_functions functions;
    static bool resolved;
    if (resolved)
        return &functions;
    int host_errno = errno;
#define NEXT_RESOLVE(name) functions.name = dlsym(RTLD_NEXT, #name);
    NEXT_FUNCTIONS(NEXT_RESOLVE)
    NEXT_RESOLVE(sigset)
#define NEXT_CORRECT(name, old, current) \
    functions.name = current_version(functions.name, #name, old, current)
    NEXT_CORRECT(quick_exit, OLD_QUICK_EXIT, "GLIBC_2.24");
#if defined(__x86_64__)
    NEXT_CORRECT(posix_spawn, "GLIBC_2.2.5", "GLIBC_2.15");
    NEXT_CORRECT(posix_spawnp, "GLIBC_2.2.5", "GLIBC_2.15");
#endif
    /* A missing function's message is not for the host. */
    dlerror();
    resolved = true;
    errno = host_errno;
    return &functions;
}
