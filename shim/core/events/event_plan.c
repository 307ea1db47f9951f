#include "core/events/event_plan.h"

#include "core/base/sys.h"

#include <linux/perf_event.h>

bool event_takes_register(const struct event_code *code)
{
    return code->problem == EVENT_FINE && !(code->flags & EVENT_UNCORE) &&
           code->type != PERF_TYPE_SOFTWARE && code->type != PERF_TYPE_TRACEPOINT &&
           code->type != PERF_TYPE_BREAKPOINT;
}

/* A code is its hex numbers, its PMU and its name, between spaces. "|" ends it: a name that holds
 * one is mistyped, and loses nothing that matters by being cut there. */

const char *event_plan_encode(const struct event_plan *plan, struct arena *arena)
{
    struct text text = arena_text(arena);
    for (const struct event_code *code = plan->codes; code < plan->codes + plan->count; code++) {
        const uint64_t numbers[] = {code->type,      code->config[0], code->config[1],
                                    code->config[2], code->flags,     code->breakpoint_type,
                                    code->group,     code->problem};
        for (size_t i = 0; i < COUNT_OF(numbers); i++) {
            text_add_hex(&text, numbers[i], 1);
            text_add_char(&text, ' ');
        }
        struct span name = span_of(code->name);
        text_add_all(&text, code->pmu ? code->pmu : "", " ");
        text_add_span(&text, span_take(&name, '|'));
        text_add_char(&text, '|');
    }
    return arena_keep(arena, &text);
}

void event_plan_decode(struct event_plan *plan, const char *encoded, struct arena *arena)
{
    plan->count = 0;
    plan->looked_up = true;
    for (struct span rest = span_of(encoded); rest.length && plan->count < COUNT_OF(plan->codes);) {
        struct span fields = span_take(&rest, '|');
        uint64_t numbers[8] = {0};
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            span_number(span_take(&fields, ' '), 16, &numbers[i]);
        struct span pmu = span_take(&fields, ' ');
        struct event_code *code = &plan->codes[plan->count++];
        bool same_event = code > plan->codes && span_is(fields, code[-1].name);
        *code = (struct event_code){.name = same_event ? code[-1].name : arena_copy(arena, fields),
                                    .pmu = pmu.length ? arena_copy(arena, pmu) : NULL,
                                    .type = (uint32_t)numbers[0],
                                    .config = {numbers[1], numbers[2], numbers[3]},
                                    .flags = (uint16_t)numbers[4],
                                    .breakpoint_type = (uint8_t)numbers[5],
                                    .group = (uint8_t)numbers[6],
                                    .problem = (enum event_problem)numbers[7]};
    }
}
