#include "core/counters/counter_set.h"

size_t counters_size(const struct counter_set *set)
{
    return set->plan ? set->cpu_count * set->plan->count + (set->clock != NULL) : 0;
}

/* What the same event counted on another CPU or core type, over the same time. */
static void add_part(struct counter *sum, const struct counter *part)
{
    if (part->error)
        return;
    if (sum->error) {
        *sum = *part;
        return;
    }
    sum->lost |= part->lost;
    sum->count.value += part->count.value;
    sum->count.running_ns += part->count.running_ns;
    if (part->count.enabled_ns < sum->count.enabled_ns)
        sum->count.enabled_ns = part->count.enabled_ns;
}

struct counter counters_total(const struct counter_set *set, size_t code)
{
    struct counter total = set->counters[code];
    for (size_t row = 1; row < set->cpu_count; row++)
        add_part(&total, &set->counters[row * set->plan->count + code]);
    return total;
}

struct event_total counters_next_event(const struct counter_set *set, size_t *index)
{
    const struct event_code *codes = set->plan->codes;
    struct event_total event = {&codes[*index], counters_total(set, *index), false};
    bool any_refused = event.sum.error;
    for (++*index; *index < set->plan->count && codes[*index].name == event.code->name; ++*index) {
        struct counter part = counters_total(set, *index);
        any_refused |= part.error != 0;
        add_part(&event.sum, &part);
    }
    /* A CPU refuses the other types' codes, and loses nothing by that. */
    event.one_core_type = event.code->flags & EVENT_ONE_CORE_TYPE ||
                          (any_refused && !event.sum.error && !set->is_system_wide);
    return event;
}
