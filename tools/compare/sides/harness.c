#include "compare/sides/harness.h"

#include "table/keys/test_key.h"
#include "table/repeats.h"

struct test_time {
    uint64_t begin_us, end_us;
    uint32_t repeat;
    bool is_harness;
};

static GHashTable *tests_of(const struct table *table)
{
    GHashTable *tests = g_hash_table_new(g_str_hash, g_str_equal);
    int field = table_find_field(table, "test");
    for (guint i = 0; i < table->rows->len; i++) {
        const struct row *row = table->rows->pdata[i];
        if (!key_is_harness(table, row->key))
            g_hash_table_add(tests, (gpointer)row->key[field].text);
    }
    return tests;
}

static gboolean is_not_among(gpointer test, gpointer unused, gpointer tests)
{
    (void)unused;
    return !g_hash_table_contains(tests, test);
}

bool harness_ran_same_tests(const struct table *base, const struct table *new)
{
    g_autoptr(GHashTable) before = tests_of(base);
    g_autoptr(GHashTable) after = tests_of(new);
    return g_hash_table_size(before) == g_hash_table_size(after) &&
           !g_hash_table_find(before, is_not_among, after);
}

GArray *test_times_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct test_time));
}

void test_times_add(GArray *times, const struct table *table, const struct row *row,
                    const struct slice *slice)
{
    struct test_time time = {program_date_us(slice->program, slice->begin_us - slice->waited_us),
                             program_date_us(slice->program, slice->end_us),
                             row->repeats ? (uint32_t)repeats_index(slice->program) : 0,
                             key_is_harness(table, row->key)};
    struct test_time *last =
        times->len ? &g_array_index(times, struct test_time, times->len - 1) : NULL;
    if (last && last->repeat == time.repeat && last->is_harness == time.is_harness &&
        last->end_us == time.begin_us)
        last->end_us = time.end_us;
    else
        g_array_append_val(times, time);
}

static int compare_beginnings(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const struct test_time *)left)->begin_us,
                   ((const struct test_time *)right)->begin_us);
}

/* A new array: for each repeat, the time during which anything ran, or some test. */
static uint64_t *covered_times(const struct table *table, const GArray *times, bool by_tests)
{
    uint64_t *covered = g_new0(uint64_t, table->repeat_count);
    g_autofree uint64_t *reached = g_new0(uint64_t, table->repeat_count);
    for (guint i = 0; i < times->len; i++) {
        const struct test_time *time = &g_array_index(times, struct test_time, i);
        if (by_tests && time->is_harness)
            continue;
        uint64_t from = MAX(time->begin_us, reached[time->repeat]);
        reached[time->repeat] = MAX(from, time->end_us);
        covered[time->repeat] += reached[time->repeat] - from;
    }
    return covered;
}

void harness_keep_own_wall_time(struct table *table, GArray *test_times)
{
    g_array_sort(test_times, compare_beginnings);
    g_autofree uint64_t *whole = covered_times(table, test_times, false);
    g_autofree uint64_t *covered = covered_times(table, test_times, true);
    for (guint i = 0; i < table->rows->len; i++) {
        struct row *row = table->rows->pdata[i];
        if (!key_is_harness(table, row->key))
            continue;
        uint64_t sum = 0;
        struct cell cells[row_cell_room(row)];
        for (size_t j = 0; j < table->repeat_count; j++) {
            struct sums own = row_repeat(row, j, cells);
            own.wall_us = MIN(own.wall_us, whole[j] - covered[j]);
            row_set_repeat(table, row, j, &own);
            sum += own.wall_us;
        }
        row->sums.wall_us = sum / table->repeat_count;
    }
}
