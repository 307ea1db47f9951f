/* The causes of a change, as people read them. */
#pragma once

#include "compare/causes/causes.h"

/* Whether the change has causes or a remark to show. */
bool causes_are_shown(const struct change *change);

/* A new string: "parse_value at src/parse.c:120 in libjson.so", or "gzip, a new program". */
char *words_for_cause(const struct cause *cause);

/* A new list with a line for each cause, in columns, and then the remark. NULL for none. */
char **lines_for_causes(const struct change *change);
