/* A perf event's buffer, which the kernel fills and we empty. */
#pragma once

#include <linux/perf_event.h>
#include <stddef.h>
#include <stdint.h>

struct ring {
    struct perf_event_mmap_page *control; /* NULL until it is mapped */
};

/* Holds a record that wraps around the ring's end, which can be as long as its header can say. */
struct ring_scratch {
    uint64_t words[(UINT16_MAX + 1) / sizeof(uint64_t)];
};

/* The record lasts only for the call. */
typedef void ring_visitor(const struct perf_event_header *record, void *context);

/* `size` is a power of two, and at least a page. Returns a negative errno on failure. */
int ring_map(struct ring *ring, int fd, size_t size);
void ring_unmap(struct ring *ring);

size_t ring_size(const struct ring *ring);
size_t ring_used(const struct ring *ring);

/* Visits every record that is there, in order, and gives their room back to the kernel. */
void ring_drain(struct ring *ring, struct ring_scratch *scratch, ring_visitor *visit,
                void *context);
