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

TEST(other_languages_have_their_own_spelling)
{
    static const char *const pairs[][2] = {
        {"_D5shape4Grid4areaMFmZd", "shape.Grid.area(ulong)"},
        {"_D3std5range__T4iotaTiZQiFiZi", "std.range.iota!(int).iota(int)"},
        {"_Dmain", "D main"},
        {"camlStdlib__List__map_236", "Stdlib.List.map_236"},
        {"camlShape.area_12", "Shape.area_12"},
        {"camlShape__$3e$3e$3d_7", "Shape.>>=_7"},
        {"camlShape$add_12", "Shape.add_12"},
        {"__shapes_MOD_area", "shapes::area"},
        {"__shapes.grids_MOD_area.constprop.0", "shapes.grids::area.constprop.0"},
        {"shapes_mp_area_", "shapes::area"},
        {"_QMshapesParea", "shapes::area"},
        {"_QMshapesFareaPinner", "shapes::area::inner"},
        {"Ljava/lang/String;indexOf([BI[[Ljava/util/List;Z)I",
         "java.lang.String.indexOf(byte[], int, java.util.List[][], boolean)"},
        {"LSpin;<init>()V", "Spin.<init>()"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        assert_string_equal(demangled(pairs[i][0], "", 0, ""), pairs[i][1]);
}

TEST(a_name_that_only_looks_mangled_stays)
{
    static const char *const names[] = {"_DYNAMIC",
                                        "caml_alloc",
                                        "camlCase",
                                        "__libc_start_main",
                                        "s_mp_add",
                                        "_mp_",
                                        "__MOD_",
                                        "_QMx",
                                        "_Quit",
                                        "Load",
                                        "La;b(",
                                        "La;b(L)V",
                                        "La;b(Q)V",
                                        "La;b([)V",
                                        "LazyCompile:a;b()"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_string_equal(demangled(names[i], "", 0, ""), names[i]);
}

/* Each parameter is a map from the one before to the one before. */
TEST(a_d_name_that_stands_for_gigabytes_stays_mangled)
{
    assert_string_equal(demangled("_D1fFHiiHQeQg", "HQgQi", 0, "Zv"),
                        "f(int[int], int[int][int[int]])");
    assert_true(g_str_has_prefix(demangled("_D1fFHiiHQeQg", "HQgQi", 2, "Zv"), "f(int[int], "));
    assert_true(g_str_has_prefix(demangled("_D1fFHiiHQeQg", "HQgQi", 40, "Zv"), "_D1fF"));
}

RUN_TESTS(cmocka_unit_test(other_languages_have_their_own_spelling),
          cmocka_unit_test(a_name_that_only_looks_mangled_stays),
          cmocka_unit_test(a_d_name_that_stands_for_gigabytes_stays_mangled),
          cmocka_unit_test(a_rust_name_may_have_an_empty_part),
          cmocka_unit_test(a_template_with_hundreds_of_arguments_is_demangled),
          cmocka_unit_test(a_name_is_cut_only_after_it_is_demangled),
          cmocka_unit_test(names_that_differ_only_past_the_cut_stay_distinct),
          cmocka_unit_test(a_name_that_stands_for_gigabytes_is_cut_at_once),
          cmocka_unit_test(a_name_that_would_overflow_the_stack_stays_mangled))
