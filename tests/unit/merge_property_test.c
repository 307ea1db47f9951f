/* Seeded random folders: however they are merged, the reports are the same, and hold the totals
 * that the generator put in. */
#include "unit.h"

#include "records/merge.h"
#include "render/format.h"

enum { SEEDS = 40, MERGES_PER_SEED = 3, MOST_PROCESSES = 24 };

static const char *const groupings[] = {"total", "exe", "process", "label,host", "interval,exe"};

struct folder {
    GRand *random;
    GPtrArray *paths;
    GString *lines;
    uint64_t faults, time_us;
    unsigned processes, incomplete;
};

static unsigned below(struct folder *folder, unsigned limit)
{
    return (unsigned)g_rand_int_range(folder->random, 0, (gint32)limit);
}

/* An exec names the program that follows, or the report takes it for an unrecorded wrapper. */
static unsigned exe_of(unsigned id, unsigned program)
{
    return (id + program) % 4;
}

#define add_line(folder, format, ...) \
    g_string_append_printf((folder)->lines, format "\n", __VA_ARGS__)

/* Multiplexed cycles are not whole numbers once they are scaled, so the order of a sum shows. */
static void add_reading(struct folder *folder, unsigned id, unsigned program, const char *reason,
                        uint64_t faults)
{
    uint64_t now = folder->time_us += 1 + below(folder, 3000);
    add_line(folder,
             "{'type':'reading','id':'%016x','program':%u,'reason':'%s','target':'exe%u',"
             "'time_us':%lu,'counts':[{'event':'page-faults','value':%lu,'enabled_ns':%lu,"
             "'running_ns':%lu},{'event':'cycles','value':%lu,'enabled_ns':%lu,'running_ns':%lu}],"
             "'usage':{'user_us':%lu,'system_us':0,'peak_rss_bytes':%u}}",
             id, program, reason, exe_of(id, program + 1), now, faults, now, now, 7 * faults,
             3 * now + id, 2 * now, now, below(folder, 1 << 30));
}

/* `end` is NULL for a program that is killed outright. */
static void add_program(struct folder *folder, unsigned id, unsigned program, const char *end)
{
    add_line(folder,
             "{'type':'start','version':1,'id':'%016x','program':%u,'parent':'%016x','run':'01',"
             "'pid':%u,'ppid':1,'exe':'exe%u','host':'node%u','label':'label%u','interval_ms':1,"
             "'epoch_us':1,'date_us':%lu,'time_us':%lu,"
             "'events':[{'event':'page-faults'},{'event':'cycles'}]}",
             id, program, below(folder, id), 100 + id % 5, exe_of(id, program), id % 3,
             below(folder, 2), folder->time_us, folder->time_us);
    uint64_t faults = 0;
    for (unsigned left = below(folder, 4) + (end != NULL); left > 0; left--) {
        faults += (uint64_t)below(folder, 1000) << below(folder, 36);
        add_reading(folder, id, program, left == 1 && end ? end : "interval", faults);
    }
    folder->faults += faults;
}

static void add_process(struct folder *folder, unsigned id)
{
    static const char *const ends[] = {NULL, "exec", "exit", "exit", "signal"};
    unsigned program = 0;
    for (; below(folder, 3) == 0; program++)
        add_program(folder, id, program, "exec");
    unsigned end = below(folder, G_N_ELEMENTS(ends));
    add_program(folder, id, program, ends[end]);
    unsigned silent_children = below(folder, 4) == 0;
    if (silent_children)
        add_line(folder,
                 "{'type':'spawn','id':'%016x','program':0,'pid':9,'exe':'static','time_us':%lu}",
                 id, folder->time_us);
    if (below(folder, 4) == 0)
        add_line(folder, "{'type':'unknown','id':'%016x'}", id);
    if (!ends[end] && below(folder, 2) == 0)
        g_string_append(folder->lines, "{'type':'reading','id':'00");
    folder->processes += 1 + silent_children;
    folder->incomplete += (end < 2) + silent_children;
}

static struct folder make_folder(guint32 seed)
{
    struct folder folder = {g_rand_new_with_seed(seed), g_ptr_array_new(), g_string_new(NULL),
                            .time_us = 1};
    for (unsigned id = 1 + below(&folder, MOST_PROCESSES); id > 0; id--) {
        add_process(&folder, id);
        g_autofree char *name = g_strdup_printf("%u.jsonl", id);
        const char *path = scratch_file(name, g_strdelimit(folder.lines->str, "'", '"'));
        g_ptr_array_add(folder.paths, (gpointer)path);
        g_string_truncate(folder.lines, 0);
    }
    return folder;
}

