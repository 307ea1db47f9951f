/* What the call stacks of a table lack. */
#include "core/record/simulation.h"
#include "core/ring/sample_source.h"
#include "table/report.h"
#include "table/sample_reader.h"

static double percent_of(uint64_t part, uint64_t whole)
{
    return 100.0 * (double)part / (double)whole;
}

/* Never "0%" for some. */
static char *share_words(const struct stack_tally *tally)
{
    double percent = percent_of(tally->cut, tally->samples);
    return percent < 0.1 ? g_strdup("under 0.1%") : g_strdup_printf("%.1f%%", percent);
}

static bool has_java(const struct dataset *dataset)
{
    for (guint i = 0; i < dataset->programs->len; i++)
        if (g_strcmp0(((const struct program *)dataset->programs->pdata[i])->exe, "java") == 0)
            return true;
    return false;
}

static void note_unwound(struct report *report, const struct sample_reader *reader)
{
    const struct stack_tally *tally = &reader->stacks[UNWOUND_STACKS];
    if (!tally->cut)
        return;
    g_autofree char *share = share_words(tally);
    report_add_note(report, "cut stacks", false,
                    "%s of the stacks are cut, and begin with " CUT_FRAME
                    ": they are deeper than %g KiB, are in "
                    "code that cannot be unwound or runs on another stack, or were taken as a "
                    "program began or ended%s%s",
                    share, (double)reader->least_stack_bytes / 1024,
                    reader->least_stack_bytes < MOST_STACK_BYTES
                        ? "; with more locked memory (`ulimit -l`), up to 32 KiB are read"
                        : "",
                    has_java(report->table->dataset) ? "; Java needs -XX:+PreserveFramePointer"
                                                     : "");
}

static void note_frame_pointers(struct report *report, const struct stack_tally *tally)
{
    enum { BROKEN_PERCENT = 20 };
    if (!tally->samples)
        return;
    g_autofree char *share = share_words(tally);
    if (percent_of(tally->cut, tally->samples) >= BROKEN_PERCENT)
        report_add_note(report, "cut stacks", false,
                        "the stacks from frame pointers look broken: %s do not reach the start of "
                        "their thread, "
                        "and begin with " CUT_FRAME
                        "; build with -fno-omit-frame-pointer, or record with "
                        "`pretally run --stacks`, which needs none",
                        share);
    else if (tally->cut)
        report_add_note(report, "cut stacks", false,
                        "%s of the stacks from frame pointers are cut, and begin with " CUT_FRAME,
                        share);
}

static void note_simulated(struct report *report, const struct stack_tally *tally)
{
    if (!tally->cut)
        return;
    g_autofree char *share = share_words(tally);
    report_add_note(
        report, "cut stacks", false,
        "%s of the simulated work has %d callers or more; its stacks begin with " CUT_FRAME
        ", and the outer functions' totals lack it",
        share, MOST_SIMULATED_CALLERS);
}

static void inspect_stacks(struct report *report)
{
    const struct table *table = report->table;
    const struct sample_reader *reader = table->samples;
    if (!table->has_totals && !grouping_has(table->grouping, "stack"))
        return;
    note_unwound(report, reader);
    note_frame_pointers(report, &reader->stacks[FRAME_POINTER_STACKS]);
    note_simulated(report, &reader->stacks[SIMULATED_STACKS]);
    uint64_t without = reader->stacks[NO_STACKS].samples;
    if (without)
        report_add_note(report, "no stacks", true,
                        "%.1f%% of %s %s of programs that were recorded without stacks, "
                        "and have no callers",
                        percent_of(without, reader->samples), table_sampled_words(table),
                        table->is_simulated ? "is" : "are");
}

static const struct inspection stack_inspection = {inspect_stacks};
REGISTER(inspection, stack_inspection);
