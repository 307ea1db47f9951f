#include "core/config/file_pattern.h"
#include "unit.h"

#include <limits.h>

static const char *name_for(const char *pattern, char *const *envp, uint64_t suffix)
{
    TEXT_ON_STACK(prepared, 8192);
    TEXT_ON_STACK(name, 8192);
    TEXT_ON_STACK(why, 256);
    assert_true(file_pattern_prepare(&prepared, pattern,
                                     &(struct pattern_values){"cc1", "node7", envp}, &why));
    file_pattern_finish(&name, prepared.data, 42, 1700000000999999, suffix);
    return g_intern_string(name.data);
}

TEST(each_directive_is_filled_in)
{
    char *envp[] = {"SLURM_PROCID=9", "PMI_RANK=3", "JOB=night", NULL};
    assert_string_equal(name_for("%e.%h.%p.%t.%r.%q{JOB}%q{UNSET}.%%p", envp, 0),
                        "cc1.node7.42.1700000000.3.night.%p");
    assert_string_equal(name_for("rank%r", NULL, 0), "rank0");
}

TEST(a_suffix_goes_before_the_extension)
{
    assert_string_equal(name_for("%e.jsonl", NULL, 0xab), "cc1-00000000000000ab.jsonl");
    assert_string_equal(name_for("%e", NULL, 0xab), "cc1-00000000000000ab");
}

TEST(a_variable_cannot_leave_the_folder_or_add_a_directive)
{
    assert_string_equal(name_for("a%q{V}", (char *[]){"V=/../%p\n\1", NULL}, 0), "a_.._%p__");
}

TEST(a_long_name_fits_and_keeps_its_extension)
{
    g_autofree char *value = g_strnfill(300, 'v');
    g_autofree char *entry = g_strconcat("V=", value, NULL);
    const char *name = name_for("%q{V}%q{V}%q{V}%p.jsonl", (char *[]){entry, NULL}, UINT64_MAX);
    assert_in_range(strlen(name), 100, NAME_MAX);
    assert_true(g_str_has_suffix(name, "-ffffffffffffffff.jsonl"));
}

RUN_TESTS(cmocka_unit_test(each_directive_is_filled_in),
          cmocka_unit_test(a_suffix_goes_before_the_extension),
          cmocka_unit_test(a_variable_cannot_leave_the_folder_or_add_a_directive),
          cmocka_unit_test(a_long_name_fits_and_keeps_its_extension))
