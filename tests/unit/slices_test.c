#include "unit.h"

#include "records/numbers.h"
#include "table/table.h"

#include <inttypes.h>

#define START(split)                                                                         \
    "{'type':'start','id':'1','program':0,'version':1,'pid':1,'exe':'a','host':'h','split':" \
    "'" split "','interval_ms':1,'epoch_us':5,'date_us':5,'time_us':0,"                      \
    "'events':[{'event':'cycles'},{'event':'cs'}]}\n"
#define READING(reason, time, part, counts)                                                  \
    "{'type':'reading','id':'1','program':0,'reason':'" reason "','time_us':" #time "," part \
    "'counts':[" counts "]}\n"
#define COUNT(event, value, enabled, running) \
    "{'event':'" event "','value':" #value ",'enabled_ns':" #enabled ",'running_ns':" #running "}"
#define CYCLES(value, enabled, running) COUNT("cycles", value, enabled, running)
#define AND_SWITCHES(enabled, running) "," COUNT("cs", 1, enabled, running)

typedef struct grouping Grouping;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grouping, grouping_clear)

/* The cycles of each row, and last of the total: "~" is scaled, and ">" lacks a part. */
static char *cycles_by(const struct dataset *dataset, const char *keys)
{
    g_auto(Grouping) grouping;
    assert_true(grouping_parse(&grouping, keys, NULL));
    g_autoptr(Table) table = table_build(dataset, &grouping, NULL);
    assert_non_null(table);
    GString *words = g_string_new(NULL);
    for (guint i = 0; i <= table->rows->len; i++) {
        const struct row *row = i < table->rows->len ? table->rows->pdata[i] : &table->total;
        const struct cell *cell = &row->sums.cells[table_find_event(table, "cycles")];
        g_string_append(words, i == table->rows->len ? "= " : "");
        if (status_has_value(cell->status))
            g_string_append_printf(words, "%s%s%" PRIu64 " ", cell->missing ? ">" : "",
                                   cell->status == STATUS_SCALED ? "~" : "", cell->value);
        else
            g_string_append_printf(words, "(%s) ", record_status_names[cell->status]);
    }
    return g_strchomp(g_string_free(words, FALSE));
}

static void expect(const char *lines, const char *keys, const char *expected)
{
    g_autoptr(Dataset) dataset = dataset_of(lines, 0);
    g_autofree char *found = cycles_by(dataset, keys);
    assert_string_equal(found, expected);
}

// clang-format off
TEST(time_on_other_cpus_is_not_multiplexing)
{
    expect(START("cpu")
           READING("exit", 9, "'cpu':0,", CYCLES(100, 40, 10))
           READING("exit", 9, "'cpu':3,", CYCLES(300, 40, 30))
           READING("exit", 9, "", CYCLES(400, 40, 40)),
           "cpu", "100 300 = 400");
}

TEST(real_multiplexing_is_scaled_on_each_cpu)
{
    expect(START("cpu")
           READING("exit", 9, "'cpu':0,", CYCLES(100, 80, 10))
           READING("exit", 9, "'cpu':3,", CYCLES(300, 80, 30))
           READING("exit", 9, "", CYCLES(400, 80, 40)),
           "cpu", "~200 ~600 = ~800");
}

TEST(a_software_event_tells_how_long_each_cpu_ran)
{
    expect(START("cpu")
           READING("exit", 9, "'cpu':0,", CYCLES(100, 80, 10) AND_SWITCHES(80, 40))
           READING("exit", 9, "'cpu':1,", CYCLES(300, 80, 30) AND_SWITCHES(80, 40))
           READING("exit", 9, "", CYCLES(400, 80, 40) AND_SWITCHES(80, 80)),
           "cpu", "~400 ~400 = ~800");
}

TEST(a_cpu_on_which_an_event_had_no_turn_is_no_zero)
{
    expect(START("cpu")
           READING("exit", 9, "'cpu':0,", CYCLES(0, 80, 0) AND_SWITCHES(80, 40))
           READING("exit", 9, "'cpu':1,", CYCLES(300, 80, 40) AND_SWITCHES(80, 40))
           READING("exit", 9, "", CYCLES(300, 80, 40) AND_SWITCHES(80, 80)),
           "cpu", "(not counted) ~600 = ~600");
    expect(START("cpu")
           READING("exit", 9, "'cpu':0,", CYCLES(0, 80, 0) AND_SWITCHES(80, 80))
           READING("exit", 9, "", CYCLES(0, 80, 0) AND_SWITCHES(80, 80)),
           "cpu", "(not counted) = (not counted)");
}

