#include "compare/sides/sides.h"

#include "compare/sides/build_hashes.h"
#include "compare/sides/early_thread.h"
#include "compare/sides/harness.h"
#include "compare/sides/separate_runs.h"
#include "compare/statistics/method.h"
#include "support/messages.h"
#include "table/keys/test_key.h"

#include <malloc.h>

/* A side with fewer takes some 30 MiB at most, which is not worth reading it again. */
enum { LEAST_LINES_TO_UNLOAD = 100000 };
enum { LEAST_MAPPED_BYTES = 128 * 1024 };

static gboolean parse_keys(struct grouping *grouping, const char *keys, GError **error)
{
    grouping_clear(grouping);
    if (!grouping_parse(grouping, keys ? keys : "test", error))
        return FALSE;
    if (grouping_has(grouping, "stack"))
        return refuse(
            error, "single stacks are not judged, since few samples fall on each and a new call "
                   "renames them\n"
                   "try --by symbol; or --format html, which draws the stacks of what got worse");
    grouping->omits_callers = true;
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

static size_t count_lines(const struct dataset *dataset)
{
    return (size_t)dataset->programs->len + dataset->readings->len;
}

static gboolean read_side(struct side_records *side, const char *path, const char *keys,
                          unsigned needs, GError **error)
{
    const char *const paths[] = {path, NULL};
    if (!parse_keys(&side->grouping, keys, error))
        return FALSE;
    side->path = path;
    side->needs = side->grouping.needs | needs;
    side->dataset = dataset_read(paths, side->needs, 0, error);
    if (!side->dataset || !dataset_require_processes(side->dataset, paths, error))
        return FALSE;
    side->line_count = count_lines(side->dataset);
    side->runs_divide = separate_runs_divide(side->dataset);
    side->hashed_names = build_hashes_list(side->dataset);
    side->test_files = g_hash_table_new(g_str_hash, g_str_equal);
    side->had_early_thread = early_thread_ran_in(side->dataset);
    if (!test_key_survey(&side->grouping, side->dataset, side->test_files, &side->has_tests, error))
        return FALSE;
    side->idle_runner = keys || side->has_tests ? NULL : idle_runner_in(side->dataset);
    return TRUE;
}

static void unload_if_large(struct side_records *side)
{
    bool can_read_again = strcmp(side->path, "-") != 0 &&
                          g_file_test(side->path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR);
    if (side->state == SIDE_UNLOADED || side->line_count < LEAST_LINES_TO_UNLOAD || !can_read_again)
        return;
    dataset_unload(side->dataset);
    side->state = SIDE_UNLOADED;
}

static gboolean reload(struct side_records *side, GError **error)
{
    if (!dataset_reload(side->dataset, (const char *const[]){side->path, NULL}, side->needs, error))
        return FALSE;
    return count_lines(side->dataset) == side->line_count ||
           refuse(error, "%s changed while it was compared\nwait until its run has ended",
                  side->path);
}

static gboolean load(struct sides *sides, struct side_records *side, GError **error)
{
    struct side_records *other = side == &sides->base ? &sides->new : &sides->base;
    if (side->state == SIDE_UNLOADED) {
        unload_if_large(other);
        if (!reload(side, error))
            return FALSE;
    }
    if (side->state != SIDE_MATCHED) {
        /* A sum must not be compared with a mean. */
        if (other->runs_divide)
            separate_runs_make_repeats(side->dataset);
        build_hashes_match(side->dataset, side->hashed_names, other->hashed_names);
        side->state = SIDE_MATCHED;
    }
    return test_key_follow(&side->grouping, side->dataset, other->test_files, error);
}

gboolean sides_open(struct sides *sides, struct side_records *side, GError **error)
{
    return load(sides, side, error) && grouping_prepare(&side->grouping, side->dataset, error);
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

static gboolean group_side(struct sides *sides, struct side_records *side, GError **error)
{
    if (!load(sides, side, error))
        return FALSE;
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
    /* Left to itself, malloc raises this limit, and then keeps what an unloaded side frees. */
    mallopt(M_MMAP_THRESHOLD, LEAST_MAPPED_BYTES);
    g_autoptr(Sides) sides = g_new0(struct sides, 1);
    if (!read_side(&sides->base, base, keys, needs, error))
        return NULL;
    unload_if_large(&sides->base);
    if (!read_side(&sides->new, new, keys, needs, error))
        return NULL;
    if (!keys && !sides->base.has_tests) {
        /* The two commands of `versus` are one piece of work, whatever their programs are called.
         */
        bool is_paired = method_choose(sides->base.dataset, sides->new.dataset) == METHOD_PAIRED;
        parse_keys(&sides->base.grouping, is_paired ? "total" : "exe", NULL);
        parse_keys(&sides->new.grouping, is_paired ? "total" : "exe", NULL);
    }
    return group_side(sides, &sides->new, error) && group_side(sides, &sides->base, error)
               ? g_steal_pointer(&sides)
               : NULL;
}

static void clear_side(struct side_records *side)
{
    g_clear_pointer(&side->report, report_free);
    g_clear_pointer(&side->phases, phase_work_free);
    grouping_release(&side->grouping);
    grouping_clear(&side->grouping);
    g_clear_pointer(&side->hashed_names, g_hash_table_unref);
    g_clear_pointer(&side->test_files, g_hash_table_unref);
    g_clear_pointer(&side->dataset, dataset_free);
}

void sides_free(struct sides *sides)
{
    clear_side(&sides->base);
    clear_side(&sides->new);
    g_free(sides);
}
