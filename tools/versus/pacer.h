/* Holds two jobs on one CPU, and answers their processes when these ask whether to go on. */
#pragma once

#include "collect/job.h"
#include "versus/itinerary.h"

struct pacer;

/* Adds a watcher to each job. Without an itinerary nobody waits, and the arrivals are kept. */
struct pacer *pacer_new(struct job jobs[SIDE_COUNT], int cpu, const struct itinerary *itinerary);

/* Of struct arrival. */
GArray *pacer_arrivals(const struct pacer *pacer, enum side_index side);
