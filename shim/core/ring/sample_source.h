/* A sampling event on each CPU, with its ring. The shim opens one on itself, `run` on a tree. */
#pragma once

#include "core/counters/count_absence.h"
#include "core/counters/counters.h"
#include "core/ring/ring.h"
#include "core/ring/ring_event.h"

enum { MOST_STACK_BYTES = 32768 };

struct sample_ring {
    struct owned_fd fd; /* the mapping keeps the event alive without it */
    struct ring ring;
    uint64_t lost_announced, lost_told;
    enum stack_capture capture;
};

struct sample_source {
    const struct event_plan *plan; /* from sample_event_resolve() */
    uint64_t rate_hz;
    /* An event for whose descriptor `keep` has no room is enabled at once. */
    struct counter_target target;
    size_t ring_size;          /* at least this is asked for; less is taken where need be */
    bool wakes;                /* a descriptor is readable when its ring is a quarter full */
    struct sample_ring *rings; /* one for each of the target's CPUs */
    enum stack_capture capture;

    /* Set by sample_source_open(). */
    const struct event_code *code; /* the first of the event that was tried last */
    int error;
    bool user_only;
    uint32_t stack_bytes; /* that CAPTURE_MEMORY copies; a smaller ring has less */
};

/* The setting, or the kernel's limit where that is lower. */
uint64_t sample_source_allowed_rate(const struct settings *settings);

/* Opens the first of the plan's events that can be sampled, disabled. */
bool sample_source_open(struct sample_source *source);
void sample_source_close(struct sample_source *source);
/* Why it did not open. */
struct count_absence sample_source_explain(const struct sample_source *source);
/* As reports call it: with ":u" where the kernel's part was not permitted. */
void sample_source_add_name(struct text *text, const struct sample_source *source);

typedef void ring_event_visitor(const struct ring_event *event, void *context);

/* Visits the ring's events, and returns how many the kernel has dropped since the last call. */
uint64_t sample_ring_drain(struct sample_ring *ring, struct ring_scratch *scratch,
                           ring_event_visitor *visit, void *context);
