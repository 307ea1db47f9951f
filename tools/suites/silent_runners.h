/* Test runners that tell nobody which test is running, and what a user can do about it. */
#pragma once

#include "records/dataset.h"

/* A new string about the first such runner in the command, which may be NULL, or in the dataset.
 * NULL if there is none. */
char *silent_runner_advice(const struct dataset *dataset, const char *const *command);
