#include "core/record/simulation.h"

const char simulated_event_names[SIMULATED_EVENT_COUNT][32] = {
    [SIMULATED_INSTRUCTIONS] = "instructions" SIMULATED_SUFFIX,
    [SIMULATED_CACHE_REFERENCES] = "cache-references" SIMULATED_SUFFIX,
    [SIMULATED_CACHE_MISSES] = "cache-misses" SIMULATED_SUFFIX,
    [SIMULATED_LOADS] = "L1-dcache-loads" SIMULATED_SUFFIX,
    [SIMULATED_LOAD_MISSES] = "L1-dcache-load-misses" SIMULATED_SUFFIX,
    [SIMULATED_STORES] = "L1-dcache-stores" SIMULATED_SUFFIX,
    [SIMULATED_STORE_MISSES] = "L1-dcache-store-misses" SIMULATED_SUFFIX,
    [SIMULATED_FETCH_MISSES] = "L1-icache-load-misses" SIMULATED_SUFFIX,
    [SIMULATED_BRANCHES] = "branches" SIMULATED_SUFFIX,
    [SIMULATED_BRANCH_MISSES] = "branch-misses" SIMULATED_SUFFIX,
};

void simulation_plan(struct event_plan *plan, uint64_t events)
{
    plan->count = 0;
    for (size_t i = 0; i < SIMULATED_EVENT_COUNT; i++)
        if (events >> i & 1)
            plan->codes[plan->count++] = (struct event_code){.name = simulated_event_names[i]};
}

void simulation_add_workspace(struct text *path, const struct handoff *handoff,
                              const struct settings *settings)
{
    text_add_all(path, settings_get(settings, SETTING_DIR), SIMULATION_WORKSPACE);
    text_add_hex(path, handoff->run, 16);
}

void simulation_add_padding(struct text *entry, size_t count)
{
    for (size_t i = 0; i < count; i++)
        text_add_char(entry, i == 0 ? ';' : '_');
}

void simulation_pad_to_usual_length(struct text *entry)
{
    enum { USUAL_LENGTH = 2048 };
    simulation_add_padding(entry, -entry->length % USUAL_LENGTH);
}
