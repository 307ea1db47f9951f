/* Which test each part of a program's work belongs to. */
#pragma once

#include "records/dataset.h"
#include "suites/test_files.h"

/* When a test runs a test runner, which of the two names the work. */
enum test_depth { TEST_OUTERMOST, TEST_INNERMOST };

struct test_names;

/* The dataset must have been read with NEEDS_ARGUMENTS. */
struct test_names *test_names_new(const struct dataset *dataset, enum test_depth depth);
void test_names_free(struct test_names *names);

/* From that time on, when the program had these variables. It is interned; NULL for the harness's
 * own work. */
const char *test_names_find(struct test_names *names, const struct program *program,
                            uint64_t time_us, const struct variable *variables);

/* The same, for the work of a thread that the records give a test; `thread` may be NULL. */
const char *test_names_of_thread(struct test_names *names, const struct program *program,
                                 uint64_t time_us, const struct variable *variables,
                                 const char *thread);

/* The same, with the variables that it had then. */
const char *test_names_at(struct test_names *names, const struct program *program,
                          uint64_t time_us);

/* The program's test, if its process started only after that test's phase had ended; else NULL. */
const char *test_names_ended_before(struct test_names *names, const struct program *program);

/* For what they call the files of tests. */
struct test_files *test_names_files(struct test_names *names);

/* From now on, a test has one name in both, though only one of them has a second file of its name.
 * Neither may be used once the other's dataset is freed. */
void test_names_pair(struct test_names *one, struct test_names *other);

/* Whether they tell apart any of their dataset's work: one name for all of it does not,
 * unless a runner in the run gave it. */
bool test_names_tell_apart(struct test_names *names, const struct dataset *dataset);
