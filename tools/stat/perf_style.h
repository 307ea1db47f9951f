/* Which of perf stat's forms is written, and how. */
#pragma once

#include "stat/perf_items.h"

#include <stdio.h>

enum perf_form { PERF_TEXT, PERF_CSV, PERF_JSON, PERF_JSON_NEWER };

struct perf_style {
    enum perf_form form;
    const char *separator;    /* in CSV */
    const char *subject;      /* of the text's heading; NULL to take it from the records */
    const char *subject_kind; /* such as "process id ", before it; may be NULL */
    size_t runs;              /* over 1, lines have a spread; 0 for the table's repeats */
    uint64_t moment_us;       /* if not 0, the report is of the one interval that ended then */
    uint64_t length_us;  /* of that interval, if a late reading made it unlike the others; else 0 */
    const GArray *items; /* of struct perf_item; NULL for the report's events */
    bool hides_zeros;
    bool has_plain_digits;      /* whatever the locale */
    bool is_verbose;            /* each run's own counts come first */
    unsigned intervals_written; /* counted across calls, since the text's titles recur */
};
