/* What only large inputs reach: pieces on several threads, huge pages, and the move to id order. */
#include "unit.h"

#include "records/numbers.h"

#include <inttypes.h>

enum { PROCESSES = 12000 };

static uint64_t id_of(int pid)
{
    return (uint64_t)pid * 0x9E3779B97F4A7C15;
}

/* Every third process has an exec, and every fifth one more event. */
static void add_process(GString *lines, int pid)
{
    int programs = pid % 3 == 0 ? 2 : 1;
    for (int program = 0; program < programs; program++) {
        g_autofree char *who =
            g_strdup_printf("'id':'%" PRIx64 "','program':%d", id_of(pid), program);
        g_string_append_printf(lines, "{'type':'start',%s,'pid':%d,'exe':'e%d','args':['%*d']}\n",
                               who, pid, pid, 600, pid);
        g_string_append_printf(
            lines,
            "{'type':'reading',%s,'reason':'%s','usage':{'user_us':%d},'counts':[%s"
            "{'event':'a','value':%d}]}\n",
            who, program + 1 < programs ? "exec" : "exit", pid,
            pid % 5 == 0 ? "{'event':'b','value':1}," : "", 2 * pid + program);
    }
}

TEST(every_program_keeps_its_own_reading)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (int pid = 1; pid <= PROCESSES; pid++)
        add_process(lines, pid);
    g_autoptr(Dataset) dataset = dataset_of(lines->str, NEEDS_ARGUMENTS);
    assert_int_equal(dataset->processes->len, PROCESSES);
    assert_int_equal(dataset->programs->len, PROCESSES + PROCESSES / 3);
    assert_int_equal(dataset_count_incomplete(dataset), 0);
    for (guint i = 0; i < dataset->programs->len; i++) {
        const struct program *program = dataset->programs->pdata[i];
        const struct reading *end = program->end;
        assert_int_equal(program->id, id_of(program->pid));
        assert_int_equal(g_ascii_strtoll(program->exe + 1, NULL, 10), program->pid);
        assert_int_equal(g_ascii_strtoll(program->arguments[0], NULL, 10), program->pid);
        size_t counts = g_strv_length((char **)end->events);
        assert_int_equal(counts, program->pid % 5 == 0 ? 2 : 1);
        assert_int_equal(reading_count(end, counts - 1).value,
                         2 * program->pid + (int)program->number);
        assert_int_equal(usage_unpack(end->usage).fields[USAGE_USER_US], program->pid);
    }
}

TEST(a_bad_line_in_a_late_piece_is_named_by_its_number)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (int pid = 1; pid <= 3000; pid++)
        add_process(lines, pid);
    g_string_append(lines, "{'type':'reading','id");
    g_autoptr(Dataset) dataset = dataset_of(lines->str, 0);
    g_autoptr(json_t) damage = dataset_lines(dataset, LINE_DAMAGE, 0);
    assert_int_equal(json_array_size(damage), 1);
    g_autofree char *description = damage_describe(json_array_get(damage, 0));
    assert_string_equal(description, "dataset.jsonl: line 8001 is cut short");
}

static bool is_read(const char *members, uint64_t date_us)
{
    g_autofree char *line = g_strdup_printf("{'type':'start','id':'1','exe':'a',%s}", members);
    g_autoptr(Dataset) dataset = dataset_of(line, 0);
    return dataset->programs->len == 1 &&
           ((struct program *)dataset->programs->pdata[0])->date_us == date_us;
}

TEST(a_count_is_a_whole_number_that_json_readers_keep)
{
    assert_true(is_read("'date_us':9223372036854775807", INT64_MAX));
    assert_false(is_read("'date_us':9223372036854775808", (uint64_t)INT64_MAX + 1));
    assert_false(is_read("'date_us':18446744073709551621", 5));
    const char *others[] = {"-1", "1.5", "1e3", "'7'"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        g_autofree char *line =
            g_strdup_printf("{'type':'start','id':'1','exe':'a','date_us':%s}", others[i]);
        g_autoptr(Dataset) dataset = dataset_of(line, 0);
        assert_int_equal(dataset->programs->len, 0);
    }
}

TEST(a_key_that_only_looks_like_ours_is_skipped)
{
    assert_true(is_read("'date_us':7,'dxte_ux':8,'date_us\\u0000':9,'date_u':10,'':11", 7));
}

RUN_TESTS(cmocka_unit_test(every_program_keeps_its_own_reading),
          cmocka_unit_test(a_bad_line_in_a_late_piece_is_named_by_its_number),
          cmocka_unit_test(a_count_is_a_whole_number_that_json_readers_keep),
          cmocka_unit_test(a_key_that_only_looks_like_ours_is_skipped))
