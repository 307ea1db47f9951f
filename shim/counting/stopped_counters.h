/* A prctl() made without libc stops our counters, and they would then read too low. */
#pragma once

#include "core/counters/counters.h"

/* Marks them lost if they have stopped. Call it just after counters_read(). */
void stopped_counters_mark(const struct counter_set *set);
