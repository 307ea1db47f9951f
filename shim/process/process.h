/* Starting to count a process, and falling silent in it. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Opens the record and the counters, writes the start line, and starts counting. Returns a
 * negative errno if there can be no record. */
int process_start(bool after_exec);
/* In the child of a fork. */
void process_restart(void);

/* Starts the counters that the calling thread opened. */
void process_enable(void);

/* Where a fatal signal could no longer be passed on. process_speak_again() undoes it too. */
void process_give_back_signals(void);
/* After the last reading: from here on we make no system call, as in an excluded program. */
void process_fall_silent(void);
/* Undoes that, in the process that had this pid. */
void process_speak_again(pid_t pid);
