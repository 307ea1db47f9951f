/* Rows of words, before they become aligned text or another kind of table. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

enum grid_style { STYLE_PLAIN, STYLE_STRONG, STYLE_GOOD, STYLE_BAD };

/* Cells are asked for as they are needed, so that a million rows take no memory. */
struct grid {
    size_t column_count;
    size_t key_columns; /* the first ones, which hold names and not numbers */
    size_t row_count;   /* row 0 holds the titles */
    /* A new string, which may be any text of the user's. */
    char *(*cell)(const void *context, size_t row, size_t column);
    enum grid_style (*style)(const void *context, size_t row); /* optional */
    const void *context;
    /* Optional. A new list of lines to go under the row, or NULL. */
    char **(*details)(const void *context, size_t row);
};

/* On a terminal, long names are shortened, and columns that do not fit go into a further block. */
void grid_write_text(FILE *output, const struct grid *grid);

/* One line, made safe and coloured as the stream allows. */
void write_styled_line(FILE *output, const char *text, enum grid_style style);
