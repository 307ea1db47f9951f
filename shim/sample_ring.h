/* One CPU's buffer, which the kernel fills and we empty into the record. */
#pragma once

#include "core/owned_fd.h"

#include <linux/perf_event.h>
#include <stddef.h>

enum { SAMPLE_BYTES = 56 };
/* PERF_FORMAT_LOST, of Linux 6.0. */
enum { READ_FORMAT_LOST = 1 << 4 };

struct sample_ring {
    struct owned_fd fd; /* the mapping keeps the event alive without it */
    int cpu;
    struct perf_event_mmap_page *control; /* NULL until it is mapped */
    uint64_t lost_announced, lost_written;
};

/* Asks for the records that sample_ring_drain() reads. */
void sample_ring_describe(struct perf_event_attr *attr);

/* `size` is a power of two, and at least a page. Returns a negative errno on failure. */
int sample_ring_map(struct sample_ring *ring, size_t size);
void sample_ring_unmap(struct sample_ring *ring);

unsigned sample_ring_percent_full(const struct sample_ring *ring);
/* With the claim held. False if the kernel has dropped records since the last call. */
bool sample_ring_drain(struct sample_ring *ring);
