#include "core/counters/enabled_time.h"

#include <linux/perf_event.h>

/* Any PMU has room for this many events. */
enum { ALWAYS_FIT = 2 };

bool enabled_time_needs_clock(const struct event_plan *plan, const struct counter_target *target)
{
    if (target->pid < 0 || target->scope == SCOPE_THREAD)
        return false;
    size_t found = 0;
    for (const struct event_code *code = plan->codes; code < plan->codes + plan->count; code++)
        if (event_takes_register(code) && (++found > ALWAYS_FIT || code->pmu || target->cpus))
            return true;
    return false;
}

static bool share_registers(const struct event_code *one, const struct event_code *other)
{
    /* Generic events and raw codes belong to the CPU's PMU. */
    bool same_type =
        one->type == other->type || (one->type < PERF_TYPE_MAX && other->type < PERF_TYPE_MAX);
    return event_takes_register(one) && event_takes_register(other) && same_type &&
           span_is(span_of(one->pmu), span_of(other->pmu).start);
}

/* Each counter's window holds the next one's, so a later one runs longer only by taking turns. */
static bool overtakes_neighbour(const struct event_plan *plan, const struct counter *row,
                                size_t index)
{
    for (size_t before = index; !row[index].error && before-- > 0;)
        if (!row[before].error && share_registers(&plan->codes[before], &plan->codes[index]))
            return row[index].count.running_ns > row[before].count.running_ns;
    return false;
}

/* Before Linux 6.2, software events have a time of their own, which gains on the hardware's with
 * each switch and each thread. So a clock that is only somewhat ahead proves nothing. */
static bool take_turns(const struct counter_set *set, uint64_t clock_ns)
{
    size_t count = set->plan->count;
    for (size_t i = 0; i < count;) {
        struct event_total event = counters_next_event(set, &i);
        struct raw_count sum = event.sum.count;
        if (event_takes_register(event.code) && !event.sum.error && !event.one_core_type &&
            (sum.running_ns < sum.enabled_ns || sum.running_ns < clock_ns / 3 * 2))
            return true;
    }
    for (size_t i = 0; i < set->cpu_count * count; i++)
        if (overtakes_neighbour(set->plan, set->counters + i / count * count, i % count))
            return true;
    return false;
}

static void raise_parts(const struct counter_set *set, size_t first, size_t end, uint64_t clock_ns)
{
    for (size_t row = 0; row < set->cpu_count; row++) {
        for (size_t i = first; i < end; i++) {
            struct counter *part = &set->counters[row * set->plan->count + i];
            if (!part->error && part->count.enabled_ns < clock_ns)
                part->count.enabled_ns = clock_ns;
        }
    }
}

void enabled_time_restore(const struct counter_set *set)
{
    if (!set->clock || set->clock->error || set->clock->lost)
        return;
    uint64_t clock_ns = set->clock->count.running_ns;
    bool is_crowded = take_turns(set, clock_ns);
    for (size_t end = 0; end < set->plan->count;) {
        size_t first = end;
        struct event_total event = counters_next_event(set, &end);
        bool may_wait = event.code->group || event_takes_register(event.code);
        if (may_wait && !(event.code->flags & EVENT_PINNED) &&
            (is_crowded || event.one_core_type) &&
            event.sum.count.running_ns < clock_ns - clock_ns / 128)
            raise_parts(set, first, end, clock_ns);
    }
}
