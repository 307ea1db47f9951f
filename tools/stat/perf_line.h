/* One event of one row, in each of perf stat's forms. */
#pragma once

#include "stat/perf_style.h"

/* A field before the value. */
struct perf_lead {
    const char *name; /* in JSON, and above its column */
    enum { LEAD_TIME, LEAD_CPU, LEAD_THREAD, LEAD_DOMAIN, LEAD_TEXT } kind;
    int width;
    struct key_value value;
    int64_t tid;
};

struct perf_line {
    const struct perf_lead *leads;
    size_t lead_count;
    int64_t cpus; /* after the leads; negative for no such field */
    const char *event;
    const char *absence; /* such as "<not counted>"; NULL where there is a value */
    double value;
    int decimals; /* of the value, in the text and CSV */
    const char *unit;
    int unit_width;
    double spread; /* in percent; NAN for no such field */
    uint64_t enabled_ns, running_ns;
    struct perf_metric metric, second_metric;
};

void perf_line_write(FILE *output, const struct perf_line *line, const struct perf_style *style);
/* The text's titles above intervals. */
void perf_line_write_titles(FILE *output, const struct perf_line *line);
