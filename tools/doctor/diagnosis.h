/* What stands between the user and their counts, and the remedy for each obstacle. */
#pragma once

#include "collect/setup.h"

enum severity {
    FINDING_OK,
    FINDING_LIMIT,   /* it works, with less than another machine or user would get */
    FINDING_PROBLEM, /* something that was asked for will be missing */
};

struct finding {
    enum severity severity;
    const char *subject;
    char *text;
    char *remedy; /* NULL for none; may have several lines */
};

/* A new array of struct finding, for the functions below to add to. */
GArray *findings_new(void);
void findings_add(GArray *findings, enum severity severity, const char *subject, const char *remedy,
                  const char *format, ...) G_GNUC_PRINTF(5, 6);

/* The kernel, permissions, the PMU and libpfm4. */
void diagnose_machine(GArray *findings);
/* The self-test, for a machine whose PMU opens events. */
void diagnose_counts(GArray *findings);
/* Hardware events that open and count nothing, as those do that a hypervisor filters. */
void diagnose_silent_events(GArray *findings, const struct event_plan *plan);
void diagnose_library(GArray *findings, const struct setup *setup);
/* `mistake` is from setup_load(), or NULL. */
void diagnose_config(GArray *findings, const struct setup *setup, const GError *mistake);
void diagnose_events(GArray *findings, struct setup *setup);
/* It creates no folder, and leaves no file. */
void diagnose_folder(GArray *findings, struct setup *setup);
/* It never runs the program. */
void diagnose_program(GArray *findings, const struct setup *setup, const char *name);
