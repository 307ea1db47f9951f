#include "records/numbers.h"

/* Running time mostly equals enabled time, so the bits that agree are kept: all ones take no
 * room. */
enum { VALUE, ENABLED_NS, RUNNING_BITS, COUNT_COLUMNS };

void reading_set_counts(struct reading *reading, struct pool *pool, const struct count *counts,
                        size_t count)
{
    const char *events[count + 1];
    uint64_t rows[count + 1][COUNT_COLUMNS];
    for (size_t i = 0; i < count; i++) {
        events[i] = counts[i].event;
        rows[i][VALUE] = counts[i].value;
        rows[i][ENABLED_NS] = counts[i].enabled_ns;
        rows[i][RUNNING_BITS] = ~(counts[i].enabled_ns ^ counts[i].running_ns);
    }
    reading->events = pool_intern(pool, events, count * sizeof *events);
    reading->counts = packed_new(pool, (const uint64_t *)rows, count, COUNT_COLUMNS);
}

struct count reading_count(const struct reading *reading, size_t index)
{
    uint64_t row[COUNT_COLUMNS];
    packed_read_row(reading->counts, index, COUNT_COLUMNS, row);
    return (struct count){reading->events[index], row[VALUE], row[ENABLED_NS],
                          row[ENABLED_NS] ^ ~row[RUNNING_BITS]};
}

const struct packed *usage_pack(struct pool *pool, const struct usage *usage)
{
    return packed_new(pool, usage->fields, 1, USAGE_FIELD_COUNT);
}

struct usage usage_unpack(const struct packed *usage)
{
    struct usage unpacked;
    for (size_t i = 0; i < USAGE_FIELD_COUNT; i++)
        unpacked.fields[i] = RECORD_UNKNOWN;
    if (usage)
        packed_read_row(usage, 0, USAGE_FIELD_COUNT, unpacked.fields);
    return unpacked;
}
