#include "table/sums.h"

#include <glib.h>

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
