/* In place of the sampler, for a shim that shows what its mere presence costs. */
#include "jit/listener.h"
#include "sampling/sampler.h"

void sampler_prepare(struct text *why)
{
    (void)why;
}

size_t sampler_descriptors(void)
{
    return 0;
}

uint64_t sampler_period_us(void)
{
    return 0;
}

void sampler_open(void)
{
}

void sampler_enable(void)
{
}

void sampler_drain(void)
{
}

void sampler_forget(void)
{
}

void pretally_jit_notify(const struct jit_event *event)
{
    (void)event;
}
