#include "table/sums.h"

#include "support/packed.h"

/* Running time mostly equals enabled time, so only the bits that differ are kept. */
enum { VALUE, ENABLED_NS, RUNNING_BITS, MISSING, LAST_MISSING, STATUS, CELL_COLUMNS };
enum {
    PROCESSES,
    INCOMPLETE,
    WALL_US,
    WEIGHTED_WALL_NS,
    SAMPLES,
    WEIGHT,
    TOTAL_SAMPLES,
    TOTAL_WEIGHT,
    LACKS_UNPLACED,
    FIRST_USAGE
};
enum { FIRST_CELL = FIRST_USAGE + USAGE_FIELD_COUNT };

struct sums sums_empty(struct cell *cells, size_t event_count)
{
    struct sums sums = {.cells = cells};
    for (size_t i = 0; i < event_count; i++)
        cells[i] = (struct cell){.status = STATUS_NOT_COUNTED};
    for (size_t i = 0; i < USAGE_FIELD_COUNT; i++)
        sums.usage.fields[i] = RECORD_UNKNOWN;
    return sums;
}

/* UINT64_MAX is packed into nothing. That suits an unknown usage; the others are mostly 0. */
static void shift_all_but_usage(uint64_t *numbers, size_t count, int step)
{
    for (size_t i = 0; i < count; i++)
        if (i < FIRST_USAGE || i >= FIRST_CELL)
            numbers[i] += (uint64_t)step;
}

const struct packed *sums_pack(struct pool *pool, const struct sums *sums, size_t event_count)
{
    size_t count = FIRST_CELL + event_count * CELL_COLUMNS;
    uint64_t numbers[count];
    numbers[PROCESSES] = sums->processes;
    numbers[INCOMPLETE] = sums->incomplete;
    numbers[WALL_US] = sums->wall_us;
    numbers[WEIGHTED_WALL_NS] = sums->weighted_wall_ns;
    numbers[SAMPLES] = sums->samples;
    numbers[WEIGHT] = sums->weight;
    numbers[TOTAL_SAMPLES] = sums->total_samples;
    numbers[TOTAL_WEIGHT] = sums->total_weight;
    numbers[LACKS_UNPLACED] = sums->lacks_unplaced;
    memcpy(&numbers[FIRST_USAGE], sums->usage.fields, sizeof sums->usage.fields);
    for (size_t i = 0; i < event_count; i++) {
        const struct cell *cell = &sums->cells[i];
        uint64_t *columns = &numbers[FIRST_CELL + i * CELL_COLUMNS];
        columns[VALUE] = cell->value;
        columns[ENABLED_NS] = cell->enabled_ns;
        columns[RUNNING_BITS] = cell->enabled_ns ^ cell->running_ns;
        columns[MISSING] = cell->missing;
        columns[LAST_MISSING] = cell->last_missing;
        columns[STATUS] = cell->status;
    }
    shift_all_but_usage(numbers, count, -1);
    return packed_new(pool, numbers, 1, count);
}

struct sums sums_unpack(const struct packed *packed, struct cell *cells, size_t event_count)
{
    if (!packed)
        return sums_empty(cells, event_count);
    size_t count = FIRST_CELL + event_count * CELL_COLUMNS;
    uint64_t numbers[count];
    packed_read_row(packed, 0, count, numbers);
    shift_all_but_usage(numbers, count, 1);
    struct sums sums = {(uint32_t)numbers[PROCESSES],
                        (uint32_t)numbers[INCOMPLETE],
                        numbers[WALL_US],
                        numbers[WEIGHTED_WALL_NS],
                        numbers[SAMPLES],
                        numbers[WEIGHT],
                        numbers[TOTAL_SAMPLES],
                        numbers[TOTAL_WEIGHT],
                        .cells = cells,
                        .lacks_unplaced = numbers[LACKS_UNPLACED]};
    memcpy(sums.usage.fields, &numbers[FIRST_USAGE], sizeof sums.usage.fields);
    for (size_t i = 0; i < event_count; i++) {
        const uint64_t *columns = &numbers[FIRST_CELL + i * CELL_COLUMNS];
        cells[i] = (struct cell){columns[VALUE],
                                 columns[ENABLED_NS],
                                 columns[ENABLED_NS] ^ columns[RUNNING_BITS],
                                 (uint32_t)columns[MISSING],
                                 (uint32_t)columns[LAST_MISSING],
                                 (enum count_status)columns[STATUS]};
    }
    return sums;
}

/* JSON readers keep no more. */
static uint64_t add_capped(uint64_t left, uint64_t right)
{
    return MIN(left + right, INT64_MAX);
}

void cell_add(struct cell *cell, const struct amount *amount)
{
    enum count_status status = amount_is_made_up_for(amount) ? STATUS_NOT_COUNTED : amount->status;
    bool had_value = status_has_value(cell->status);
    if (had_value == status_has_value(status))
        cell->status = MAX(cell->status, status);
    else if (!had_value)
        cell->status = status;
    if (status_has_value(status))
        cell->value = add_capped(cell->value, amount->value);
    cell->enabled_ns = add_capped(cell->enabled_ns, amount->enabled_ns);
    cell->running_ns = add_capped(cell->running_ns, amount->running_ns);
}

void usage_add(struct usage *sum, const struct usage *part)
{
    for (size_t i = 0; i < USAGE_FIELD_COUNT; i++) {
        if (part->fields[i] == RECORD_UNKNOWN)
            continue;
        uint64_t so_far = sum->fields[i] == RECORD_UNKNOWN ? 0 : sum->fields[i];
        sum->fields[i] = i == USAGE_PEAK_RSS_BYTES ? MAX(so_far, part->fields[i])
                                                   : add_capped(so_far, part->fields[i]);
    }
}
