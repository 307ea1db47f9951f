/* A run's totals, laid out as AIX's hpmcount does. */
#pragma once

#include "collect/child.h"
#include "table/report.h"

#include <stdio.h>

void sheet_write(FILE *output, char *const *command, const struct outcome *outcome,
                 const struct report *report);
