/* What the adapters tell libpretally.so about JIT-compiled code. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* It holds from its offset up to the next one's. Number 0 is no line. */
struct jit_line {
    uint64_t offset;
    uint32_t number;
    const char *file;
};

/* Pointers need last only for the call. */
struct jit_event {
    enum jit_change {
        JIT_LOAD,
        JIT_LINES,  /* for part of a loaded method; with size 0, up to its end */
        JIT_UNLOAD, /* by address, or else by number */
    } change;
    uint64_t address, size;
    const char *name;
    /* Each client numbers its own methods, and is known by the address that it calls from. */
    uint32_t method;
    const void *caller;
    size_t line_count;
    struct jit_line (*line_at)(const struct jit_event *event, size_t index);
    const void *line_source;
};

/* From any thread. It does nothing unless the process is being sampled. */
__attribute__((visibility("default"))) void pretally_jit_notify(const struct jit_event *event);
