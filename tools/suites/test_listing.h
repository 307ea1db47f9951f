/* Getting the list of tests from a build folder, for the runners that name no test. */
#pragma once

#include "suites/test_lists.h"

#include <stdio.h>

/* The runner as it was started. */
struct runner_call {
    enum listing_runner runner;
    const char *program;          /* to ask for the list; NULL for the one on PATH */
    const char *const *arguments; /* may be NULL */
    const char *cwd;
    uint64_t run; /* 0 for every run */
};

/* Writes one line for the records, and returns the number of tests; 0 on an error. Nothing in the
 * build folder changes. */
size_t test_listing_write(const struct runner_call *call, FILE *output, GError **error);

/* The same for each runner in the records, once however often it was started. With `trusted`, the
 * programs that the records name are run; otherwise those on PATH. */
size_t test_listing_write_recorded(const struct dataset *dataset, bool trusted, FILE *output,
                                   GError **error);
