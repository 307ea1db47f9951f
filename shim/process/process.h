/* The process that we are loaded into, and the moments of its life that are recorded. */
#pragma once

#include "core/record/record_lines.h"

#include <stdatomic.h>

struct process {
    /* The pid whose record this is, or 0 for none. A child of vfork sees its parent's. */
    pid_t pid;
    /* False in a privileged program: every hook then passes straight through. */
    bool loaded;
    /* By the filter. Without it we make no system call, and only pass the run on. */
    bool admitted;
    bool forked; /* and has not exec'd since */
    struct line_owner owner;
    struct arena arena; /* once we have started, its free space is where lines are composed */
    struct settings settings;
    struct handoff handoff;
    struct machine machine;
    struct counter_set counters;
    const char *library;      /* our own path */
    const char *file_pattern; /* from file_pattern_prepare() */
    const char *program;      /* from line_add_program() */
    const char *variables;    /* from line_add_variables() */
    const char *problem;      /* the first mistake in the settings */
    struct event_plan plan;   /* last, so that its unused part touches no page */
};

extern struct process self;

/* Whether the caller is the recorded process, and not a child that shares or copied its memory
 * behind libc's back. */
bool process_is_recorded(void);

/* Opens the record and the counters, writes the start line, and starts counting. Returns a
 * negative errno if there can be no record. */
int process_start(bool after_exec);
/* In the child of a fork. */
void process_restart(void);

/* Starts the counters that the calling thread opened. */
void process_enable(void);

/* With the claim held. An exec or an exit kills the other threads, and would cut their lines. */
bool process_may_write(void);
/* From our own thread: empties the sampler's buffers, and may take an interval's reading. */
void process_tick(bool with_reading);
/* Fills in the owner, time and usage, and writes the reading. */
void process_read(struct reading_line reading);
/* The last reading. It is safe in a signal handler, and in any number of threads at once. */
void process_end(enum reading_reason reason, int code);
/* The process goes on after all. */
void process_resume(void);
/* After the last reading: from here on we make no system call, as in an excluded program. */
void process_fall_silent(void);
/* Undoes that, in the process that had this pid. */
void process_speak_again(pid_t pid);

/* From the child of a vfork whose exec failed; 0 for none. If it now exits, it has only looked for
 * a program, and leaves no record, just as when posix_spawn() fails. */
void process_note_failed_child(pid_t pid);
