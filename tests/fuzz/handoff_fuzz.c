/* PRETALLY_RUN: whatever is decoded is passed on unchanged. */
#include "core/config/handoff.h"
#include "core/events/events.h"
#include "fuzz.h"

static const char *pass_on(const char *value, struct arena *arena)
{
    static struct event_plan plan;
    struct handoff handoff = {0};
    struct settings settings = {.arena = arena};
    if (!handoff_decode(value, &handoff, &settings))
        return NULL;
    if (handoff.plan)
        event_plan_decode(&plan, handoff.plan, arena);
    struct text text = arena_text(arena);
    handoff_encode(&text, &handoff, &settings);
    g_assert_cmpuint(handoff_run_of(text.data), ==, handoff.run);
    return arena_keep(arena, &text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *value = fuzz_string(data, size);
    struct arena arena = fuzz_arena();
    const char *once = pass_on(value, &arena);
    if (once)
        g_assert_cmpstr(pass_on(once, &arena), ==, once);
    return 0;
}