TEST(a_missing_line_goes_to_an_unknown_cpu)
{
    expect(START("cpu")
           READING("exit", 9, "'cpu':0,", CYCLES(100, 40, 10))
           READING("exit", 9, "", CYCLES(400, 40, 40)),
           "cpu", "100 300 = 400");
}

TEST(each_interval_is_scaled_by_its_own_running_time)
{
    expect(START("")
           READING("interval", 1000, "", CYCLES(100, 10, 10))
           READING("exit", 1999, "", CYCLES(150, 20, 15)),
           "interval", "~100 ~100 = ~200");
}

TEST(an_idle_interval_is_zero_and_one_without_a_turn_is_not)
{
    const char *lines = START("")
        READING("interval", 1000, "", CYCLES(0, 10, 0))
        READING("interval", 2000, "", CYCLES(0, 10, 0))
        READING("exit", 2500, "", CYCLES(100, 20, 10));
    expect(lines, "interval", "(not counted) 0 ~200 = ~200");
    expect(lines, "total", "~200 = ~200");
}

TEST(a_killed_program_keeps_its_last_reading)
{
    const char *lines = START("thread")
        READING("interval", 1000, "'tid':1,'thread':'a',", CYCLES(70, 10, 10))
        READING("interval", 1000, "", CYCLES(70, 10, 10))
        READING("thread exit", 1500, "'tid':2,'thread':'b',", CYCLES(5, 1, 1));
    expect(lines, "interval", "70 (lost) = >70");
    expect(lines, "thread", "70 (lost) = >70");
}

TEST(what_threads_leave_is_a_row_of_its_own)
{
    expect(START("thread")
           READING("exit", 9, "'tid':1,'thread':'a',", CYCLES(100, 10, 10))
           READING("exit", 9, "", CYCLES(130, 20, 20)),
           "thread", "100 30 = 130");
    expect(START("thread")
           READING("exit", 9, "'tid':1,'thread':'a',", CYCLES(100, 10, 10))
           READING("exit", 9, "", CYCLES(100, 10, 10)),
           "thread", "100 = 100");
}

TEST(threads_estimates_never_exceed_the_total)
{
    expect(START("thread")
           READING("exit", 9, "'tid':1,'thread':'a',", CYCLES(100, 30, 10))
           READING("exit", 9, "'tid':2,'thread':'b',", CYCLES(100, 20, 10))
           READING("exit", 9, "", CYCLES(200, 50, 25)),
           "thread", "~240 ~160 = ~400");
}

TEST(a_thread_has_its_last_name_and_a_reused_id_starts_from_zero)
{
    expect(START("thread")
           READING("interval", 1000, "'tid':2,'thread':'old',", CYCLES(10, 1, 1))
           READING("interval", 1000, "", CYCLES(10, 1, 1))
           READING("thread exit", 1100, "'tid':2,'thread':'new',", CYCLES(30, 2, 2))
           READING("exit", 1200, "'tid':2,'thread':'new',", CYCLES(5, 1, 1))
           READING("exit", 1200, "", CYCLES(35, 3, 3)),
           "thread", "35 = 35");
}

TEST(the_largest_counts_stay_exact)
{
    expect(START("cpu")
           READING("exit", 9, "'cpu':0,", CYCLES(4611686018427387905, 2, 1))
           READING("exit", 9, "'cpu':1,", CYCLES(3, 2, 1))
           READING("exit", 9, "", CYCLES(4611686018427387908, 2, 2)),
           "cpu", "4611686018427387905 3 = 4611686018427387908");
}
// clang-format on

static void add_reading(GString *lines, const char *reason, int time_us, const char *part,
                        struct count count)
{
    g_string_append_printf(lines,
                           "{'type':'reading','id':'1','program':0,'reason':'%s','time_us':%d,%s"
                           "'counts':[{'event':'cycles','value':%" PRIu64 ",'enabled_ns':%" PRIu64
                           ",'running_ns':%" PRIu64 "}]}\n",
                           reason, time_us, part, count.value, count.enabled_ns, count.running_ns);
}

