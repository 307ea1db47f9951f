#include "table/repeats.h"

#include "records/runs.h"

/* A signal ends the repeating, so only a run's last repeat can have been cut short. */
static size_t whole_repeats(const struct dataset *dataset, gpointer run, gpointer count)
{
    uint32_t last = GPOINTER_TO_UINT(count);
    return last -
           (last > 1 && run_was_cut_short(dataset_find_run(dataset, GPOINTER_TO_SIZE(run), last)));
}

void repeats_count(struct table *table)
{
    table->repeat_count = 1;
    for (size_t i = 0; i < table->grouping->count; i++)
        if (table->grouping->keys[i].key->is_one_off)
            return;
    /* Only repeated runs are listed: there can be a million others. */
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    bool has_unrepeated = false;
    for (guint i = 0; i < table->dataset->programs->len; i++) {
        const struct program *program = table->dataset->programs->pdata[i];
        gpointer run = GSIZE_TO_POINTER(program->run);
        has_unrepeated |= program->traits->repeat == 0;
        if (program->traits->repeat > GPOINTER_TO_SIZE(g_hash_table_lookup(counts, run)))
            g_hash_table_insert(counts, run, GSIZE_TO_POINTER(program->traits->repeat));
    }
    size_t least = has_unrepeated ? 1 : SIZE_MAX, most = 1;
    bool any_cut = false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, counts);
    for (gpointer run, count; g_hash_table_iter_next(&each, &run, &count);) {
        size_t whole = whole_repeats(table->dataset, run, count);
        any_cut |= whole < GPOINTER_TO_SIZE(count);
        least = MIN(least, whole);
        most = MAX(most, whole);
    }
    table->repeats_differ = most > MOST_REPEATS || least < most;
    table->repeat_count = table->repeats_differ ? 1 : most;
    table->drops_cut_repeat = any_cut && !table->repeats_differ;
}

struct repeats {
    size_t event_count;
    const struct packed *sums[]; /* NULL where the row did no work */
};

struct repeats *repeats_new(struct table *table)
{
    if (table->repeat_count == 1)
        return NULL;
    struct repeats *repeats =
        pool_take(table->pool, sizeof *repeats + table->repeat_count * sizeof(gpointer));
    repeats->event_count = table->events->len;
    return repeats;
}

size_t row_cell_room(const struct row *row)
{
    return 1 + (row->repeats ? row->repeats->event_count : 0);
}

struct sums row_repeat(const struct row *row, size_t repeat, struct cell *cells)
{
    return row->repeats ? sums_unpack(row->repeats->sums[repeat], cells, row->repeats->event_count)
                        : row->sums;
}

void row_set_repeat(struct table *table, struct row *row, size_t repeat, const struct sums *sums)
{
    if (row->repeats)
        row->repeats->sums[repeat] = sums_pack(table->pool, sums, table->events->len);
    else
        row->sums = *sums;
}

static void close_row(struct table *table, struct row *row, size_t repeat)
{
    if (row->sums.processes == 0)
        return;
    row_set_repeat(table, row, repeat, &row->sums);
    row->sums = sums_empty(row->sums.cells, table->events->len);
}

void repeats_close(struct table *table, size_t repeat)
{
    if (table->repeat_count == 1)
        return;
    close_row(table, &table->total, repeat);
    for (guint i = 0; i < table->rows->len; i++)
        close_row(table, table->rows->pdata[i], repeat);
}

static uint64_t mean(uint64_t sum, size_t count)
{
    return sum == RECORD_UNKNOWN || count == 0 ? sum : (sum + count / 2) / count;
}

/* Counts the repeat in `known` for each event. One in which the row did no work counts as 0; one
 * whose count is absent is left out. */
static void add_repeat(struct sums *sums, const struct sums *repeat, size_t *known, size_t events)
{
    sums->processes += repeat->processes;
    sums->incomplete += repeat->incomplete;
    sums->lacks_unplaced |= repeat->lacks_unplaced;
    sums->wall_us += repeat->wall_us;
    sums->weighted_wall_ns += repeat->weighted_wall_ns;
    sums->samples += repeat->samples;
    sums->weight += repeat->weight;
    sums->total_samples += repeat->total_samples;
    sums->total_weight += repeat->total_weight;
    usage_add(&sums->usage, &repeat->usage);
    for (size_t i = 0; i < events; i++) {
        const struct cell *part = &repeat->cells[i];
        known[i] += repeat->processes == 0 || status_has_value(part->status);
        sums->cells[i].missing += part->missing;
        cell_add(&sums->cells[i],
                 &(struct amount){part->status, part->value, part->enabled_ns, part->running_ns});
    }
}

struct row *row_apart_new(struct table *table)
{
    struct row *row = pool_take(table->pool, sizeof *row);
    size_t events = table->events->len;
    row->sums = sums_empty(pool_take(table->pool, events * sizeof(struct cell)), events);
    row->repeats = repeats_new(table);
    return row;
}

void row_average(const struct table *table, struct row *row)
{
    if (!row->repeats)
        return;
    struct sums *sums = &row->sums;
    size_t count = table->repeat_count, events = table->events->len;
    g_autofree size_t *known = g_new0(size_t, events);
    struct cell cells[row_cell_room(row)];
    for (size_t i = 0; i < count; i++) {
        struct sums repeat = row_repeat(row, i, cells);
        add_repeat(sums, &repeat, known, events);
    }
    sums->wall_us = mean(sums->wall_us, count);
    sums->weighted_wall_ns = mean(sums->weighted_wall_ns, count);
    for (size_t i = 0; i < USAGE_PEAK_RSS_BYTES; i++)
        sums->usage.fields[i] = mean(sums->usage.fields[i], count);
    for (size_t i = 0; i < events; i++) {
        struct cell *cell = &sums->cells[i];
        cell->value = mean(cell->value, known[i]);
        cell->enabled_ns = mean(cell->enabled_ns, known[i]);
        cell->running_ns = mean(cell->running_ns, known[i]);
    }
}

void repeats_average(struct table *table)
{
    row_average(table, &table->total);
    for (guint i = 0; i < table->rows->len; i++)
        row_average(table, table->rows->pdata[i]);
}
