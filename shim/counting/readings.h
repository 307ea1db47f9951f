/* The moments of a process's life at which its counts are written down. */
#pragma once

#include "core/record/record_lines.h"

/* From our own thread: empties the sampler's buffers, and may take an interval's reading. */
void readings_tick(bool with_reading);
/* Fills in the owner, time and usage, and writes the reading. */
void readings_take(struct reading_line reading);
/* The last reading. It is safe in a signal handler, and in any number of threads at once. */
void readings_take_last(enum reading_reason reason, int code);
/* The process goes on after all. */
void readings_resume(void);

/* From the child of a vfork whose exec failed; 0 for none. If it now exits, it has only looked for
 * a program, and leaves no record, just as when posix_spawn() fails. */
void readings_note_failed_child(pid_t pid);

/* In the child of a fork. */
void readings_forget(void);
