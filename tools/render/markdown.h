/* GitHub's Markdown, in which users' text stays text. */
#pragma once

#include "render/grid.h"

/* Rows that are strong or bad are bold. Put a blank line before and after it. */
void grid_write_markdown(FILE *output, const struct grid *grid);

/* A new string that renders as `text`, for a paragraph, a list item or a heading. */
char *markdown_text(const char *text);
