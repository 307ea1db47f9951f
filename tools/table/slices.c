#include "table/slices.h"

#include "records/numbers.h"
#include "table/usage_shares.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/* What is kept for one event while a program's readings go by. Each slice is estimated from its own
 * running time, and the estimates are then corrected so that they add up to `total`. */
struct tally {
    const struct event *event;
    struct count last;
    bool multiplexed;
    uint64_t total; /* scaled */
    long double correction;
    long double estimated; /* so far */
    uint64_t given;        /* the same, corrected: carrying it keeps rounding from adding up */
    uint64_t remainder;    /* of the total, which no CPU or thread accounts for */
    uint64_t remainder_given;
    uint64_t enabled_ns, running_ns; /* that threads and the harness have been given */
};

struct slicer {
    const struct program *program;
    enum split split;
    size_t event_count;
    struct tally *tallies;
    struct amount *amounts;
    GHashTable *previous_parts; /* by CPU or thread */
    GHashTable *thread_names;
    slice_visitor *visit; /* NULL in the rehearsal */
    void *context;
    struct usage unclaimed; /* of the process so far, by no test's thread */
};

/* Two readings of the same counters. `before` is NULL at their start. */
struct stretch {
    const struct reading *before, *after;
};

static const struct count unknown_count = {.value = RECORD_UNKNOWN};

static bool is_known(struct count count)
{
    return count.value != RECORD_UNKNOWN;
}

static struct count find_count(const struct reading *reading, const char *event)
{
    for (size_t i = 0; reading->events[i]; i++)
        if (reading->events[i] == event)
            return reading_count(reading, i);
    return unknown_count;
}

static uint64_t growth(uint64_t before, uint64_t after)
{
    return after > before ? after - before : 0;
}

static uint64_t whole_number(long double number)
{
    return number < INT64_MAX ? (uint64_t)(number + 0.5L) : INT64_MAX;
}

/* An event for one core type does not run on the others, and that is no multiplexing. */
static bool is_multiplexed(struct count count, const struct event *event)
{
    return is_known(count) && !event->one_core_type && count.running_ns < count.enabled_ns;
}

static long double factor_of(uint64_t enabled_ns, uint64_t running_ns)
{
    return running_ns && running_ns < enabled_ns ? (long double)enabled_ns / running_ns : 1;
}

/* Not yet scaled. */
static struct amount raw_amount(const struct tally *tally, struct stretch stretch)
{
    const struct event *event = tally->event;
    if (event->status != STATUS_COUNTED)
        return (struct amount){.status = event->status};
    struct count from =
        stretch.before ? find_count(stretch.before, event->name) : (struct count){0};
    struct count end = stretch.after ? find_count(stretch.after, event->name) : unknown_count;
    bool is_of_cpu = stretch.after && stretch.after->cpu >= 0;
    if (event->one_core_type && is_of_cpu && !is_known(end) && is_known(tally->last))
        return (struct amount){.status = STATUS_NOT_COUNTED};
    if (!is_known(from) || !is_known(end) || !is_known(tally->last))
        return (struct amount){.status = STATUS_LOST};
    struct amount amount = {STATUS_COUNTED, growth(from.value, end.value),
                            growth(from.enabled_ns, end.enabled_ns),
                            growth(from.running_ns, end.running_ns)};
    bool only_on_other_cores =
        event->one_core_type && !is_of_cpu && amount.enabled_ns > 0 && amount.running_ns == 0;
    if (tally->last.running_ns == 0 || only_on_other_cores)
        amount.status = STATUS_NOT_COUNTED;
    return amount;
}

static void scale(struct amount *amount, struct tally *tally, bool multiplexed)
{
    if (amount->status != STATUS_COUNTED)
        return;
    if ((!multiplexed && !tally->event->one_core_type) || amount->enabled_ns < amount->running_ns)
        amount->enabled_ns = amount->running_ns;
    if (multiplexed && amount->enabled_ns > 0)
        amount->status = STATUS_SCALED;
    tally->estimated +=
        amount->value * (multiplexed ? factor_of(amount->enabled_ns, amount->running_ns) : 1);
    amount->value = growth(tally->given, whole_number(tally->estimated * tally->correction));
    tally->given += amount->value;
}

