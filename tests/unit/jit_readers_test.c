#include "symbols/jitdump.h"
#include "symbols/perf_map.h"
#include "unit.h"

enum { PID = 77, FIRST = 0x1000, SECOND = 0x2000, SIZE = 0x100 };

/* Newer GLib has a macro of that name, whose arguments the commas would split. */
#define PUT(dump, type, ...)                                               \
    (g_string_append_len)(dump, (const char *)(const type[]){__VA_ARGS__}, \
                          sizeof((type[]){__VA_ARGS__}))

static GString *new_dump(uint64_t flags)
{
    GString *dump = g_string_new(NULL);
    PUT(dump, uint32_t, 0x4A695444, 1, 40, 0, 0, PID);
    return PUT(dump, uint64_t, 0, flags);
}

static void put_load(GString *dump, uint64_t address, const char *name)
{
    PUT(dump, uint32_t, 0, (uint32_t)(56 + strlen(name) + 1 + SIZE), 5000, 0, PID, PID);
    PUT(dump, uint64_t, 0, address, SIZE, 0);
    g_string_append_printf(dump, "%s%c%*s", name, '\0', SIZE, "");
}

/* Line 7 in a.js, and line 8 in the other file. */
static void put_lines(GString *dump, uint64_t address, const char *other_file)
{
    PUT(dump, uint32_t, 2, (uint32_t)(64 + sizeof "a.js" + strlen(other_file) + 1), 4000, 0);
    PUT(dump, uint64_t, address, 2, address, 7);
    g_string_append_len(dump, "a.js", sizeof "a.js");
    PUT(dump, uint64_t, address + 0x10, 8);
    g_string_append_len(dump, other_file, (gssize)strlen(other_file) + 1);
}

/* "ADDRESS+SIZE NAME [OFFSET FILE:LINE]...; " for each event, and then how many were skipped. */
static const char *read_as_text(struct span bytes, bool is_map)
{
    static char result[1024];
    struct pool *pool = pool_new(NULL);
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(struct code_event));
    g_autoptr(GString) text = g_string_new(NULL);
    size_t skipped = 0;
    const char *problem = is_map ? NULL : jitdump_parse(bytes, pool, events, &skipped);
    if (is_map)
        perf_map_parse(bytes, pool, events, &skipped);
    for (guint i = 0; i < events->len; i++) {
        const struct code_event *event = &g_array_index(events, struct code_event, i);
        g_string_append_printf(text, "%lx+%lx %s", event->address, event->size, event->name);
        for (size_t j = 0; j < event->line_count; j++)
            g_string_append_printf(text, " [%lx %s:%u]", event->lines[j].offset,
                                   event->lines[j].file, event->lines[j].number);
        g_string_append(text, "; ");
    }
    g_snprintf(result, sizeof result, "%s%zu skipped", text->str, skipped);
    pool_free(pool);
    return problem ? problem : result;
}

static const char *read_dump(const GString *dump, size_t length)
{
    g_autofree char *exact = g_memdup2(dump->str, length);
    return read_as_text((struct span){exact, length}, false);
}

TEST(a_file_name_of_one_byte_ff_repeats_the_last)
{
    g_autoptr(GString) dump = new_dump(0);
    put_lines(dump, FIRST, "\xFF");
    put_load(dump, FIRST, "f");
    assert_string_equal(read_dump(dump, dump->len), "1000+100 f [0 a.js:7] [10 a.js:8]; 0 skipped");
}

TEST(lines_go_only_to_the_next_load_at_their_address)
{
    g_autoptr(GString) dump = new_dump(0);
    put_lines(dump, FIRST, "b.js");
    put_load(dump, SECOND, "g");
    put_load(dump, FIRST, "f");
    put_load(dump, FIRST, "h");
    assert_string_equal(read_dump(dump, dump->len),
                        "2000+100 g; 1000+100 f [0 a.js:7] [10 b.js:8]; 1000+100 h; 0 skipped");
}

TEST(corrupt_lines_cost_only_the_lines)
{
    g_autoptr(GString) dump = new_dump(0);
    put_lines(dump, FIRST, "\x90\x01\x7F");
    put_load(dump, FIRST, "f");
    assert_string_equal(read_dump(dump, dump->len), "1000+100 f; 1 skipped");
}

