/* When each program ran, in the order of the process tree. */
#pragma once

#include "table/report.h"

/* A process's lifespans follow each other without overlap, and its children's come after them. */
struct lifespan {
    const struct program *program;
    const struct row *row;
    uint64_t begin_us, end_us; /* since the timeline's date */
    uint32_t depth;            /* the number of its recorded ancestors */
};

struct timeline {
    struct report *report; /* by process, with its host and rank */
    uint64_t date_us;      /* of the first start */
    uint64_t length_us;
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
