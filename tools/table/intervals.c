#include "table/intervals.h"

#include <glib.h>

/* No reading is exactly on time: one within a tenth of an interval is taken to be. */
enum { TOLERATED_PART = 10 };

uint64_t interval_length_us(const struct program *program)
{
    return (uint64_t)program->traits->interval_ms * 1000;
}

uint64_t since_epoch_us(const struct program *program, uint64_t time_us)
{
    uint64_t date_us = program_date_us(program, time_us);
    return date_us > program->traits->epoch_us ? date_us - program->traits->epoch_us : 0;
}

struct interval_range intervals_of(const struct slice *slice)
{
    uint64_t length_us = interval_length_us(slice->program);
    if (length_us == 0)
        return (struct interval_range){0, 0};
    uint64_t tolerance_us = length_us / TOLERATED_PART;
    uint64_t end_us = since_epoch_us(slice->program, slice->end_us);
    struct interval_range range = {
        (since_epoch_us(slice->program, slice->begin_us) + tolerance_us) / length_us,
        (MAX(end_us, tolerance_us + 1) - tolerance_us - 1) / length_us};
    if (range.first <= range.last)
        return range;
    /* It lies wholly within the tolerance of a tick: before the tick's reading, or after it. */
    bool ends_at_tick = slice->reading && slice->reading->reason == REASON_INTERVAL &&
                        slice->end_us == slice->reading->time_us;
    uint64_t only = MAX(end_us / length_us + !ends_at_tick, 1) - 1;
    return (struct interval_range){only, only};
}

void slice_each_interval(const struct slice *slice, slice_visitor *visit, void *context)
{
    struct interval_range range = intervals_of(slice);
    if (range.last - range.first >= MOST_INTERVALS_OF_SLICE) {
        visit(slice, context);
        return;
    }
    uint64_t begin_us = since_epoch_us(slice->program, slice->begin_us);
    struct slice piece = *slice;
    for (uint64_t i = range.first; i < range.last; i++) {
        piece.end_us = slice->begin_us + (i + 1) * interval_length_us(slice->program) - begin_us;
        visit(&piece, context);
        piece.begin_us = piece.end_us;
    }
    piece.end_us = slice->end_us;
    visit(&piece, context);
}
