#include "table/keys/intervals.h"

#include "support/messages.h"

/* No reading is exactly on time: one within a tenth of an interval is taken to be. A slice can
 * cover any number of intervals, and each costs a row. */
enum { TOLERATED_PART = 10, MOST_INTERVALS_OF_SLICE = 10000 };

/* Numbered from 0. */
struct interval_range {
    uint64_t first, last;
};

static uint64_t interval_length_us(const struct program *program)
{
    return (uint64_t)program->traits->interval_ms * 1000;
}

static uint64_t since_epoch_us(const struct program *program, uint64_t time_us)
{
    uint64_t date_us = program_date_us(program, time_us);
    return date_us > program->traits->epoch_us ? date_us - program->traits->epoch_us : 0;
}

static struct interval_range intervals_of(const struct slice *slice)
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
    if (blank.is_unplaced)
        visit(slice, context);
    if (range.last - range.first < MOST_INTERVALS_OF_SLICE)
        slice_each_interval(&blank, visit_piece,
                            &(struct late_slice){slice->end_us, visit, context});
    else if (!blank.is_unplaced)
        visit(slice, context);
}

static gboolean require_intervals(struct key_use *use, GError **error)
{
    for (guint i = 0; i < use->dataset->programs->len; i++)
        if (interval_length_us(use->dataset->programs->pdata[i]))
            return TRUE;
    return refuse(error, "--by interval needs readings over time, and these records have none\n"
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

guint report_count_lacking_rows(const struct report *report)
{
    const GPtrArray *rows = report->table->rows;
    guint count = 0;
    for (guint i = 0; i < rows->len; i++)
        count += ((const struct row *)rows->pdata[i])->sums.lacks_unplaced;
    return count;
}

static void note_late_readings(struct report *report)
{
    guint count = report_count_lacking_rows(report);
    if (count > 0)
        report_add_note(report, "late", true,
                        "%u of the rows lack counts, since a reading came late or not at all (a "
                        "busy machine, or a stopped process); those counts are in the total, and "
                        "under no interval; try a longer interval",
                        count);
}

static const struct inspection late_readings = {note_late_readings};
REGISTER(inspection, late_readings);
