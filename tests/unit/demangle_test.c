#include "symbols/code_event.h"
#include "symbols/demangle.h"
#include "unit.h"

/* The name is `head`, `count` times `part`, and `tail`. The result lasts until the next call. */
static const char *demangled(const char *head, const char *part, int count, const char *tail)
{
    static char result[LONGEST_CODE_NAME + 1];
    g_autoptr(GString) name = g_string_new(head);
    while (count-- > 0)
        g_string_append(name, part);
    struct pool *pool = pool_new(NULL);
    g_strlcpy(result, name_demangled(g_string_append(name, tail)->str, pool), sizeof result);
    pool_free(pool);
    return result;
}

TEST(a_template_with_hundreds_of_arguments_is_demangled)
{
    const char *name = demangled("_Z4spinIJ", "Lm123E", 300, "EEvi");
    assert_true(g_str_has_prefix(name, "void spin<123ul, 123ul, "));
    assert_true(g_str_has_suffix(name, ", 123ul>(int)"));
}

TEST(a_name_is_cut_only_after_it_is_demangled)
{
    const char *name = demangled("_Z4spinIJ", "Lm1234567E", 900, "EEvi");
    assert_true(g_str_has_prefix(name, "void spin<1234567ul, "));
    assert_int_equal(strlen(name), LONGEST_CODE_NAME);
}

TEST(names_that_differ_only_past_the_cut_stay_distinct)
{
    const char *const starts[] = {"_Z4spinIJ", "not mangled "};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        g_autofree char *one = g_strdup(demangled(starts[i], "Lm1234567E", 900, "EEvi"));
        assert_string_not_equal(one, demangled(starts[i], "Lm1234567E", 900, "EEvl"));
    }
}

/* Each parameter is a pair of the one before. */
TEST(a_name_that_stands_for_gigabytes_is_cut_at_once)
{
    g_autoptr(GString) pairs = g_string_new("_Z1f1pIiiE");
    for (const char *last = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *last; last++)
        g_string_append_printf(pairs, "S_IS%c_S%c_E", *last, *last);
    const char *name = demangled(pairs->str, "", 0, "");
    assert_true(g_str_has_prefix(name, "f(p<int, int>, p<p<int, int>, p<int, int> >, "));
    assert_int_equal(strlen(name), LONGEST_CODE_NAME);
}

TEST(a_name_that_would_overflow_the_stack_stays_mangled)
{
    assert_true(g_str_has_prefix(demangled("_Z1f", "P", 16000, "i"), "_Z1fPP"));
    assert_true(g_str_has_prefix(demangled("_Z1f", "P", 1000000, "i"), "_Z1fPP"));
    assert_true(g_str_has_prefix(demangled("_Z1fIiEv", "1aIRT_E", 2000, ""), "_Z1fIiEv1a"));
}

/* libiberty gives it as a null pointer. */
TEST(a_rust_name_may_have_an_empty_part)
{
    assert_string_equal(demangled("_RNvNtCs1_0", "", 0, "1a1f"), "::a::f");
}

RUN_TESTS(cmocka_unit_test(a_rust_name_may_have_an_empty_part),
          cmocka_unit_test(a_template_with_hundreds_of_arguments_is_demangled),
          cmocka_unit_test(a_name_is_cut_only_after_it_is_demangled),
          cmocka_unit_test(names_that_differ_only_past_the_cut_stay_distinct),
          cmocka_unit_test(a_name_that_stands_for_gigabytes_is_cut_at_once),
          cmocka_unit_test(a_name_that_would_overflow_the_stack_stays_mangled))
