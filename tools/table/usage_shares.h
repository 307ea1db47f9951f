/* A process's usage, divided between the threads that run tests and the rest, so that they add up.
 */
#pragma once

#include "core/record/record.h"

/* Adds what the process has used since its last reading. */
void usage_shares_add(struct usage *unclaimed, const struct usage *more);
/* Takes out a thread's, as far as there is any left. The peak is the process's. */
struct usage usage_shares_claim(struct usage *unclaimed, const struct usage *wanted);
