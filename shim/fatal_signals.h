/* Handlers that stand in for the default action of the signals that end a process: they take the
 * last reading, and then let the signal do what it would have done. */
#pragma once

#include <signal.h>
#include <stdbool.h>

void fatal_signals_arm(void);

/* After the host has set a disposition that is the default, or that will return to it. */
void fatal_signals_rearm(int number);

/* Turns a disposition of ours, just read from the kernel, into the host's own. */
void fatal_signals_hide(int number, struct sigaction *action);
void fatal_signals_hide_stack(stack_t *stack);
