/* Test runners that end well, though they ran no test. */
#pragma once

#include "records/dataset.h"

struct idle_runner {
    const char *what, *remedy;
};

/* NULL if there is none. The dataset was read with NEEDS_ARGUMENTS. */
const struct idle_runner *idle_runner_in(const struct dataset *dataset);
