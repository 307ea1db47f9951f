/* Holding signals off in this thread. */
#pragma once

#include <stdint.h>

/* Returns the mask to restore. */
uint64_t signal_mask_block_all(void);
void signal_mask_restore(uint64_t mask);
