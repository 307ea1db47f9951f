/* When each program ran, in the order of the process tree. */
#pragma once

#include "table/report.h"

/* A process's lifespans follow each other without overlap, and its children's come after them. */
struct lifespan {
    const struct program *program;
    const struct row *row;
    uint64_t begin_us, end_us; /* since the timeline's date */
    double working_us, cpu_us; /* the CPU time is NAN if it is not known */
    bool works_beside_children;
    uint32_t depth; /* the number of its recorded ancestors */
};

enum { TIMELINE_STEPS = 400 };

struct timeline {
    struct report *report; /* by process, with its host and rank */
    uint64_t date_us;      /* of the first start */
    uint64_t length_us;
    /* The mean numbers of programs at work and of busy CPUs, in each equal step of the length. */
    double working[TIMELINE_STEPS], cpus[TIMELINE_STEPS];
    unsigned most_working;
    size_t count;
    struct lifespan lifespans[];
};

struct timeline *timeline_build(const struct report *report);
void timeline_free(struct timeline *timeline);
typedef struct timeline Timeline;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)

/* A monotonic time of the lifespan's program as a time on the timeline, kept within the lifespan.
 */
uint64_t lifespan_time_us(const struct lifespan *lifespan, uint64_t time_us);
