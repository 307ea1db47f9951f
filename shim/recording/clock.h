/* The time of a line, also under a seccomp filter that refuses to tell it. */
#pragma once

#include <stdint.h>

/* Monotonic; 0 if it cannot be had. Not for our own thread, since it may call libc. */
uint64_t clock_now_us(void);
