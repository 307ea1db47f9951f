#include "sampler.h"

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
