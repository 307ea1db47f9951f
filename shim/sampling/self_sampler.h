/* A process's own rings, for where no `run` samples it. Our thread empties them into the record. */
#pragma once

#include "core/base/text.h"

struct self_sampler;

/* NULL without memory. A mistake is explained in `why`, unless that holds one already. */
struct self_sampler *self_sampler_new(struct text *why);

size_t self_sampler_descriptors(const struct self_sampler *sampler);
uint64_t self_sampler_period_us(const struct self_sampler *sampler);

bool self_sampler_open(struct self_sampler *sampler);
/* The keys of the "sampling" line that say what is sampled, or why nothing is. */
void self_sampler_describe(const struct self_sampler *sampler, struct text *line);

/* These need it open. The first writes what its samples will need: mappings, and the topology. */
void self_sampler_write_setting(const struct self_sampler *sampler);
void self_sampler_enable(const struct self_sampler *sampler);
void self_sampler_drain(struct self_sampler *sampler);
/* In the child of a fork, to which the kernel gives no copy of the rings. */
void self_sampler_forget(struct self_sampler *sampler);
