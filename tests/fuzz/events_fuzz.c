/* Lists of event names, and the plan as it is handed to other processes. */
#include "core/events/events.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct event_plan plan, decoded;
    g_autofree char *list = fuzz_string(data, size);
    struct arena arena = fuzz_arena();
    struct event_sources sources = {&arena, "mine=cache,r1a8\nloop=mine,loop\n", "/sys"};
    TEXT_ON_STACK(why, 1024);
    bool good = events_resolve(&plan, list, &sources, &why);
    g_assert_true(good == (why.length == 0));

    event_plan_decode(&decoded, event_plan_encode(&plan, &arena), &arena);
    g_assert_cmpuint(decoded.count, ==, plan.count);
    for (size_t i = 0; good && i < plan.count; i++) {
        g_assert_cmpstr(decoded.codes[i].name, ==, plan.codes[i].name);
        g_assert_cmpuint(decoded.codes[i].type, ==, plan.codes[i].type);
        g_assert_cmpuint(decoded.codes[i].config[0], ==, plan.codes[i].config[0]);
    }
    return 0;
}
