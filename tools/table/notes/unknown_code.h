/* What to do about a large "(unknown)" in a table of samples. */
#pragma once

#include "table/report.h"
#include "table/sample_reader.h"

void note_unknown_code(struct report *report, const struct sample_reader *reader);