static void advance(struct count *count, GRand *random, uint64_t busy_ns, bool multiplexed)
{
    uint64_t running_ns =
        multiplexed ? busy_ns * (uint64_t)g_rand_int_range(random, 0, 4) / 3 : busy_ns;
    count->enabled_ns += busy_ns;
    count->running_ns += running_ns;
    count->value += running_ns * (uint64_t)g_rand_int_range(random, 1, 1000);
}

/* A thread's counters take other turns than the process's; the CPUs' are the process's. */
static char *random_program(GRand *random, bool by_thread)
{
    GString *lines = g_string_new(by_thread ? START("thread") : START("cpu"));
    struct count parts[4] = {0}, whole = {0};
    bool multiplexed = g_rand_boolean(random);
    for (int tick = 1, last = g_rand_int_range(random, 1, 7); tick <= last; tick++) {
        const char *reason = tick == last ? "exit" : "interval";
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
            uint64_t busy_ns = g_rand_boolean(random) ? g_rand_int(random) % 100000 : 0;
            struct count before = parts[i];
            advance(&parts[i], random, busy_ns, multiplexed);
            if (by_thread)
                advance(&whole, random, busy_ns, multiplexed);
            else
                whole = (struct count){NULL, whole.value + parts[i].value - before.value,
                                       whole.enabled_ns + busy_ns,
                                       whole.running_ns + parts[i].running_ns - before.running_ns};
            g_autofree char *part = g_strdup_printf("'%s':%zu,", by_thread ? "tid" : "cpu", i + 1);
            add_reading(lines, reason, tick * 1000, part, parts[i]);
        }
        add_reading(lines, reason, tick * 1000, "", whole);
    }
    return g_string_free(lines, FALSE);
}

static char *total_by(const struct dataset *dataset, const char *keys)
{
    g_autofree char *words = cycles_by(dataset, keys);
    const char *total = strchr(words, '=') + 2;
    return g_strdup(total + (total[0] == '~'));
}

TEST(every_split_adds_up_to_the_unsplit_total)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int turn = 0; turn < 400; turn++) {
        bool by_thread = turn % 2;
        g_autofree char *lines = random_program(random, by_thread);
        g_autoptr(Dataset) dataset = dataset_of(lines, 0);
        g_autofree char *unsplit = total_by(dataset, "total");
        g_autofree char *split = total_by(dataset, by_thread ? "interval,thread" : "cpu,interval");
        assert_string_equal(split, unsplit);
        struct count last = reading_count(((struct program *)dataset->programs->pdata[0])->end, 0);
        if (last.running_ns == 0)
            continue;
        double scaled = (double)last.value * (double)last.enabled_ns / (double)last.running_ns;
        assert_in_range(g_ascii_strtoull(unsplit, NULL, 10), (uint64_t)scaled,
                        (uint64_t)scaled + 1);
    }
}

RUN_TESTS(cmocka_unit_test(time_on_other_cpus_is_not_multiplexing),
          cmocka_unit_test(real_multiplexing_is_scaled_on_each_cpu),
          cmocka_unit_test(a_software_event_tells_how_long_each_cpu_ran),
          cmocka_unit_test(a_cpu_on_which_an_event_had_no_turn_is_no_zero),
          cmocka_unit_test(a_missing_line_goes_to_an_unknown_cpu),
          cmocka_unit_test(each_interval_is_scaled_by_its_own_running_time),
          cmocka_unit_test(an_idle_interval_is_zero_and_one_without_a_turn_is_not),
          cmocka_unit_test(a_killed_program_keeps_its_last_reading),
          cmocka_unit_test(what_threads_leave_is_a_row_of_its_own),
          cmocka_unit_test(threads_estimates_never_exceed_the_total),
          cmocka_unit_test(a_thread_has_its_last_name_and_a_reused_id_starts_from_zero),
          cmocka_unit_test(the_largest_counts_stay_exact),
          cmocka_unit_test(every_split_adds_up_to_the_unsplit_total))
