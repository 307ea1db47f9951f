/* What we ask the kernel to put into a ring, and what its records then say. */
#pragma once

#include "core/record/sample_record.h"

#include <linux/perf_event.h>

enum { RING_SAMPLE_BYTES = 56 };

struct ring_event {
    enum {
        RING_OTHER,
        RING_SAMPLE,
        RING_MAPPING,
        RING_RENAME,
        RING_EXEC, /* it has a `name` too */
        RING_FORK, /* of a thread too */
        RING_EXIT, /* of a thread */
        RING_LOSS,
        RING_THROTTLE,
    } kind;
    uint32_t pid, tid;
    uint64_t time_ns;
    /* Texts point into the record. */
    union {
        struct taken_sample sample;
        struct mapping mapping;
        const char *name;
        struct {
            uint32_t parent_pid, parent_tid;
        };
        uint64_t lost;
    };
};

void ring_event_request(struct perf_event_attr *attr);
struct ring_event ring_event_decode(const struct perf_event_header *record);
