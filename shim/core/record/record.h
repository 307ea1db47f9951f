/* The record's vocabulary: the words that the shim writes and the tool reads. docs/records.md
 * describes the format. */
#pragma once

#include <stdint.h>

#define RECORD_VERSION 1

#define LINE_START "start"
#define LINE_READING "reading"
#define LINE_SPAWN "spawn"
#define LINE_RUN "run"
#define LINE_TOPOLOGY "topology"
#define LINE_MERGED "merged"
#define LINE_DAMAGE "damage"

/* Of a start line that `run` wrote only so that the program's samples have an owner. */
#define ORIGIN_SAMPLED "sampled"

/* Ends the name of an event that Callgrind counted. */
#define SIMULATED_SUFFIX ":sim"

/* Between the arguments that a cut left out, where they are hashed. */
#define ARGUMENT_SEPARATOR "\x1f"
/* The endings of PYTEST_CURRENT_TEST, which survive a cut. */
#define RECORD_PYTEST_PHASES                 \
    {                                        \
        " (setup)", " (call)", " (teardown)" \
    }

enum count_status {
    STATUS_COUNTED,
    STATUS_SCALED,
    STATUS_NOT_COUNTED,
    STATUS_NOT_SUPPORTED,
    STATUS_NOT_PERMITTED,
    STATUS_LOST,
    STATUS_COUNT
};

enum reading_reason {
    REASON_EXIT,
    REASON_SIGNAL,
    REASON_EXEC,
    REASON_FAILED_EXEC,
    REASON_INTERVAL,
    REASON_TEST_CHANGE,
    REASON_THREAD_EXIT,
    REASON_SANDBOX,
    REASON_WAITED,
    REASON_COUNT
};

/* Resource usage is cumulative over a process, except the last two, which are the program's own. */
enum usage_field {
    USAGE_USER_US,
    USAGE_SYSTEM_US,
    USAGE_MINOR_FAULTS,
    USAGE_MAJOR_FAULTS,
    USAGE_VOLUNTARY_SWITCHES,
    USAGE_INVOLUNTARY_SWITCHES,
    USAGE_BLOCKS_IN,
    USAGE_BLOCKS_OUT,
    USAGE_PEAK_RSS_BYTES,
    USAGE_PROGRAM_BLOCKS_OUT, /* since the start line, and without our own writes */
    USAGE_FIELD_COUNT
};

/* A number that is left out of the record. */
#define RECORD_UNKNOWN UINT64_MAX

struct usage {
    uint64_t fields[USAGE_FIELD_COUNT];
};

extern const char record_status_names[STATUS_COUNT][16];
extern const char record_reason_names[REASON_COUNT][16];
extern const char record_usage_names[USAGE_FIELD_COUNT][24];

/* The only parts of the environment that are recorded. Both
 * lists end with NULL; the first rank variable that is set gives the rank. */
extern const char *const record_test_variables[];
extern const char *const record_rank_variables[];
