/* Which interval a slice belongs to. */
#pragma once

#include "table/report.h"

/* Visits the slice once for each interval that it covers, with its times narrowed to that one. */
void slice_each_interval(const struct slice *slice, slice_visitor *visit, void *context);

/* The rows of intervals that lack counts, since a reading came late. */
guint report_count_lacking_rows(const struct report *report);
