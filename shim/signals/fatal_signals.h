/* Handlers that stand in for the default action of the signals that end a process: they take the
 * last reading, and then let the signal do what it would have done. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* Call it with every signal blocked. */
void fatal_signals_arm(void);
/* The child may be the init of a new namespace, which is deaf to signals without a handler. */
void fatal_signals_after_fork(void);
/* Gives the host its own dispositions back, and takes them again. */
void fatal_signals_disarm(void);
void fatal_signals_arm_again(void);

/* Whether a disposition is the default, or may return to it unseen. */
bool fatal_signals_concern(int number, sighandler_t handler, unsigned long flags);
/* After the host has set such a one. */
void fatal_signals_rearm(int number);

/* Takes the last reading without a handler, for which a host's signal stack may have no room. */
void fatal_signals_before_abort(void);

/* Turns a disposition of ours, just read from the kernel, into the host's own. */
void fatal_signals_hide(int number, struct sigaction *action);
void fatal_signals_hide_stack(stack_t *stack);
