/* The command of a nested run knows no parent. If its records were read too, its host, its pid and
 * its date show that it is not missing. */
#pragma once

#include <glib.h>

/* Drops each program that only stands in for one that is there. A nested run loses its CPU time,
 * which the outer one has too. */
void nested_runs_join(GPtrArray *programs, GArray *runs);
