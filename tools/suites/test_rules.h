/* How each test runner shows which test a program belongs to. */
#pragma once

#include "suites/test_lists.h"

enum { RULE_MOST_VARIABLES = 2 };

/* What a rule may look at. */
struct test_clues {
    struct pool *pool;
    const struct test_lists *lists;
    const struct program *program;
    const struct program *launcher; /* the program that started it, or NULL */
    const struct variable *variables;
    const char *const *arguments; /* none for a fork, whose arguments are its parent's */
};

/* The texts are interned, and NULL if there is no test. */
struct test {
    const char *name; /* within the file; NULL where a test is a whole file */
    const char *file; /* an absolute path, which differs from one checkout to the next */
    size_t given;     /* the length of the path's end by which the runner calls it, or 0 */
};

struct test_rule {
    const char *runner;
    /* All must be set. The shim records only those in record_test_variables. */
    const char *variables[RULE_MOST_VARIABLES];
    /* `values` are the variables'. If it is NULL, they are the name. */
    struct test (*find)(const struct test_clues *clues, const char *const *values);
    bool reads_arguments;
};

/* Where several apply, the first counts. It ends with an empty rule. */
extern const struct test_rule test_rules[];

struct test test_rule_apply(const struct test_rule *rule, const struct test_clues *clues);

static inline bool test_is_known(struct test test)
{
    return test.name || test.file;
}

/* The test that one of the program's threads ran, by the thread's whole name, which may be NULL. */
struct test test_of_thread(struct pool *pool, const struct program *program, const char *thread);

/* Whether a running test has cleared its own environment between the two, and so goes on. */
bool test_lost_its_variable(const struct variable *before, const struct variable *after);

/* The name that the user gave, with PRETALLY_TEST or a variable of test_variables; or NULL. */
const char *test_marked(const struct program *program, const struct variable *variables);
