/* A perf map, from its bytes to the methods at its addresses. */
#include "code_events.h"
#include "symbols/perf_map.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pool *pool = pool_new(NULL);
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(struct code_event));
    size_t skipped = 0;
    perf_map_parse((struct span){(const char *)data, size}, pool, events, &skipped);
    check_code_events(events, pool);
    pool_free(pool);
    return 0;
}
