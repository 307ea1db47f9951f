/* --by interval. */
#include "support/messages.h"
#include "table/intervals.h"
#include "table/keys.h"

struct late_slice {
    uint64_t end_us;
    slice_visitor *visit;
    void *context;
};

/* The usage of a program that did nothing is that of our own thread, which woke at the end. */
static void visit_piece(const struct slice *piece, void *context)
{
    const struct late_slice *whole = context;
    struct slice shown = *piece;
    if (piece->is_unplaced || piece->end_us != whole->end_us)
        shown.usage = NULL;
    whole->visit(&shown, whole->context);
}

/* Nothing tells when, between two readings, the work was done. So a slice that covers several
 * intervals keeps its counts, in no interval, and each of them shows that it lacks its part. */
static void cut_late_slice(const struct key_use *use, const struct slice *slice,
                           slice_visitor *visit, void *context)
{
    struct interval_range range = intervals_of(slice);
    if (range.first == range.last || use->by_thread) {
        visit(slice, context);
        return;
    }
    size_t count = 0;
    while (slice->program->events[count].name)
        count++;
    struct amount amounts[count + 1];
    bool has_worked = false, is_counted = false;
    for (size_t i = 0; i < count; i++) {
        bool has_value = status_has_value(slice->amounts[i].status);
        bool has_risen = has_value && slice->amounts[i].value > 0;
        amounts[i] = has_risen ? (struct amount){.status = STATUS_LOST}
                               : (struct amount){.status = slice->amounts[i].status};
        is_counted |= has_value;
        has_worked |= has_risen || slice->amounts[i].running_ns > 0;
    }
    struct slice blank = *slice;
    blank.amounts = amounts;
    blank.is_unplaced = has_worked || !is_counted;
    struct slice whole = *slice;
    whole.has_pieces = range.last - range.first < MOST_INTERVALS_OF_SLICE;
    if (blank.is_unplaced || !whole.has_pieces)
        visit(&whole, context);
    if (whole.has_pieces)
        slice_each_interval(&blank, visit_piece,
                            &(struct late_slice){slice->end_us, visit, context});
}

static gboolean require_intervals(struct key_use *use, GError **error)
{
    for (guint i = 0; i < use->dataset->programs->len; i++)
        if (interval_length_us(use->dataset->programs->pdata[i]))
            return TRUE;
    return key_require_real_run(use, error) &&
           refuse(error, "--by interval needs readings over time, and these records have none\n"
                         "record with interval = 100 under [counters], PRETALLY_INTERVAL=100, or "
                         "run --interval 100");
}

/* A thread's rows share their time with no other's, so a late one can end when it really did. */
static void find_interval(const struct key_use *use, const struct slice *slice,
                          struct key_value *values)
{
    uint64_t length_us = interval_length_us(slice->program);
    struct interval_range range = intervals_of(slice);
    if (length_us && range.first == range.last)
        values[0] =
            (struct key_value){VALUE_SECONDS, .number = (int64_t)((range.last + 1) * length_us)};
    else if (length_us && use->by_thread)
        values[0] = (struct key_value){
            VALUE_SECONDS, .number = (int64_t)since_epoch_us(slice->program, slice->end_us)};
}

static const struct key interval_key = {"interval",
                                        {{.name = "interval"}},
                                        .is_ordered = true,
                                        .prepare = require_intervals,
                                        .find = find_interval,
                                        .cut = cut_late_slice};
REGISTER(key, interval_key);
