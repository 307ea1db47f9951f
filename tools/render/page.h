/* One HTML file that needs no other: data as JSON, and the scripts in page/ that draw it. Users'
 * text is only ever in the data, which the scripts set as text. */
#pragma once

#include "table/report.h"

#include <stdio.h>

void page_begin(FILE *output);
void page_end(FILE *output);

/* The scripts get it as data(name). It takes the reference. */
void page_add(FILE *output, const char *name, json_t *value);
/* The same for a list, which is written item by item and so may be of any length. */
void page_add_list(FILE *output, const char *name, size_t count,
                   json_t *(*item)(const void *context, size_t index), const void *context);

/* Each returns a new reference. */
json_t *page_text(const char *text); /* control characters are spelled out; NULL gives null */
json_t *page_key(const struct key_field *field, const struct key_value *value);
/* A page's real numbers have eight digits, which would round a large count. This keeps it whole. */
json_t *page_amount(double amount);

const char *page_unit(enum unit unit);
/* Adds to an object that tells of each text whether it is a gap. */
void page_gather_notes(json_t *gathered, const GArray *notes);
