/* What a terminal can do, and a progress line on one. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* In columns; 0 if the stream is no terminal. */
size_t terminal_width(FILE *stream);
bool terminal_has_colour(FILE *stream);

/* The columns that valid UTF-8 takes. */
size_t text_width(const char *text);

/* On stderr, if that is a terminal. */
void progress_show(const char *activity, size_t done, size_t total);
void progress_clear(void);
