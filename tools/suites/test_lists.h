/* The lists of tests that are stored with the records, for runners that name no test. */
#pragma once

#include "records/dataset.h"

/* {"type": "tests", "runner": "ctest", "run": ID, "tests": [{"name": ..., "command": [...]}]}
 * Without a "run", the list is for every run. A test may also have the "directory" it starts in. */
#define LINE_TESTS "tests"

enum listing_runner { RUNNER_NONE, RUNNER_CTEST, RUNNER_MESON, RUNNER_COUNT };
extern const char *const listing_runner_names[RUNNER_COUNT];

/* The value in "--option VALUE", "--option=VALUE" or "-oVALUE": the last, or NULL. */
const char *argument_after(const char *const *arguments, const char *option);

enum listing_runner listing_runner_named(const char *exe);
/* Only where it was started to run tests. */
enum listing_runner listing_runner_of(const struct program *program);

struct test_lists;

/* The dataset must have been read with NEEDS_ARGUMENTS. */
struct test_lists *test_lists_new(const struct dataset *dataset);
void test_lists_free(struct test_lists *lists);

/* The name of the test whose command this is, or NULL. Tests with the same command and directory
 * cannot be told apart, and share a name: "a | b". */
const char *test_lists_match(const struct test_lists *lists, const struct program *program,
                             const struct program *launcher);

/* A runner that was recorded, and whose list is not stored. */
enum listing_runner test_lists_lacking(const struct dataset *dataset);
