/* Intel's JIT profiling API, as a collector sees it. */
#pragma once

#include <stdint.h>

enum intel_event {
    INTEL_SHUTDOWN = 2,
    INTEL_LOAD = 13,
    INTEL_UNLOAD = 14,
    INTEL_UPDATE = 15,
    INTEL_INLINE_LOAD = 16,
    INTEL_UPDATE_V2 = 17,
    INTEL_LOAD_V2 = 21,
    INTEL_LOAD_V3 = 22,
};

struct intel_line {
    uint32_t offset, number;
};

/* The data of the loads and of INTEL_UPDATE; only the first version is as long as this. An unload
 * may pass the id alone. INTEL_UPDATE_V2 has another struct, of 24 bytes. */
struct intel_method {
    uint32_t id, parent_id;
    const char *name;
    const void *address;
    uint32_t size, line_count;
    const struct intel_line *lines;
    union {
        struct {
            uint32_t class_id;
            const char *class_file, *file;
        } first;
        struct {
            const char *class_file, *file;
        } later;
    };
};

unsigned Initialize(void);
unsigned NotifyEvent(unsigned kind, void *data);
