#include "core/base/glob.h"
#include "unit.h"

#include <fnmatch.h>

TEST(any_pattern_of_a_list_may_match)
{
    assert_true(glob_list_matches("sh, cc1*,ld.?", "cc1plus"));
    assert_true(glob_list_matches("sh, cc1*,ld.?", "sh"));
    assert_false(glob_list_matches("sh, cc1*,ld.?", "bash"));
    assert_false(glob_list_matches(NULL, "sh"));
}

TEST(it_agrees_with_fnmatch)
{
    static const char *const parts[] = {"a", "b", "*", "?", "[ab]", "[!a]", "[a-c]", "\\*", "+"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int turn = 0; turn < 20000; turn++) {
        g_autoptr(GString) pattern = g_string_new(NULL);
        char name[6] = "";
        for (int left = g_rand_int_range(random, 1, 6); left > 0; left--)
            g_string_append(pattern, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
        for (int left = g_rand_int_range(random, 0, 6); left > 0; left--)
            name[left - 1] = "abcd*+"[g_rand_int_range(random, 0, 6)];
        assert_int_equal(glob_list_matches(pattern->str, name),
                         fnmatch(pattern->str, name, 0) == 0);
    }
}

RUN_TESTS(cmocka_unit_test(any_pattern_of_a_list_may_match),
          cmocka_unit_test(it_agrees_with_fnmatch))
