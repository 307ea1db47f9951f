#include "primitives/loaded_objects.h"

#include "core/base/optional_symbol.h"
#include "primitives/exported_symbols.h"

#include <dlfcn.h>
#include <stddef.h>

/* glibc has the first, in libdl before 2.34, and the second; musl has the third. */
OPTIONAL_SYMBOL(dladdr1);
OPTIONAL_SYMBOL(_r_debug);
extern struct r_debug *_dl_debug_addr __attribute__((weak));

static struct link_map *own;
static const struct link_map *first_searched, *last_searched;

static struct link_map *find_own(void)
{
    struct link_map *object = NULL;
    if (dladdr1 && !&_dl_debug_addr) {
        dladdr1(_DYNAMIC, &(Dl_info){0}, (void **)&object, RTLD_DL_LINKMAP);
        return object;
    }
    for (object = &_dl_debug_addr ? _dl_debug_addr->r_map : _r_debug.r_map;
         object->l_ld != _DYNAMIC;)
        object = object->l_next;
    return object;
}

static const struct link_map *next_with(const char *name)
{
    for (const struct link_map *object = first_searched; object; object = object->l_next) {
        if (exported_function(object, name))
            return object;
        if (object == last_searched)
            break;
    }
    return NULL;
}

struct link_map *loaded_objects_own(void)
{
    if (own)
        return own;
    struct link_map *found = find_own();
    first_searched = found->l_next;
    for (last_searched = found; last_searched->l_next;)
        last_searched = last_searched->l_next;
    /* Loaded after libc, as by dlopen(), we stand in front of nothing. */
    if (!next_with("execve")) {
        last_searched = found->l_prev;
        for (first_searched = found; first_searched->l_prev;)
            first_searched = first_searched->l_prev;
    }
    own = found;
    return own;
}

static void *function_beside(const char *neighbour, const char *name)
{
    loaded_objects_own();
    const struct link_map *object = next_with(neighbour);
    return object ? exported_function(object, name) : NULL;
}

void *loaded_objects_next_function(const char *name)
{
    return function_beside(name, name);
}

void *loaded_objects_glibc_function(const char *name)
{
    return function_beside("gnu_get_libc_version", name);
}

struct late_search {
    const char *name;
    void *function;
};

static int search_under_lock(struct dl_phdr_info *unused, size_t size, void *context)
{
    (void)unused, (void)size;
    struct late_search *search = context;
    for (const struct link_map *object = own->l_next; object && !search->function;
         object = object->l_next)
        search->function = exported_function(object, search->name);
    return 1;
}

void *loaded_objects_late_function(const char *name)
{
    struct late_search search = {name, NULL};
    __typeof__(dl_iterate_phdr) *with_lock = loaded_objects_next_function("dl_iterate_phdr");
    if (with_lock)
        with_lock(search_under_lock, &search);
    return search.function;
}
