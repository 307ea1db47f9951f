#include "profile/place_names.h"

#include <inttypes.h>

char *place_line(const struct code_place *place)
{
    return place->file ? g_strdup_printf("%s:%" PRIu64, place->file, place->line) : NULL;
}

char *place_outer_line(const struct code_place *place)
{
    const struct inlined_call *call = place->inlined;
    if (call)
        return place_line(&(struct code_place){.file = call->file, .line = call->line});
    return place->gap ? NULL : place_line(place);
}

const char *place_name(const struct code_place *place, const char *name, struct pool *pool)
{
    g_autofree char *in_kernel =
        place->in_kernel ? g_strconcat("[kernel]", name ? " from " : NULL, name, NULL) : NULL;
    return pool_intern_string(pool, in_kernel ? in_kernel : name);
}