static void free_folder(struct folder *folder)
{
    g_rand_free(folder->random);
    g_ptr_array_unref(folder->paths);
    g_string_free(folder->lines, TRUE);
}

static char *report_on(GPtrArray *paths, const char *keys)
{
    g_ptr_array_add(paths, NULL);
    g_autoptr(Dataset) dataset = dataset_read((const char *const *)paths->pdata, 0, 0, NULL);
    g_ptr_array_remove_index(paths, paths->len - 1);
    assert_non_null(dataset);
    struct grouping grouping;
    assert_true(grouping_parse(&grouping, keys, NULL));
    g_autoptr(Report) report = report_build(dataset, &grouping, &(struct report_choices){0}, NULL);
    assert_non_null(report);
    char *json;
    size_t length;
    FILE *stream = open_memstream(&json, &length);
    assert_true(format_find("json", NULL)->write(stream, report, NULL));
    fclose(stream);
    g_clear_pointer(&report, report_free);
    grouping_clear(&grouping);
    return json;
}

/* Replaces some of the paths with their merged file. A few stay too, and so are given twice. */
static void merge_some(struct folder *folder, GPtrArray *paths, unsigned step)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    for (unsigned left = 1 + below(folder, paths->len); left > 0; left--) {
        unsigned index = below(folder, paths->len);
        g_ptr_array_add(inputs, paths->pdata[index]);
        if (below(folder, 5) > 0)
            g_ptr_array_remove_index_fast(paths, index);
    }
    g_ptr_array_add(inputs, NULL);
    g_autofree char *name = g_strdup_printf("merged.%u.jsonl", step);
    FILE *output = fopen(scratch_path(name), "w");
    struct merge_result result;
    assert_true(merge_paths((const char *const *)inputs->pdata, output, &result, NULL));
    fclose(output);
    g_ptr_array_unref(result.damage);
    g_ptr_array_insert(paths, (gint)below(folder, paths->len + 1), (gpointer)scratch_path(name));
}

TEST(any_order_and_grouping_of_merges_gives_the_same_report)
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        struct folder folder = make_folder(seed);
        const char *keys = groupings[seed % G_N_ELEMENTS(groupings)];
        g_autofree char *expected = report_on(folder.paths, keys);
        for (unsigned merge = 0; merge < MERGES_PER_SEED; merge++) {
            g_autoptr(GPtrArray) paths = g_ptr_array_copy(folder.paths, NULL, NULL);
            for (unsigned step = 1 + below(&folder, 6); step > 0; step--)
                merge_some(&folder, paths, step);
            g_autofree char *got = report_on(paths, keys);
            if (strcmp(got, expected) != 0)
                fail_msg("seed %u, by %s:\n%s\nis not\n%s", seed, keys, got, expected);
        }
        free_folder(&folder);
    }
}

static json_int_t faults_in(const json_t *row)
{
    const json_t *event = json_object_get(json_object_get(row, "events"), "page-faults");
    return json_integer_value(json_object_get(event, "value"));
}

TEST(the_rows_of_any_grouping_add_up_to_what_was_recorded)
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        struct folder folder = make_folder(seed);
        merge_some(&folder, folder.paths, 0);
        for (size_t i = 0; i < G_N_ELEMENTS(groupings); i++) {
            g_autofree char *text = report_on(folder.paths, groupings[i]);
            g_autoptr(json_t) report = json_loads(text, 0, NULL);
            int processes = 0, incomplete = 0;
            json_t *rows = NULL, *total = NULL;
            json_unpack(report, "{s{sisi}soso}", "processes", "total", &processes, "incomplete",
                        &incomplete, "rows", &rows, "total", &total);
            json_int_t sum = 0;
            for (size_t row = 0; row < json_array_size(rows); row++)
                sum += faults_in(json_array_get(rows, row));
            assert_int_equal(processes, folder.processes);
            assert_int_equal(incomplete, folder.incomplete);
            assert_int_equal(faults_in(total), folder.faults);
            assert_int_equal(sum, folder.faults);
        }
        free_folder(&folder);
    }
}

RUN_TESTS(cmocka_unit_test(any_order_and_grouping_of_merges_gives_the_same_report),
          cmocka_unit_test(the_rows_of_any_grouping_add_up_to_what_was_recorded))