TEST(garbled_file_names_are_taken_from_the_method)
{
    g_autoptr(GString) dump = new_dump(0);
    PUT(dump, uint32_t, 2, 64 + 2 * sizeof "/a b.js", 4000, 0);
    PUT(dump, uint64_t, FIRST, 2, FIRST, 7, 0x1C00370200, FIRST + 0x10, 8, 0x1C00370200);
    put_load(dump, FIRST, "JS:*get x /a b.js:6:15");
    assert_string_equal(read_dump(dump, dump->len),
                        "1000+100 JS:*get x /a b.js:6:15 [0 /a b.js:7] [10 /a b.js:8]; 0 skipped");
}

TEST(reading_goes_on_after_a_size_that_cannot_be_right)
{
    static const uint32_t sizes[] = {0, 15, UINT32_MAX};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autoptr(GString) dump = new_dump(0);
        size_t size_at = dump->len + 4;
        put_load(dump, FIRST, "f");
        put_load(dump, SECOND, "g");
        memcpy(dump->str + size_at, &sizes[i], sizeof *sizes);
        assert_string_equal(read_dump(dump, dump->len), "2000+100 g; 1 skipped");
    }
}

TEST(a_dump_that_is_cut_anywhere_keeps_its_whole_records)
{
    g_autoptr(GString) dump = new_dump(0);
    put_load(dump, FIRST, "f");
    size_t whole = dump->len;
    put_load(dump, SECOND, "g");
    for (size_t length = whole + 1; length < dump->len; length++)
        assert_string_equal(read_dump(dump, length), "1000+100 f; 1 skipped");
    for (size_t length = 1; length < 40; length++)
        assert_string_equal(read_dump(dump, length), "has no jitdump header");
}

TEST(records_of_other_kinds_are_no_damage)
{
    g_autoptr(GString) dump = new_dump(0);
    PUT(dump, uint32_t, 4, 24, 0, 0, 0, 0, 3, 16, 0, 0);
    put_load(dump, FIRST, "f");
    assert_string_equal(read_dump(dump, dump->len), "1000+100 f; 0 skipped");
}

TEST(a_dump_on_another_clock_is_refused)
{
    g_autoptr(GString) dump = new_dump(1);
    assert_contains(read_dump(dump, dump->len), "JITDUMP_USE_ARCH_TIMESTAMP");
}

TEST(a_map_is_read_however_its_runtime_spells_it)
{
    static const char *const maps[] = {"1a00 2f int f(a, b)\n", "0x00001a00 0x02f int f(a, b)\n",
                                       "\xEF\xBB\xBF"
                                       "1A00\t2F  int f(a, b) \r\n\r\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        assert_string_equal(read_as_text(span_of(maps[i]), true), "1a00+2f int f(a, b); 0 skipped");
}

TEST(bad_lines_of_a_map_are_counted)
{
    const char map[] =
        "10\n10 20\nx 1 f\n1 -1 f\nffffffffffffffff 2 f\n1 1 a\0b\n30 4 good\n40 4 cu";
    assert_string_equal(read_as_text((struct span){map, sizeof map - 1}, true),
                        "30+4 good; 7 skipped");
}

RUN_TESTS(cmocka_unit_test(a_file_name_of_one_byte_ff_repeats_the_last),
          cmocka_unit_test(lines_go_only_to_the_next_load_at_their_address),
          cmocka_unit_test(corrupt_lines_cost_only_the_lines),
          cmocka_unit_test(garbled_file_names_are_taken_from_the_method),
          cmocka_unit_test(reading_goes_on_after_a_size_that_cannot_be_right),
          cmocka_unit_test(a_dump_that_is_cut_anywhere_keeps_its_whole_records),
          cmocka_unit_test(records_of_other_kinds_are_no_damage),
          cmocka_unit_test(a_dump_on_another_clock_is_refused),
          cmocka_unit_test(a_map_is_read_however_its_runtime_spells_it),
          cmocka_unit_test(bad_lines_of_a_map_are_counted))
