/* A jitdump, from its bytes to the methods at its addresses. */
#include "code_events.h"
#include "symbols/jitdump.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pool *pool = pool_new(NULL);
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(struct code_event));
    size_t skipped = 0;
    if (jitdump_parse((struct span){(const char *)data, size}, pool, events, &skipped))
        g_assert_cmpuint(events->len, ==, 0);
    check_code_events(events, pool);
    pool_free(pool);
    return 0;
}
