/* Which test each part of a program's work belongs to. */
#pragma once

#include "records/dataset.h"

/* When a test runs a test runner, which of the two names the work. */
enum test_depth { TEST_OUTERMOST, TEST_INNERMOST };

struct test_names;

/* The dataset must have been read with NEEDS_ARGUMENTS. */
struct test_names *test_names_new(const struct dataset *dataset, enum test_depth depth);
void test_names_free(struct test_names *names);

/* While the program had these variables. It is interned; NULL for the harness's own work. */
const char *test_names_find(struct test_names *names, const struct program *program,
                            const struct variable *variables);

/* Whether they tell apart any of the work: one name for all of it does not. */
bool dataset_has_tests(const struct dataset *dataset);