static void measure_whole(struct slicer *slicer, struct stretch whole)
{
    for (size_t i = 0; i < slicer->event_count; i++) {
        struct tally *tally = &slicer->tallies[i];
        slicer->amounts[i] = raw_amount(tally, whole);
        scale(&slicer->amounts[i], tally, tally->multiplexed);
    }
}

/* A CPU's enabled time includes the time on the others. An event that never waits for a register
 * tells how long the program really ran there; without one, the CPU is scaled as the whole is. */
static void measure_cpu(struct slicer *slicer, struct stretch whole, struct stretch part)
{
    uint64_t longest_ns = 0;
    bool is_time_known = false;
    for (size_t i = 0; i < slicer->event_count; i++) {
        const struct tally *tally = &slicer->tallies[i];
        slicer->amounts[i] = raw_amount(tally, part);
        is_time_known |= slicer->amounts[i].status == STATUS_COUNTED && !tally->multiplexed &&
                         !tally->event->one_core_type;
        longest_ns = MAX(longest_ns, slicer->amounts[i].running_ns);
    }
    for (size_t i = 0; i < slicer->event_count; i++) {
        struct tally *tally = &slicer->tallies[i];
        struct amount all = raw_amount(tally, whole), *amount = &slicer->amounts[i];
        if (all.status != STATUS_COUNTED)
            *amount = (struct amount){.status = all.status};
        amount->enabled_ns =
            amount->running_ns && !is_time_known
                ? whole_number(amount->running_ns * factor_of(all.enabled_ns, all.running_ns))
                : MIN(longest_ns, all.enabled_ns);
        scale(amount, tally, tally->multiplexed);
    }
}

/* A thread's counters are its own, and take their own turns at the registers. */
static void measure_thread(struct slicer *slicer, struct stretch part)
{
    for (size_t i = 0; i < slicer->event_count; i++) {
        struct tally *tally = &slicer->tallies[i];
        struct count so_far = find_count(part.after, tally->event->name);
        slicer->amounts[i] = raw_amount(tally, part);
        scale(&slicer->amounts[i], tally, is_multiplexed(so_far, tally->event));
        tally->enabled_ns += slicer->amounts[i].enabled_ns;
        tally->running_ns += slicer->amounts[i].running_ns;
    }
}

static int part_number(const struct reading *reading, enum split split)
{
    if (split == SPLIT_TEST_THREADS && !reading_thread_test(reading))
        return -1;
    return split == SPLIT_CPU ? reading->cpu : reading->tid;
}

static bool is_last_reading(const struct program *program, const struct reading *reading)
{
    return reading == program->end || reading == program->readings[program->reading_count - 1];
}

static void emit(const struct slicer *slicer, const struct slice *slice)
{
    if (slicer->visit)
        slicer->visit(slice, slicer->context);
}

static void visit_part(struct slicer *slicer, struct slice slice, struct stretch whole,
                       const struct reading *reading)
{
    if (part_number(reading, slicer->split) < 0)
        return;
    gpointer key = GINT_TO_POINTER(part_number(reading, slicer->split));
    struct stretch part = {g_hash_table_lookup(slicer->previous_parts, key), reading};
    g_hash_table_insert(slicer->previous_parts, key,
                        reading->reason == REASON_THREAD_EXIT ? NULL : (gpointer)reading);
    if (slicer->split == SPLIT_CPU) {
        measure_cpu(slicer, whole, part);
        slice.cpu = reading->cpu;
    } else {
        measure_thread(slicer, part);
        slice.tid = reading->tid;
        slice.thread_test = reading_thread_test(reading);
        slice.begin_us =
            CLAMP(reading->thread ? reading->thread->born_us : 0, slice.begin_us, slice.end_us);
        if (!slicer->visit && reading->name)
            g_hash_table_insert(slicer->thread_names, key, (gpointer)reading->name);
        slice.thread = g_hash_table_lookup(slicer->thread_names, key);
    }
    if (reading->reason == REASON_THREAD_EXIT)
        slice.end_us = CLAMP(reading->time_us, slice.begin_us, slice.end_us);
    struct usage usage = {0};
    slice.usage = slicer->split == SPLIT_TEST_THREADS ? &usage : NULL;
    if (slice.usage) {
        if (reading->reason == REASON_THREAD_EXIT || is_last_reading(slicer->program, whole.after))
            usage = usage_unpack(reading->usage);
        usage = usage_shares_claim(&slicer->unclaimed, &usage);
    }
    emit(slicer, &slice);
}

