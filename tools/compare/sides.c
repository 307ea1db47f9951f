#include "compare/sides.h"

#include "compare/build_hashes.h"
#include "compare/harness.h"
#include "compare/method.h"
#include "compare/separate_runs.h"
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
                          unsigned needs, GError **error)
{
    const char *const paths[] = {path, NULL};
    if (!parse_keys(&side->grouping, keys, error))
        return FALSE;
    side->dataset = dataset_read(paths, side->grouping.needs | needs, 0, error);
    return side->dataset && dataset_require_processes(side->dataset, paths, error);
}

struct test_watch {
    struct phase_work *phases;
    GArray *times;
};

static void see_slice(void *context, const struct table *table, const struct row *row,
                      const struct slice *slice)
{
    const struct test_watch *watch = context;
    phase_work_add(watch->phases, table, row, slice);
    test_times_add(watch->times, table, row, slice);
}

static gboolean group_side(struct side_records *side, GError **error)
{
    g_autoptr(GArray) times = test_times_new();
    side->phases = grouping_has(&side->grouping, "test") ? phase_work_new() : NULL;
    struct test_watch watch = {side->phases, times};
    side->grouping.watcher = (struct slice_watcher){side->phases ? see_slice : NULL, &watch};
    const struct report_choices by_key = {.sort = "key"};
    side->report = report_build(side->dataset, &side->grouping, &by_key, error);
    side->grouping.watcher = (struct slice_watcher){0};
    if (side->report && times->len > 0)
        harness_keep_own_wall_time(side->report->table, times);
    return side->report != NULL;
}

struct sides *sides_read(const char *base, const char *new, const char *keys, unsigned needs,
                         GError **error)
{
    g_autoptr(Sides) sides = g_new0(struct sides, 1);
    if (!read_side(&sides->base, base, keys, needs, error) ||
        !read_side(&sides->new, new, keys, needs, error))
        return NULL;
    separate_runs_make_repeats(sides->base.dataset, sides->new.dataset);
    build_hashes_match(sides->base.dataset, sides->new.dataset);
    if (!test_key_prepare_pair(&sides->base.grouping, sides->base.dataset, &sides->new.grouping,
                               sides->new.dataset, error))
        return NULL;
    if (!keys && !test_key_tells_apart(&sides->base.grouping)) {
        grouping_release(&sides->base.grouping);
        grouping_release(&sides->new.grouping);
        /* The two commands of `versus` are one piece of work, whatever their programs are called.
         */
        bool is_paired = method_choose(sides->base.dataset, sides->new.dataset) == METHOD_PAIRED;
        parse_keys(&sides->base.grouping, is_paired ? "total" : "exe", NULL);
        parse_keys(&sides->new.grouping, is_paired ? "total" : "exe", NULL);
    }
    return group_side(&sides->base, error) && group_side(&sides->new, error)
               ? g_steal_pointer(&sides)
               : NULL;
}

static void clear_side(struct side_records *side)
{
    g_clear_pointer(&side->report, report_free);
    g_clear_pointer(&side->phases, phase_work_free);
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
