/* The process's resource usage, with a peak of memory and writes that are this program's own. */
#pragma once

#include "core/base/text.h"
#include "core/record/record.h"

/* At the program's start, without a peak. */
struct usage usage_at_start(bool forked);
/* `scratch` allows a slow way to the peak; without it, the peak may be unknown. */
struct usage usage_now(struct text *scratch);
/* Adds the calling thread's own, which has no peak. */
void usage_add_thread(struct usage *sum);
/* In a child that has no record of its own. It changes no memory. */
struct usage usage_of_child(void);

/* Starts counting the blocks that the program writes, or stops for good. */
void usage_count_blocks(bool counts);
/* Around a write of ours, which the kernel charges to the process. The second takes the result of
 * the first. */
uint64_t usage_before_own_write(void);
void usage_after_own_write(uint64_t before);
