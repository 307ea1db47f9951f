/* What is known of the process that we are loaded into. */
#pragma once

#include "core/record/record_lines.h"
#include "primitives/bare_thread.h"

#include <stdatomic.h>

struct host_process {
    /* The pid whose record this is, or 0 for none. A child of vfork sees its parent's. */
    pid_t pid;
    /* False in a privileged program: every hook then passes straight through. */
    bool loaded;
    /* By the filter. Without it we count nothing, and only pass the run on. */
    bool admitted;
    bool simulated;      /* it runs on Callgrind, for a `run --simulate` */
    bool forked;         /* and has not exec'd since */
    atomic_bool started; /* the start line is written, and the counters run */
    bool in_exec;
    pid_t ended_by; /* the thread that wrote the last reading */
    struct bare_thread ticker;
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

extern struct host_process self;

/* Whether the caller is the recorded process, and not a child that shares or copied its memory
 * behind libc's back. */
bool self_is_recorded(void);

/* With the claim held. An exec or an exit kills the other threads, and would cut their lines. */
bool self_may_write(void);

/* What a start line would say of this process, or of a child that is a copy of it. */
struct start_line self_describe_start(struct line_owner owner, uint64_t parent, pid_t pid,
                                      bool forked);
