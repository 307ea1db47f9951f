#include "analysis/slices.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/* What is kept for one event while a program's readings go by. */
struct tally {
    double factor;     /* one for the whole program, so that all its slices add up */
    uint64_t raw_sum;  /* handed out so far */
    uint64_t sum;      /* the same, scaled: carrying it keeps rounding from adding up */
    int64_t unclaimed; /* by any thread, so far */
    uint64_t remainder_left;
};

struct slicer {
    const struct program *program;
    size_t event_count;
    struct tally *tallies;
    struct amount *amounts;
    GHashTable *previous_parts; /* by CPU or thread */
    GHashTable *thread_names;
    slice_visitor *visit;
    void *context;
};

static const struct count *find_count(const struct reading *reading, const char *event)
{
    for (size_t i = 0; reading && i < reading->count_count; i++)
        if (reading->counts[i].event == event)
            return reading->counts[i].value == RECORD_UNKNOWN ? NULL : &reading->counts[i];
    return NULL;
}

static uint64_t growth(uint64_t before, uint64_t after)
{
    return after > before ? after - before : 0;
}

/* An event for one core type does not run on the others, and that is no multiplexing. */
static double factor_of(const struct count *count, const struct event *event)
{
    if (!count || event->one_core_type || count->running_ns == 0 ||
        count->running_ns >= count->enabled_ns)
        return 1;
    return (double)count->enabled_ns / (double)count->running_ns;
}

static uint64_t scale(uint64_t value, double factor)
{
    return factor == 1 ? value : (uint64_t)fmin(round((double)value * factor), 0x1p62);
}

/* Not yet scaled. */
static struct amount raw_amount(const struct event *event, const struct reading *before,
                                const struct reading *after)
{
    const struct count *start = find_count(before, event->name);
    const struct count *end = find_count(after, event->name);
    if (event->status != STATUS_COUNTED)
        return (struct amount){.status = event->status};
    if (!end || (before && !start))
        return (struct amount){.status = STATUS_LOST};
    struct count from = start ? *start : (struct count){0};
    struct amount amount = {STATUS_COUNTED, growth(from.value, end->value),
                            growth(from.enabled_ns, end->enabled_ns),
                            growth(from.running_ns, end->running_ns)};
    bool one_of_many_cpus = after->cpu >= 0;
    if (!one_of_many_cpus && !event->one_core_type && end->running_ns == 0)
        amount.status = STATUS_NOT_COUNTED;
    return amount;
}

static void apply_factor(struct amount *amount, struct tally *tally)
{
    if (amount->status != STATUS_COUNTED)
        return;
    tally->raw_sum += amount->value;
    amount->value = scale(tally->raw_sum, tally->factor) - tally->sum;
    tally->sum += amount->value;
    amount->enabled_ns = scale(amount->running_ns, tally->factor);
    if (tally->factor != 1)
        amount->status = amount->running_ns ? STATUS_SCALED : STATUS_NOT_COUNTED;
}

static void measure(struct slicer *slicer, const struct reading *before,
                    const struct reading *after)
{
    for (size_t i = 0; i < slicer->event_count; i++) {
        slicer->amounts[i] = raw_amount(&slicer->program->events[i], before, after);
        apply_factor(&slicer->amounts[i], &slicer->tallies[i]);
    }
}

/* A thread's counters are its own, and take their own turns at the registers. */
static void measure_thread(struct slicer *slicer, const struct reading *before,
                           const struct reading *after)
{
    for (size_t i = 0; i < slicer->event_count; i++) {
        const struct event *event = &slicer->program->events[i];
        struct amount *amount = &slicer->amounts[i];
        *amount = raw_amount(event, before, after);
        apply_factor(amount,
                     &(struct tally){.factor = factor_of(find_count(after, event->name), event)});
        slicer->tallies[i].unclaimed -= (int64_t)amount->value;
    }
}

static void visit_part(struct slicer *slicer, struct slice slice, const struct reading *part)
{
    gpointer key = GINT_TO_POINTER(MAX(part->cpu, part->tid));
    const struct reading *before = g_hash_table_lookup(slicer->previous_parts, key);
    if (part->cpu >= 0)
        measure(slicer, before, part);
    else
        measure_thread(slicer, before, part);
    g_hash_table_insert(slicer->previous_parts, key,
                        part->reason == REASON_THREAD_EXIT ? NULL : (gpointer)part);
    slice.cpu = part->cpu;
    slice.tid = part->tid;
    slice.thread = part->tid >= 0 ? g_hash_table_lookup(slicer->thread_names, key) : NULL;
    slice.end_us = part->time_us;
    slice.usage = NULL;
    slicer->visit(&slice, slicer->context);
}

/* What the process counted beyond its threads: their very starts and ends, and threads that libc
 * did not create. Readings are not simultaneous, so no more is given than is left at the end. */
