#include "compare/sides.h"

#include "support/messages.h"
#include "table/keys/test_key.h"

static gboolean parse_keys(struct grouping *grouping, const char *keys, GError **error)
{
    grouping_clear(grouping);
    if (!grouping_parse(grouping, keys ? keys : "test", error))
        return FALSE;
    for (size_t i = 0; i < grouping->count; i++)
        if (grouping->keys[i].key->is_one_off)
            return refuse(error,
                          "a %s does not recur from run to run, so it cannot be matched\n"
                          "try --by test, --by exe or --by total",
                          grouping->keys[i].key->name);
    return TRUE;
}

gboolean sides_check_keys(const char *keys, GError **error)
{
    struct grouping grouping = {0};
    gboolean valid = parse_keys(&grouping, keys, error);
    grouping_clear(&grouping);
    return valid;
}

static gboolean read_side(struct side_records *side, const char *path, const char *keys,
                          GError **error)
{
    const char *const paths[] = {path, NULL};
    if (!parse_keys(&side->grouping, keys, error))
        return FALSE;
    side->dataset = dataset_read(paths, side->grouping.needs, 0, error);
    return side->dataset && dataset_require_processes(side->dataset, paths, error);
}

static gboolean group_side(struct side_records *side, GError **error)
{
    const struct report_choices by_key = {.sort = "key"};
    side->report = report_build(side->dataset, &side->grouping, &by_key, error);
    return side->report != NULL;
}

struct sides *sides_read(const char *base, const char *new, const char *keys, GError **error)
{
    g_autoptr(Sides) sides = g_new0(struct sides, 1);
    if (!read_side(&sides->base, base, keys, error) || !read_side(&sides->new, new, keys, error))
        return NULL;
    if (!test_key_prepare_pair(&sides->base.grouping, sides->base.dataset, &sides->new.grouping,
                               sides->new.dataset, error))
        return NULL;
    if (!keys && !test_key_tells_apart(&sides->base.grouping)) {
        grouping_release(&sides->base.grouping);
        grouping_release(&sides->new.grouping);
        parse_keys(&sides->base.grouping, "exe", NULL);
        parse_keys(&sides->new.grouping, "exe", NULL);
    }
    return group_side(&sides->base, error) && group_side(&sides->new, error)
               ? g_steal_pointer(&sides)
               : NULL;
}

static void clear_side(struct side_records *side)
{
    g_clear_pointer(&side->report, report_free);
    grouping_release(&side->grouping);
    grouping_clear(&side->grouping);
    g_clear_pointer(&side->dataset, dataset_free);
}

void sides_free(struct sides *sides)
{
    clear_side(&sides->base);
    clear_side(&sides->new);
    g_free(sides);
}
