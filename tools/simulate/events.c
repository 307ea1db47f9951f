#include "simulate/events.h"

#include "core/events/events.h"
#include "support/messages.h"
#include "support/options.h"
#include "table/measures.h"

#define COST(kind) (1U << COST_##kind)

/* As on most CPUs, cache-references and cache-misses are those of the last level. */
static const unsigned parts[SIMULATED_EVENT_COUNT] = {
    [SIMULATED_INSTRUCTIONS] = COST(INSTRUCTIONS),
    [SIMULATED_CACHE_REFERENCES] =
        COST(FIRST_FETCH_MISSES) | COST(FIRST_READ_MISSES) | COST(FIRST_WRITE_MISSES),
    [SIMULATED_CACHE_MISSES] =
        COST(LAST_FETCH_MISSES) | COST(LAST_READ_MISSES) | COST(LAST_WRITE_MISSES),
    [SIMULATED_LOADS] = COST(READS),
    [SIMULATED_LOAD_MISSES] = COST(FIRST_READ_MISSES),
    [SIMULATED_STORES] = COST(WRITES),
    [SIMULATED_STORE_MISSES] = COST(FIRST_WRITE_MISSES),
    [SIMULATED_FETCH_MISSES] = COST(FIRST_FETCH_MISSES),
    [SIMULATED_BRANCHES] = COST(CONDITIONAL_BRANCHES) | COST(INDIRECT_BRANCHES),
    [SIMULATED_BRANCH_MISSES] = COST(CONDITIONAL_MISSES) | COST(INDIRECT_MISSES),
};

static const uint64_t BRANCH_EVENTS = 1U << SIMULATED_BRANCHES | 1U << SIMULATED_BRANCH_MISSES;

/* 0 for an event that has no counterpart. Callgrind sees only user space, so ":u" changes nothing.
 */
static uint64_t counterpart_of(const char *event)
{
    g_autofree char *name =
        g_strndup(event, strlen(event) - (g_str_has_suffix(event, ":u") ? 2 : 0));
    g_autofree char *simulated = g_strconcat(name, SIMULATED_SUFFIX, NULL);
    for (size_t i = 0; i < SIMULATED_EVENT_COUNT; i++)
        if (event_names_agree(simulated, simulated_event_names[i]))
            return 1U << i;
    return 0;
}

uint64_t simulated_events_choose(const char *list, const struct settings *settings)
{
    g_auto(GStrv) pieces = g_strsplit(list, SIMULATED_SUFFIX, -1);
    g_autofree char *plain = g_strjoinv("", pieces);
    g_autofree char *memory = g_malloc(SETTINGS_ARENA_SIZE);
    g_autofree struct event_plan *plan = g_new(struct event_plan, 1);
    struct event_sources sources = {&(struct arena){memory, memory + SETTINGS_ARENA_SIZE},
                                    settings_get(settings, SETTING_PRESETS), "/sys"};
    TEXT_ON_STACK(why, 1024);
    if (!events_resolve(plan, plain, &sources, &why))
        fail("%s\n`pretally list` shows the events", why.data);
    uint64_t events = 0;
    g_autofree char *others = NULL;
    for (const struct event_code *code = plan->codes; code < plan->codes + plan->count; code++) {
        events |= counterpart_of(code->name);
        if (!counterpart_of(code->name))
            option_append(&others, code->name);
    }
    if (!events)
        fail("Callgrind cannot simulate %s\n"
             "it has instructions, and the events of the presets cache and branch",
             others);
    if (others)
        notice("Callgrind cannot simulate %s; the other events are counted", others);
    return events;
}

bool simulated_events_need_caches(uint64_t events)
{
    return events & ~(BRANCH_EVENTS | 1U << SIMULATED_INSTRUCTIONS);
}

bool simulated_events_need_branches(uint64_t events)
{
    return events & BRANCH_EVENTS;
}

uint64_t simulated_event_count(enum simulated_event event, const uint64_t costs[COST_KIND_COUNT])
{
    uint64_t count = 0;
    for (size_t kind = 0; kind < COST_KIND_COUNT; kind++)
        count += parts[event] >> kind & 1 ? costs[kind] : 0;
    return count;
}
