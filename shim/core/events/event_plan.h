/* The events to open, as the codes that the kernel takes. */
#pragma once

#include "core/base/arena.h"

enum { EVENTS_LIMIT = 64, CORE_PMU_LIMIT = 4, EVENT_LONGEST_NAME = 255 };

enum event_flag {
    EVENT_NO_USER = 1 << 0,
    EVENT_NO_KERNEL = 1 << 1,
    EVENT_NO_HYPERVISOR = 1 << 2,
    EVENT_NO_GUEST = 1 << 3,
    EVENT_NO_HOST = 1 << 4,
    EVENT_NO_IDLE = 1 << 5,
    EVENT_PINNED = 1 << 6,
    EVENT_PRECISE = 1 << 7,
    EVENT_LEVELS_CHOSEN = 1 << 8,  /* the name says :u or :k, so there is no falling back */
    EVENT_KERNEL_ONLY = 1 << 9,    /* counting user space alone would read a false 0 */
    EVENT_ONE_CORE_TYPE = 1 << 10, /* time on a hybrid CPU's other cores is not multiplexing */
    EVENT_EXCLUSIVE = 1 << 11,
    EVENT_WEAK_GROUP = 1 << 12,    /* counted alone where its group has no room for it */
    EVENT_UNCORE = 1 << 13,        /* its PMU serves many CPUs, and cannot tell processes apart */
    EVENT_GUESTS_CHOSEN = 1 << 14, /* the name says :G or :H */
};

/* Why a name has no code. */
enum event_problem {
    EVENT_FINE,
    EVENT_MISTYPED,
    EVENT_NO_SUCH_PMU,
    EVENT_NO_TRACEFS,
    EVENT_TRACEFS_FORBIDDEN,
    EVENT_NO_LIBPFM,
    EVENT_NOT_IMPLEMENTED,
};

/* One thing to open. On a hybrid CPU a generic event has one for each core PMU, side by side and
 * with the same `name` pointer. */
struct event_code {
    const char *name;
    const char *pmu; /* the core PMU, on a hybrid CPU */
    uint64_t config[3];
    uint32_t type;
    uint16_t flags;
    uint8_t breakpoint_type;
    uint8_t group; /* 0 for none */
    enum event_problem problem;
};

struct event_plan {
    size_t count;
    bool looked_up; /* in sysfs or libpfm4: worth handing to other processes */
    struct event_code codes[EVENTS_LIMIT * CORE_PMU_LIMIT];
};

/* Whether it is counted by hardware, and may have to take turns with others. */
bool event_takes_register(const struct event_code *code);

/* A plan as text, for PRETALLY_RUN. */
const char *event_plan_encode(const struct event_plan *plan, struct arena *arena);
void event_plan_decode(struct event_plan *plan, const char *encoded, struct arena *arena);
