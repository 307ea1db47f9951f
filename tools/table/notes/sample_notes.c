/* What a table of samples lacks, and what it was sampled on. */
#include "symbols/sample_lines.h"
#include "table/notes/unknown_code.h"
#include "table/report.h"
#include "table/sample_reader.h"

#include <inttypes.h>

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void note_losses(struct report *report, const struct sample_losses *losses)
{
    if (losses->lost)
        report_add_note(report, "lost samples", true,
                        "%" PRIu64 " sample%s lost, since the buffers were full (notices of "
                        "mappings and threads count too); lower sample_rate",
                        losses->lost, losses->lost == 1 ? " was" : "s were");
    if (losses->throttled)
        report_add_note(report, "throttled", true,
                        "the kernel paused sampling %" PRIu64
                        " time%s, since it came too fast; lower sample_rate",
                        losses->throttled, plural(losses->throttled));
    if (losses->unreadable)
        report_add_note(report, "damage", true, "%" PRIu64 " line%s of samples cannot be read",
                        losses->unreadable, plural(losses->unreadable));
}

/* Each thread starts a period of its own on each CPU, and the part that is left over is not seen.
 */
static void note_coverage(struct report *report, const struct sample_reader *reader)
{
    enum { LEAST_PERCENT = 80, NEGLIGIBLE_US = 50000 };
    uint64_t sampled_us = reader->sampled_ns / 1000;
    if (reader->profile->losses.lost || reader->cpu_time_us < sampled_us + NEGLIGIBLE_US)
        return;
    double percent = 100.0 * (double)sampled_us / (double)reader->cpu_time_us;
    if (percent < LEAST_PERCENT)
        report_add_note(report, "short threads", false,
                        "the samples stand for %.0f%% of the CPU time: a process or thread that "
                        "ends within one period gets none; raise sample_rate",
                        percent);
}

static void count_in(GTree *counts, const char *text)
{
    g_tree_insert(counts, (gpointer)text,
                  GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_tree_lookup(counts, text)) + 1));
}

static gboolean note_unsampled(gpointer why, gpointer count, gpointer report)
{
    report_add_note(report, "not sampled", true, "%zu program%s not sampled: %s",
                    GPOINTER_TO_SIZE(count), GPOINTER_TO_SIZE(count) == 1 ? " was" : "s were",
                    (const char *)why);
    return FALSE;
}

static gboolean list_event(gpointer event, gpointer count, gpointer list)
{
    (void)count;
    g_string_append_printf(list, "%s%s", ((GString *)list)->len ? ", " : "", (const char *)event);
    return FALSE;
}

static void note_programs(struct report *report)
{
    const struct dataset *dataset = report->table->dataset;
    g_autoptr(GTree) reasons = g_tree_new((GCompareFunc)strcmp);
    g_autoptr(GTree) events = g_tree_new((GCompareFunc)strcmp);
    size_t ended_early = 0;
    for (guint i = 0; i < dataset->programs->len; i++) {
        const struct program *program = dataset->programs->pdata[i];
        struct sampling sampling = sampling_of(dataset, program);
        ended_early += sampling_ended_early(&sampling, program);
        /* The child of a vfork that never execs is recorded only as it ends. */
        bool has_run = !program->end || program->end->time_us > program->time_us;
        if (sampling.event)
            count_in(sampling.why ? reasons : events, sampling.why ? sampling.why : sampling.event);
        else if (program_is_outside(program))
            count_in(reasons, "it cannot be preloaded, and was only counted");
        else if (!program->unrecorded && has_run)
            count_in(reasons, "sampling was off");
    }
    g_tree_foreach(reasons, note_unsampled, report);
    if (ended_early)
        report_add_note(report, "not sampled", true, "%zu program%s sampled only until `run` ended",
                        ended_early, ended_early == 1 ? " was" : "s were");
    g_autoptr(GString) list = g_string_new(NULL);
    g_tree_foreach(events, list_event, list);
    if (g_tree_nnodes(events) == 1 && event_is_simulated(list->str))
        report_add_note(report, "sampled", false, "weight is the exact count of %s", list->str);
    else
        report_add_note(report, "sampled", false, "sampled on %s; %s", list->str,
                        g_tree_nnodes(events) > 1   ? "the total and the shares mix these events"
                        : event_is_clock(list->str) ? "weight estimates the CPU time"
                                                    : "weight estimates its count");
}

static void inspect_samples(struct report *report)
{
    const struct sample_reader *reader = report->table->samples;
    if (!reader)
        return;
    const char *const *unavailable = profile_unavailable(reader->profile);
    note_losses(report, &reader->profile->losses);
    note_coverage(report, reader);
    if (!unavailable[0])
        note_unknown_code(report, reader);
    note_programs(report);
    for (const char *const *text = unavailable; *text; text++)
        report_add_note(report, "no names", true, "no names: %s", *text);
    for (const char *const *text = profile_notes(reader->profile); *text; text++)
        report_add_note(report, "jit", false, "%s", *text);
}

static const struct inspection sample_inspection = {inspect_samples};
REGISTER(inspection, sample_inspection);
