#include "compare/whole.h"

#include "records/numbers.h"
#include "records/runs.h"
#include "table/keys/test_key.h"
#include "table/repeats.h"

#include <math.h>

static const double LEAST_SHARE = 0.1;

static double share_in(const struct report *report)
{
    /* Without a gap, the work that is missing was excluded on purpose. */
    bool is_large =
        report->table->total.sums.incomplete && report->unattributed_share > LEAST_SHARE;
    return is_large ? report->unattributed_share : 0;
}

double uncounted_share(const struct report *base, const struct report *new)
{
    return fmax(share_in(base), share_in(new));
}

/* Frees `usages`, which has one for each repeat. */
static const struct row *row_of_usages(struct table *table, struct usage *usages)
{
    struct row *row = row_apart_new(table);
    for (size_t i = 0; i < table->repeat_count; i++)
        row_set_repeat(
            table, row, i,
            &(struct sums){.processes = 1, .usage = usages[i], .cells = row->sums.cells});
    row_average(table, row);
    g_free(usages);
    return row;
}

static struct usage *unknown_usages(const struct table *table)
{
    struct usage *usages = g_new(struct usage, table->repeat_count);
    for (size_t i = 0; i < table->repeat_count; i++)
        usages[i] = usage_unpack(NULL);
    return usages;
}

static struct usage *usages_of_rows(const struct table *table, const GPtrArray *rows)
{
    struct usage *usages = unknown_usages(table);
    for (guint i = 0; i < rows->len; i++) {
        struct cell cells[row_cell_room(rows->pdata[i])];
        for (size_t j = 0; j < table->repeat_count; j++) {
            struct sums sums = row_repeat(rows->pdata[i], j, cells);
            usage_add(&usages[j], &sums.usage);
        }
    }
    return usages;
}

static const struct row *row_of_commands(struct table *table, const GPtrArray *left_out)
{
    struct usage *usages = unknown_usages(table), part = usage_unpack(NULL);
    part.fields[USAGE_SYSTEM_US] = 0;
    for (guint i = 0; i < table->dataset->runs->len; i++) {
        const struct run *run = run_at(table->dataset, i);
        size_t repeat = MAX(run->repeat, 1) - 1;
        part.fields[USAGE_USER_US] = run->cpu_us;
        if (repeat < table->repeat_count)
            usage_add(&usages[repeat], &part);
    }
    g_autofree struct usage *less = usages_of_rows(table, left_out);
    for (size_t i = 0; i < table->repeat_count; i++) {
        uint64_t *cpu_us = &usages[i].fields[USAGE_USER_US];
        const uint64_t *fields = less[i].fields;
        if (*cpu_us != RECORD_UNKNOWN && fields[USAGE_USER_US] != RECORD_UNKNOWN)
            *cpu_us -= MIN(*cpu_us, fields[USAGE_USER_US] + fields[USAGE_SYSTEM_US]);
    }
    return row_of_usages(table, usages);
}

static const char *obstacle_in(const struct table *table, const GPtrArray *left_out)
{
    for (guint i = 0; i < table->dataset->runs->len; i++)
        if (run_at(table->dataset, i)->filtered)
            return "it holds excluded programs too";
    /* The harness shares the process of each static test that it forks. */
    for (guint i = 0; i < left_out->len; i++) {
        const struct row *row = left_out->pdata[i];
        if (row->sums.incomplete && !key_is_harness(table, row->key))
            return "a test that only one side has is among them";
    }
    return table->dataset->runs->len == 0 ? "a side was not made by run" : NULL;
}

const char *whole_commands_obstacle(const struct table *base, const struct table *new,
                                    struct row_lists left_out)
{
    const char *obstacle = obstacle_in(base, left_out.base);
    return obstacle ? obstacle : obstacle_in(new, left_out.new);
}

static GHashTable *set_of(const GPtrArray *rows)
{
    GHashTable *set = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < rows->len; i++)
        g_hash_table_add(set, rows->pdata[i]);
    return set;
}

struct whole *whole_of_commands(struct table *base, struct table *new, struct row_lists left_out)
{
    struct whole *whole = g_new(struct whole, 1);
    *whole = (struct whole){row_of_commands(base, left_out.base),
                            row_of_commands(new, left_out.new), .is_of_commands = true};
    if (left_out.base->len + left_out.new->len > 0)
        whole->members = set_of(base->rows);
    for (guint i = 0; i < left_out.base->len; i++)
        g_hash_table_remove(whole->members, left_out.base->pdata[i]);
    return whole;
}

struct whole *whole_of_rows(struct table *base, struct table *new, struct row_lists rows)
{
    struct whole *whole = g_new(struct whole, 1);
    *whole = (struct whole){row_of_usages(base, usages_of_rows(base, rows.base)),
                            row_of_usages(new, usages_of_rows(new, rows.new)),
                            .members = set_of(rows.base)};
    return whole;
}

void whole_free(struct whole *whole)
{
    g_clear_pointer(&whole->members, g_hash_table_unref);
    g_free(whole);
}
