/* The programs and functions in each row of a comparison, whatever its verdict. */
#pragma once

#include "compare/comparison.h"

enum { MOST_CONTENTS = 100 };

struct content {
    const char *name, *module;
    double base, new; /* in one repeat; NAN on a side that has the row, but no count for it */
};

struct contents {
    const struct measure *measure; /* that they divide */
    size_t count;
    const struct content *list; /* the largest first, and no more than MOST_CONTENTS of them */
};

/* They divide the change's event. Where no event of a row can be divided, the row's first change
 * has another's. */
struct change_contents {
    struct contents programs, functions;
};

/* Gives the comparison its `contents`. The sides were read with NEEDS_SAMPLES. */
gboolean contents_find(struct comparison *comparison, struct sides *sides, GError **error);
