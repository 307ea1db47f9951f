/* A preload that counts through PAPI's high-level interface, which writes its own files. */
#include <stdlib.h>

/* Declared here, so that linting needs no PAPI. */
int PAPI_hl_region_begin(const char *region);
int PAPI_hl_region_end(const char *region);

static void finish(void)
{
    PAPI_hl_region_end("main");
}

/* After PAPI's own exit handler is registered, so that ours runs before it. */
__attribute__((constructor)) static void start(void)
{
    if (PAPI_hl_region_begin("main") == 0)
        atexit(finish);
}
