/* The machine code that our signal handlers need. */
#pragma once

#include <stddef.h>

/* The flag and the function with which the rt_sigaction system call returns from a handler. */
#if defined(__x86_64__)
void return_from_handler(void) __attribute__((visibility("hidden")));
#define RESTORER_FLAG 0x04000000UL
#else
#define return_from_handler NULL
#define RESTORER_FLAG 0UL
#endif

/* A signal may find little room on the host's stack, and overflowing it would change how the host
 * dies. This calls `work` on a fresh one, with every signal blocked. */
void call_on_fresh_stack(void (*work)(int), int argument);
