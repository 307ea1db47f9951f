#include "symbols/extents.h"

#include "records/model.h"
#include "support/sorted.h"

GArray *extents_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct extent));
}

static int compare_extents(gconstpointer a, gconstpointer b)
{
    const struct extent *left = a, *right = b;
    int order = COMPARE(left->start, right->start);
    return order ? order : COMPARE(left->rank, right->rank);
}

GArray *extents_sort(GArray *extents)
{
    g_array_sort(extents, compare_extents);
    uint64_t reach = 0;
    for (guint i = 0; i < extents->len; i++) {
        struct extent *extent = &g_array_index(extents, struct extent, i);
        extent->reach = reach = MAX(reach, extent->end);
    }
    return extents;
}

const void *extent_at(const GArray *extents, uint64_t address)
{
    const struct extent *all = (const struct extent *)extents->data;
    size_t after = count_up_to(&(struct extent){address, .rank = INT_MAX}, all, extents->len,
                               sizeof *all, compare_extents);
    for (; after > 0 && all[after - 1].reach > address; after--)
        if (all[after - 1].end > address)
            return all[after - 1].what;
    return NULL;
}
