/* How this process is sampled: by `run`, by itself, or not at all. */
#pragma once

#include "core/base/text.h"

/* Once, in the constructor. A mistake is explained in `why`, unless that holds one already. */
void sampler_prepare(struct text *why);

/* How many descriptors sampler_open() will keep. */
size_t sampler_descriptors(void);
/* How often the buffers must be emptied; 0 if we have none. */
uint64_t sampler_period_us(void);

/* Between descriptors_begin() and descriptors_end(), before the start line. */
void sampler_open(void);
/* After the start line, and again if the host has disabled its perf events. */
void sampler_enable(void);
/* With the claim held, in any thread or signal handler. */
void sampler_drain(void);
/* In the child of a fork. */
void sampler_forget(void);

bool sampler_is_running(void);
/* With the claim held. The numbers tell which JIT code the child of a fork has inherited. */
uint64_t sampler_take_jit_number(void);
