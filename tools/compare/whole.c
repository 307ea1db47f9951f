#include "compare/whole.h"

#include "records/numbers.h"
#include "records/runs.h"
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

static const struct row *row_of_commands(struct table *table)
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
    return row_of_usages(table, usages);
}

static const struct row *row_of_rows(struct table *table, const GPtrArray *rows)
{
    struct usage *usages = unknown_usages(table);
    for (guint i = 0; i < rows->len; i++) {
        struct cell cells[row_cell_room(rows->pdata[i])];
        for (size_t j = 0; j < table->repeat_count; j++) {
            struct sums sums = row_repeat(rows->pdata[i], j, cells);
            usage_add(&usages[j], &sums.usage);
        }
    }
    return row_of_usages(table, usages);
}

struct whole *whole_of_commands(struct table *base, struct table *new)
{
    struct whole *whole = g_new(struct whole, 1);
    *whole = (struct whole){row_of_commands(base), row_of_commands(new), NULL};
    return whole;
}

struct whole *whole_of_rows(struct table *base, const GPtrArray *base_rows, struct table *new,
                            const GPtrArray *new_rows)
{
    struct whole *whole = g_new(struct whole, 1);
    *whole = (struct whole){row_of_rows(base, base_rows), row_of_rows(new, new_rows),
                            g_hash_table_new(NULL, NULL)};
    for (guint i = 0; i < base_rows->len; i++)
        g_hash_table_add(whole->members, base_rows->pdata[i]);
    return whole;
}

void whole_free(struct whole *whole)
{
    g_clear_pointer(&whole->members, g_hash_table_unref);
    g_free(whole);
}
