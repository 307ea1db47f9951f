#include "simulate/callgrind_file.h"
#include "unit.h"

#include <inttypes.h>

#define HEAD "desc: Trigger: why\npositions: line\nevents: Ir Unknown Bc\n"
#define PLACE "ob=(1) a.so\nfl=(1) a.c\nfn=(1) f'main\n"

static bool note_trigger(const char *trigger, bool is_first, void *seen)
{
    g_string_append_printf(seen, "%s%s", trigger, is_first ? " first" : "");
    return true;
}

static void note_cost(const struct line_cost *cost, void *seen)
{
    g_string_append_printf(seen, "; %s %s %s:%" PRIu64 " %" PRIu64 " %" PRIu64, cost->object,
                           cost->context, cost->file, cost->line, cost->costs[COST_INSTRUCTIONS],
                           cost->costs[COST_CONDITIONAL_BRANCHES]);
}

static void note_call(const struct call_cost *call, void *seen)
{
    g_string_append_printf(seen, "; %s %s > %s %s %" PRIu64, call->object, call->context,
                           call->callee_object, call->callee_context,
                           call->costs[COST_INSTRUCTIONS]);
}

/* What the visitor saw, or else the error. */
static void assert_read_as(const char *text, bool is_whole, const char *expected)
{
    FILE *file = fmemopen((void *)text, strlen(text), "r");
    assert_int_equal(callgrind_file_is_whole(file), is_whole);
    rewind(file);
    struct pool *pool = pool_new(NULL);
    g_autoptr(GString) seen = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    callgrind_file_read(file, pool,
                        &(struct dump_visitor){note_trigger, note_cost, note_call, seen}, &error);
    assert_contains(error ? error->message : seen->str, expected);
    pool_free(pool);
    fclose(file);
}

TEST(names_are_expanded_and_calls_are_kept_apart)
{
    assert_read_as(
        "desc: Timerange: Basic block 0 - 7\n" HEAD PLACE "10 5 9 1\n"
        "fi=(3) inline.h\ncob=(2) b.so\ncfi=(2) b.c\ncfn=(2) g'f\ncalls=0 90\n7 1000\n"
        "cfn=(3) h\ncalls=1 4\n7 20\n11 1\nfi=(3)\n3 2\nob=(2)\nfl=(2)\nfn=(2)\n3 3\ntotals: 11 9 "
        "1\n",
        true,
        "why first; a.so f'main a.c:10 5 1; a.so f'main > b.so g'f 1000; a.so f'main > a.so h 20; "
        "a.so f'main a.c:11 1 0; a.so f'main inline.h:3 2 0; b.so g'f b.c:3 3 0");
}

TEST(a_dump_that_is_cut_or_damaged_is_refused)
{
    assert_read_as(HEAD PLACE "1 5\n", false, "is cut short");
    assert_read_as(HEAD PLACE "1 5\ntotals: 5", false, "line 8");
    assert_read_as(HEAD PLACE "1 5\ntotals: 6\n", true, "does not add up");
    assert_read_as(HEAD PLACE "fn=(9)\ntotals: 0\n", true, "line 7");
    assert_read_as(HEAD PLACE "1 5 5 5 5\ntotals: 5\n", true, "line 7");
    assert_read_as(HEAD PLACE "1 9223372036854775807\n1 1\ntotals: 0\n", true, "line 8");
    assert_read_as(HEAD PLACE "calls=1 4\n1 5\ntotals: 0\n", true, "line 8");
    assert_read_as(HEAD "1 5\ntotals: 5\n", true, "line 4");
}

RUN_TESTS(cmocka_unit_test(names_are_expanded_and_calls_are_kept_apart),
          cmocka_unit_test(a_dump_that_is_cut_or_damaged_is_refused))
