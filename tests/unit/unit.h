/* What the unit tests share. */
#pragma once

// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
// clang-format on

#include "records/dataset.h"

#include <string.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define RUN_TESTS(...)                                    \
    int main(void)                                        \
    {                                                     \
        const struct CMUnitTest tests[] = {__VA_ARGS__};  \
        return cmocka_run_group_tests(tests, NULL, NULL); \
    }

#define assert_contains(text, part)                            \
    do {                                                       \
        if (!strstr(text, part))                               \
            fail_msg("expected '%s' in '%s'", (part), (text)); \
    } while (0)

/* Writes a file, and any folders above it, into a folder that is removed at exit. The path lasts
 * as long. */
const char *scratch_file(const char *name, const char *content);
const char *scratch_path(const char *name);

/* Reads lines of JSON in which ' stands for ". */
struct dataset *dataset_of(const char *lines, unsigned needs);

/* A number from the normal distribution about 0. */
double draw_normal(GRand *random, double deviation);