/* What the process counted beyond its parts: threads' very starts and ends, threads that libc did
 * not create, lines that were damaged. Readings are not simultaneous, so no more is given than is
 * left at the end. */
static void visit_remainder(struct slicer *slicer, struct slice slice, struct stretch whole)
{
    bool any = false;
    for (size_t i = 0; slicer->visit && i < slicer->event_count; i++) {
        struct tally *tally = &slicer->tallies[i];
        struct amount *amount = &slicer->amounts[i];
        *amount = (struct amount){.status = raw_amount(tally, whole).status};
        if (amount->status != STATUS_COUNTED)
            continue;
        long double factor =
            tally->multiplexed ? factor_of(tally->last.enabled_ns, tally->last.running_ns) : 1;
        uint64_t so_far = whole_number(find_count(whole.after, tally->event->name).value * factor);
        amount->value =
            growth(tally->remainder_given, MIN(growth(tally->given, so_far), tally->remainder));
        amount->status = tally->multiplexed && amount->value ? STATUS_SCALED : STATUS_COUNTED;
        tally->remainder_given += amount->value;
        any |= amount->value > 0;
        if (slicer->split != SPLIT_TEST_THREADS)
            continue;
        struct count count = find_count(whole.after, tally->event->name);
        amount->running_ns = growth(tally->running_ns, count.running_ns);
        amount->enabled_ns = tally->multiplexed ? MAX(growth(tally->enabled_ns, count.enabled_ns),
                                                      amount->running_ns)
                                                : amount->running_ns;
        tally->running_ns += amount->running_ns;
        tally->enabled_ns += amount->enabled_ns;
    }
    /* A thread tells its usage when it ends, so the harness's is known only after the last. */
    struct usage usage = {0};
    slice.usage = slicer->split == SPLIT_TEST_THREADS ? &usage : NULL;
    if (is_last_reading(slicer->program, whole.after)) {
        usage = slicer->unclaimed;
        slicer->unclaimed = (struct usage){0};
    }
    if (any || slice.usage)
        emit(slicer, &slice);
}

static struct usage usage_between(const struct program *program, const struct packed *before,
                                  const struct packed *after)
{
    struct usage from = before ? usage_unpack(before) : (struct usage){0}, to = usage_unpack(after);
    from.fields[USAGE_PEAK_RSS_BYTES] = 0;
    if (before == program->usage_before)
        from.fields[USAGE_PROGRAM_BLOCKS_OUT] = 0;
    struct usage between;
    for (size_t i = 0; i < USAGE_FIELD_COUNT; i++) {
        uint64_t start = from.fields[i], end = to.fields[i];
        between.fields[i] =
            start == RECORD_UNKNOWN || end == RECORD_UNKNOWN ? RECORD_UNKNOWN : growth(start, end);
    }
    if (between.fields[USAGE_PROGRAM_BLOCKS_OUT] != RECORD_UNKNOWN)
        between.fields[USAGE_BLOCKS_OUT] = between.fields[USAGE_PROGRAM_BLOCKS_OUT];
    return between;
}

bool program_usage_is_refused(const struct program *program)
{
    for (size_t i = 0; program->end && i < program->reading_count; i++)
        if (program->readings[i]->reason == REASON_SANDBOX)
            return usage_unpack(program->end->usage).fields[USAGE_USER_US] == RECORD_UNKNOWN;
    return false;
}

