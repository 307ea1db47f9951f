/* What we ask the kernel to put into a ring, and what its records then say. */
#pragma once

#include "core/record/sample_record.h"

#include <linux/perf_event.h>

enum { RING_SAMPLE_BYTES = 56 };

enum stack_capture {
    CAPTURE_NOTHING,
    CAPTURE_CHAIN,  /* the kernel follows frame pointers */
    CAPTURE_MEMORY, /* it copies the registers and the top of the stack, for us to unwind */
};

/* What a sample holds of its thread's stack, in user space. It is empty where the kernel had none.
 */
struct captured_stack {
    const uint64_t *words; /* the return addresses, innermost first; or perf's general registers */
    size_t word_count;
    struct span memory; /* from the stack pointer up */
};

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
        struct {
            struct taken_sample sample;
            struct captured_stack stack;
        };
        struct mapping mapping;
        const char *name;
        struct {
            uint32_t parent_pid, parent_tid;
        };
        uint64_t lost;
    };
};

void ring_event_request(struct perf_event_attr *attr, enum stack_capture capture,
                        uint32_t stack_bytes);
struct ring_event ring_event_decode(const struct perf_event_header *record,
                                    enum stack_capture capture);
