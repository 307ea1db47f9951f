/* Test runners that end well, though they ran no test. */
#pragma once

#include "records/dataset.h"

struct idle_runner {
    const char *what, *remedy;
    bool is_sure; /* or else its tests may only lack names */
};

/* NULL if there is none. The dataset names no test, and was read with NEEDS_ARGUMENTS. */
const struct idle_runner *idle_runner_in(const struct dataset *dataset);
