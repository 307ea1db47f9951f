/* The causes of a change, as people read them. */
#pragma once

#include "compare/causes/causes.h"

/* Whether the change has causes or a remark to show. */
bool causes_are_shown(const struct change *change);

/* A new string: "parse_value at src/parse.c:120 in libjson.so", or "gzip, a new program". */
char *words_for_cause(const struct cause *cause);

/* A new string: "called by parse_array < parse < main", perhaps cut short. NULL without callers. */
char *words_for_callers(const struct cause *cause);
/* A new string: " 92% of the rise  +552.02 ms  ", as wide as that of the change's other causes. */
char *words_for_gain(const struct change *change, const struct cause *cause);

/* A new list with the lines of each cause, in columns, and then the remark. NULL for none. */
char **lines_for_causes(const struct change *change);
