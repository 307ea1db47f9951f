/* A report as perf stat 6.12 writes it. */
#pragma once

#include "stat/perf_style.h"

void perf_write(FILE *output, const struct report *report, struct perf_style *style);