static void visit_remainder(struct slicer *slicer, struct slice slice, const struct reading *before)
{
    measure(slicer, before, slice.reading);
    for (size_t i = 0; i < slicer->event_count; i++) {
        struct tally *tally = &slicer->tallies[i];
        struct amount *amount = &slicer->amounts[i];
        tally->unclaimed += (int64_t)amount->value;
        amount->value = MIN((uint64_t)MAX(tally->unclaimed, 0), tally->remainder_left);
        amount->enabled_ns = amount->running_ns = 0;
        tally->unclaimed -= (int64_t)amount->value;
        tally->remainder_left -= amount->value;
    }
    slice.usage = NULL;
    slicer->visit(&slice, slicer->context);
}

static struct usage usage_between(const struct usage *before, const struct usage *after)
{
    struct usage between;
    for (size_t i = 0; i < USAGE_FIELD_COUNT; i++) {
        uint64_t start = before && i != USAGE_PEAK_RSS_BYTES ? before->fields[i] : 0;
        uint64_t end = after ? after->fields[i] : RECORD_UNKNOWN;
        between.fields[i] =
            start == RECORD_UNKNOWN || end == RECORD_UNKNOWN ? RECORD_UNKNOWN : growth(start, end);
    }
    return between;
}

static void walk(struct slicer *slicer, enum split split)
{
    const struct program *program = slicer->program;
    const struct usage *used = program->usage_before;
    const struct reading *before = NULL;
    struct usage usage;
    struct slice slice = {program,
                          .begin_us = program->time_us,
                          .variables = program->variables,
                          .cpu = -1,
                          .tid = -1,
                          .amounts = slicer->amounts,
                          .usage = &usage};
    for (size_t i = 0, first_part = 0; i < program->reading_count; i++) {
        const struct reading *reading = program->readings[i];
        if (!reading_is_total(reading))
            continue;
        slice.reading = reading;
        slice.end_us = MAX(reading->time_us, slice.begin_us);
        usage = usage_between(used, reading->usage);
        for (; split != SPLIT_NONE && first_part < i; first_part++)
            visit_part(slicer, slice, program->readings[first_part]);
        if (split == SPLIT_THREAD) {
            visit_remainder(slicer, slice, before);
        } else if (split == SPLIT_NONE) {
            measure(slicer, before, reading);
            slicer->visit(&slice, slicer->context);
        }
        first_part = i + 1;
        before = reading;
        used = reading->usage ? reading->usage : used;
        slice.begin_us = slice.end_us;
        slice.variables = reading->variables ? reading->variables : slice.variables;
    }
    if (program->end)
        return;
    slice.reading = NULL;
    slice.end_us = slice.begin_us;
    usage = usage_between(used, before ? NULL : &program->usage);
    measure(slicer, NULL, NULL);
    slicer->visit(&slice, slicer->context);
}

static void reset_tallies(struct slicer *slicer)
{
    const struct program *program = slicer->program;
    for (size_t i = 0; i < slicer->event_count; i++) {
        const struct count *last = NULL;
        for (size_t j = program->reading_count; !last && j-- > 0;)
            if (reading_is_total(program->readings[j]))
                last = find_count(program->readings[j], program->events[i].name);
        slicer->tallies[i] =
            (struct tally){factor_of(last, &program->events[i]),
                           .remainder_left = (uint64_t)MAX(slicer->tallies[i].unclaimed, 0)};
    }
}

static void ignore_slice(const struct slice *slice, void *context)
{
    (void)slice;
    (void)context;
}

/* A first walk finds each thread's last name, and how much the threads leave unclaimed. */
static void rehearse_threads(struct slicer *slicer)
{
    const struct program *program = slicer->program;
    for (size_t i = 0; i < program->reading_count; i++)
        if (program->readings[i]->tid >= 0 && program->readings[i]->name)
            g_hash_table_insert(slicer->thread_names, GINT_TO_POINTER(program->readings[i]->tid),
                                (gpointer)program->readings[i]->name);
    struct slicer rehearsal = *slicer;
    rehearsal.visit = ignore_slice;
    walk(&rehearsal, SPLIT_THREAD);
    g_hash_table_remove_all(slicer->previous_parts);
    reset_tallies(slicer);
}

static bool has_parts(const struct program *program, enum split split)
{
    for (size_t i = 0; split != SPLIT_NONE && i < program->reading_count; i++)
        if ((split == SPLIT_CPU ? program->readings[i]->cpu : program->readings[i]->tid) >= 0)
            return true;
    return false;
}

void slices_each(const struct program *program, enum split split, slice_visitor *visit,
                 void *context)
{
    size_t count = 0;
    while (program->events[count].name)
        count++;
    struct tally tallies[count + 1];
    struct amount amounts[count + 1];
    memset(tallies, 0, sizeof tallies);
    struct slicer slicer = {program, count, tallies, amounts, .visit = visit, .context = context};
    reset_tallies(&slicer);
    if (!has_parts(program, split)) {
        walk(&slicer, SPLIT_NONE);
        return;
    }
    g_autoptr(GHashTable) previous_parts = slicer.previous_parts = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) thread_names = slicer.thread_names = g_hash_table_new(NULL, NULL);
    if (split == SPLIT_THREAD)
        rehearse_threads(&slicer);
    walk(&slicer, split);
}
