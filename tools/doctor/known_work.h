/* Work whose counts are known, for testing a PMU. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct known_work {
    uint64_t turns; /* of a loop of two instructions, of which one is a branch */
    int ticks;      /* of the kernel's timer, for which each thread is to run */
};

/* A few milliseconds of the loop. `work` is a struct known_work, whose turns grow. */
void known_work_spin(void *work);

/* The loop in threads that run one after another, each on a CPU of its own where there are enough.
 * A PMU changes its events once a tick, however fast the CPU is, so these run for a time. */
enum { KNOWN_THREADS = 2 };
void known_work_in_threads(void *work);
/* Stores the CPUs of those threads, each once, and returns their number. */
size_t known_work_choose_cpus(int cpus[KNOWN_THREADS]);

/* Branches that cannot be predicted, and loads and stores that miss every cache and TLB. */
void known_work_stumble(void *unused);
