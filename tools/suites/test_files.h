/* What a test's file is called. Its path differs from one checkout to the next, so the name is only
 * the end of it: enough to tell it from the run's other files. */
#pragma once

#include "suites/test_rules.h"

struct test_files;

struct test_files *test_files_new(void);
void test_files_free(struct test_files *files);

/* A test without a file is ignored. */
void test_files_add(struct test_files *files, uint64_t run, struct test test);

/* Adds what it calls its files to a set of strings. They point into the files' paths. */
void test_files_list(const struct test_files *files, GHashTable *names);
/* Where such a set calls a file by more of its path, `files` now does so too. */
void test_files_follow(struct test_files *files, GHashTable *names);

/* It points into `test.file`. */
const char *test_files_name(const struct test_files *files, uint64_t run, struct test test);
