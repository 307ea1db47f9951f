/* The parts of `report --format json`, for other outputs that hold the same things. */
#pragma once

#include "table/report.h"

#include <stdio.h>

/* Each returns a new reference. */
json_t *json_of_key(const struct table *table, const struct key_value *key);
json_t *json_of_row(const struct report *report, const struct row *row);
json_t *json_of_notes(const struct report *report);
/* Null for NAN, and an integer for a unit that counts. */
json_t *json_of_value(double value, enum unit unit);

/* On one line, with no character that could act on a terminal. It takes the reference. */
void json_write_new(FILE *output, json_t *value);
