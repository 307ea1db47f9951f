/* Repeats that did not do the work of the others. */
#include "records/runs.h"
#include "table/repeats.h"
#include "table/report.h"

/* How a shell passes on that a signal ended its child. */
enum { SHELLS_SIGNAL_BASE = 128, LAST_SIGNAL = 64 };

static void note_cut_short(struct report *report, const struct run *run)
{
    g_autofree char *cause = run->timed_out ? g_strdup("its time limit")
                             : run->signal  ? g_strdup_printf("signal %d", run->signal)
                                            : g_strdup("an interruption");
    const struct table *table = report->table;
    report_add_note(
        report, "cut short", true, "repeat %u was cut short by %s, and %s", run->repeat, cause,
        repeats_leave_out(table, run->repeat) ? "is left out"
                                              : "its figures are of a part of the work");
}

static bool any_repeat_passed(const struct dataset *dataset, uint64_t id)
{
    const struct run *run;
    for (uint32_t repeat = 1; (run = dataset_find_run(dataset, id, repeat)); repeat++)
        if (!run_failed(run))
            return true;
    return false;
}

static void note_odd_status(struct report *report, const struct run *run)
{
    bool is_signal =
        run->status > SHELLS_SIGNAL_BASE && run->status <= SHELLS_SIGNAL_BASE + LAST_SIGNAL;
    report_add_note(report, is_signal ? "cut short" : "repeats", is_signal,
                    "repeat %u ended with status %d%s while others passed, so it may have done "
                    "less work; --by repeat tells them apart, as does stat -v",
                    run->repeat, run->status, is_signal ? ", as after a signal," : "");
}

static void inspect(struct report *report)
{
    enum { MOST_NOTES = 5 };
    const struct dataset *dataset = report->table->dataset;
    guint limit = report->notes->len + MOST_NOTES;
    for (guint i = 0; i < dataset->runs->len; i++) {
        const struct run *run = run_at(dataset, i);
        if (run->repeat && run_was_cut_short(run))
            note_cut_short(report, run);
        else if (run->status && report->notes->len < limit && any_repeat_passed(dataset, run->id))
            note_odd_status(report, run);
    }
}

static const struct inspection odd_repeats = {inspect};
REGISTER(inspection, odd_repeats);
