#include "core/base/json_text.h"
#include "unit.h"

TEST(what_does_not_fit_is_dropped_and_flagged)
{
    TEXT_ON_STACK(text, 8);
    text_add(&text, "1234567");
    assert_false(text.overflowed);
    text_add_decimal(&text, 8);
    assert_true(text.overflowed);
    assert_string_equal(text.data, "1234567");
}

TEST(numbers_are_read_whole_or_not_at_all)
{
    uint64_t number = 0;
    assert_true(span_number(span_of("18446744073709551615"), 10, &number));
    assert_true(number == UINT64_MAX);
    assert_true(span_number(span_of("0X1f"), 0, &number));
    assert_int_equal(number, 31);
    static const char *const bad[] = {"", "18446744073709551616", "-1", "1 ", "1f", "0x"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_false(span_number(span_of(bad[i]), 0, &number));
}

/* As docs/records.md tells a reader to. */
static GString *recover_bytes(const char *string)
{
    GString *bytes = g_string_new(NULL);
    for (; *string; string = g_utf8_next_char(string)) {
        gunichar character = g_utf8_get_char(string);
        if (character >= 0xEF80 && character <= 0xEFFF)
            g_string_append_c(bytes, (char)(character - 0xEF00));
        else
            g_string_append_unichar(bytes, character);
    }
    return bytes;
}

TEST(any_bytes_give_valid_json_and_can_be_had_back)
{
    static const char *const parts[] = {"a",    "\"",         "\\",   "\n",       "\x7F",
                                        "é",    "\U0001F600", "\xC0", "\xED\xA0", "\xEE\xBE",
                                        "\x80", "\xBF",       "\xFF", "\xF4\x90", "\xE0"};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int turn = 0; turn < 20000; turn++) {
        g_autoptr(GString) bytes = g_string_new(NULL);
        for (int left = g_rand_int_range(random, 0, 6); left > 0; left--)
            g_string_append(bytes, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
        TEXT_ON_STACK(text, 256);
        json_add_span(&text, span_of(bytes->str));
        g_autoptr(json_t) string = json_loads(text.data, JSON_DECODE_ANY, NULL);
        assert_non_null(string);
        g_autoptr(GString) recovered = recover_bytes(json_string_value(string));
        assert_string_equal(recovered->str, bytes->str);
    }
}

RUN_TESTS(cmocka_unit_test(what_does_not_fit_is_dropped_and_flagged),
          cmocka_unit_test(numbers_are_read_whole_or_not_at_all),
          cmocka_unit_test(any_bytes_give_valid_json_and_can_be_had_back))