static void walk(struct slicer *slicer)
{
    const struct program *program = slicer->program;
    const struct packed *used = program->usage_before;
    bool has_usage = !program_usage_is_refused(program);
    struct stretch whole = {0};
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
        whole = (struct stretch){whole.after, reading};
        slice.reading = reading;
        slice.end_us = MAX(reading->time_us, slice.begin_us);
        slice.waited_us = reading->reason == REASON_WAITED ? slice.end_us - slice.begin_us : 0;
        slice.begin_us += slice.waited_us;
        usage = usage_between(program, used, has_usage ? reading->usage : NULL);
        if (slicer->split == SPLIT_NONE) {
            measure_whole(slicer, whole);
            emit(slicer, &slice);
        } else {
            usage_shares_add(&slicer->unclaimed, &usage);
            for (; first_part < i; first_part++)
                visit_part(slicer, slice, whole, program->readings[first_part]);
            visit_remainder(slicer, slice, whole);
        }
        used = reading->usage ? reading->usage : used;
        slice.begin_us = slice.end_us;
        slice.variables = reading->variables ? reading->variables : slice.variables;
    }
    if (program->end)
        return;
    slice.reading = NULL;
    slice.waited_us = 0;
    slice.end_us = slice.begin_us;
    usage = usage_between(program, used, whole.after ? NULL : program->usage);
    measure_whole(slicer, (struct stretch){0});
    emit(slicer, &slice);
}

static struct tally tally_of(const struct program *program, const struct event *event)
{
    struct count last = unknown_count;
    for (size_t i = program->reading_count; !is_known(last) && i-- > 0;)
        if (reading_is_total(program->readings[i]))
            last = find_count(program->readings[i], event->name);
    struct tally tally = {event, last, is_multiplexed(last, event), .correction = 1};
    if (is_known(last))
        tally.total = tally.multiplexed
                          ? whole_number(last.value * factor_of(last.enabled_ns, last.running_ns))
                          : last.value;
    return tally;
}

/* A first walk finds what the estimates add up to, and each thread's last name. Threads are never
 * corrected upwards: what they lack may be the work of others. */
static void rehearse(struct slicer *slicer)
{
    struct slicer rehearsal = *slicer;
    rehearsal.visit = NULL;
    walk(&rehearsal);
    for (size_t i = 0; i < slicer->event_count; i++) {
        struct tally *tally = &slicer->tallies[i];
        bool may_grow = tally->multiplexed && slicer->split != SPLIT_THREAD;
        if (tally->given > tally->total || (may_grow && tally->given > 0))
            tally->correction = tally->total / tally->estimated;
        else
            tally->remainder = tally->total - tally->given;
        tally->estimated = 0;
        tally->given = tally->enabled_ns = tally->running_ns = 0;
    }
}

/* Parts after the last reading of the totals are in no total, and do not count. */
static bool has_parts(const struct program *program, enum split split)
{
    bool seen = false;
    for (size_t i = 0; split != SPLIT_NONE && i < program->reading_count; i++) {
        if (seen && reading_is_total(program->readings[i]))
            return true;
        /* Without the setting, a test's line also holds the threads that it started. */
        bool is_of_test = reading_thread_test(program->readings[i]) && !program->traits->split;
        seen |=
            part_number(program->readings[i], split) >= 0 && !(is_of_test && split == SPLIT_THREAD);
    }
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
    bool multiplexed = false;
    for (size_t i = 0; i < count; i++) {
        tallies[i] = tally_of(program, &program->events[i]);
        multiplexed |= tallies[i].multiplexed;
    }
    struct slicer slicer = {program,        SPLIT_NONE,        count, tallies, amounts,
                            .visit = visit, .context = context};
    if (!has_parts(program, split)) {
        if (multiplexed)
            rehearse(&slicer);
        walk(&slicer);
        return;
    }
    slicer.split = split;
    g_autoptr(GHashTable) previous_parts = slicer.previous_parts = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) thread_names = slicer.thread_names = g_hash_table_new(NULL, NULL);
    rehearse(&slicer);
    g_hash_table_remove_all(previous_parts);
    walk(&slicer);
}
