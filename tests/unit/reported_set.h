/* From the kernel's readings, through the shim's lines, to the report. */
#pragma once

#include "core/counters/counters.h"
#include "table/report.h"

/* The report on one program with these counters. It lasts until the next call. */
const struct report *report_on_set(const struct counter_set *set, const char *keys);
/* Its notes, one on a line. */
const char *notes_of(const struct report *report);

#define assert_cell(given, wanted_status, wanted_value) \
    do {                                                \
        struct cell found = (given);                    \
        assert_int_equal(found.status, wanted_status);  \
        assert_int_equal(found.value, wanted_value);    \
    } while (0)
