/* The key `waiting` is "MPI", "OpenMP", this, or null for work. */
#pragma once

/* In sched_yield or poll, where no stack tells for whom. */
#define WAITING_BY_POLLING "polling"
