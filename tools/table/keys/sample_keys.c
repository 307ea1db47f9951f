/* The keys `symbol` and `line`, whose slices are samples, and the notes of their reports. */
#include "support/messages.h"
#include "symbols/resolver.h"
#include "table/keys/intervals.h"
#include "table/report.h"

#include <inttypes.h>

/* The samples of one place, thread and CPU between two readings. */
struct tally {
    const struct code_place *place;
    int tid, cpu;
    uint64_t samples, weight;
};

/* It lasts as long as the dataset, since the notes are asked for after the table is built. */
struct findings {
    struct resolver *resolver; /* from the first program to the last */
    struct sample_losses losses;
    const char *const *notes, *const *unavailable;
    /* Of the programs that were sampled on a clock. */
    uint64_t cpu_time_us, sampled_ns;
    /* All the samples; those in generated code without a name; those in binaries that lack one. */
    uint64_t samples, unannounced, without_symbol, without_line;
};

struct slicing {
    const struct sample *next, *end;
    GHashTable *thread_names;
    struct findings *findings;
    const char *event;
    slice_visitor *visit;
    void *context;
    uint64_t last_end_us; /* RECORD_UNKNOWN until the last slice */
    uint64_t weight;      /* of the current slice */
};

static gboolean require_samples(struct key_use *use, GError **error)
{
    use->state = pool_take(use->dataset->pool, sizeof(struct findings));
    struct sampling best = sampling_at_best(use->dataset);
    if (best.why)
        return refuse(error,
                      "--by %s needs samples, and none could be taken on %s: %s\n" SAMPLING_REMEDY,
                      use->key->name, best.event, best.why);
    if (best.event)
        return TRUE;
    return refuse(error,
                  "--by %s needs samples, and these records have none\n"
                  "record with sample = on under [counters], PRETALLY_SAMPLE=on, or run --sample",
                  use->key->name);
}

static guint hash_tally(gconstpointer key)
{
    const struct tally *tally = key;
    return g_direct_hash(tally->place) + (guint)tally->tid * 31 + (guint)tally->cpu * 1000003;
}

static gboolean tallies_equal(gconstpointer a, gconstpointer b)
{
    const struct tally *left = a, *right = b;
    return left->place == right->place && left->tid == right->tid && left->cpu == right->cpu;
}

static void add_coverage(const struct slicing *slicing, const struct usage *usage, uint64_t weight)
{
    struct span modifiers = span_of(slicing->event);
    struct span name = span_take(&modifiers, ':');
    bool user_only = span_is(modifiers, "u");
    if (!(span_is(name, "cpu-clock") || span_is(name, "task-clock")) ||
        (modifiers.length > 0 && !user_only) || !usage ||
        usage->fields[USAGE_USER_US] == RECORD_UNKNOWN ||
        usage->fields[USAGE_SYSTEM_US] == RECORD_UNKNOWN)
        return;
    slicing->findings->sampled_ns += weight;
    slicing->findings->cpu_time_us +=
        usage->fields[USAGE_USER_US] + (user_only ? 0 : usage->fields[USAGE_SYSTEM_US]);
}

static void count_unknowns(struct findings *findings, const struct tally *tally)
{
    const struct code_place *place = tally->place;
    bool is_in_binary = place->module && place->module[0] != '[';
    findings->samples += tally->samples;
    findings->unannounced += g_strcmp0(place->module, ANONYMOUS_MODULE) == 0 ? tally->samples : 0;
    findings->without_symbol += is_in_binary && !place->symbol ? tally->samples : 0;
    findings->without_line += is_in_binary && !place->file ? tally->samples : 0;
}

/* Samples after the last reading, as of a program that was killed, go to the last slice. */
static void take_samples_of(const struct slice *whole, void *context)
{
    struct slicing *slicing = context;
    bool is_last = whole->end_us == slicing->last_end_us;
    g_autoptr(GHashTable) known = g_hash_table_new(hash_tally, tallies_equal);
    g_autoptr(GPtrArray) tallies = g_ptr_array_new_with_free_func(g_free);
    for (; slicing->next < slicing->end && (is_last || slicing->next->time_us <= whole->end_us);
         slicing->next++) {
        const struct sample *sample = slicing->next;
        struct tally wanted = {sample->place, sample->tid, .cpu = sample->cpu};
        struct tally *tally = g_hash_table_lookup(known, &wanted);
        if (!tally) {
            tally = g_memdup2(&wanted, sizeof wanted);
            g_hash_table_add(known, tally);
            g_ptr_array_add(tallies, tally);
        }
        tally->samples++;
        tally->weight += sample->weight;
        slicing->weight += sample->weight;
    }
    struct slice slice = *whole;
    slice.usage = NULL;
    for (guint i = 0; i < tallies->len; i++) {
        const struct tally *tally = tallies->pdata[i];
        const char *name = g_hash_table_lookup(slicing->thread_names, GINT_TO_POINTER(tally->tid));
        slice.thread = name ? name : whole->program->exe;
        slice.place = tally->place;
        slice.tid = tally->tid;
        slice.cpu = tally->cpu;
        slice.samples = tally->samples;
        slice.weight = tally->weight;
        count_unknowns(slicing->findings, tally);
        slicing->visit(&slice, slicing->context);
    }
}

/* A sample has its own time, so it finds its interval even if the reading came late. */
static void take_slice(const struct slice *slice, void *context)
{
    struct slicing *slicing = context;
    bool is_last = !slice->reading || slice->reading == slice->program->end;
    slicing->last_end_us = is_last ? slice->end_us : RECORD_UNKNOWN;
    slicing->weight = 0;
    slice_each_interval(slice, take_samples_of, slicing);
    add_coverage(slicing, slice->usage, slicing->weight);
}

static void finish(struct findings *findings, struct pool *pool)
{
    findings->losses = findings->resolver->losses;
    findings->notes = texts_in_brief(findings->resolver->notes, pool);
    findings->unavailable = texts_in_brief(findings->resolver->unavailable, pool);
    g_clear_pointer(&findings->resolver, resolver_free);
}

static void each_sample_slice(const struct key_use *use, const struct program *program,
                              slice_visitor *visit, void *context)
{
    const GPtrArray *programs = use->dataset->programs;
    struct findings *findings = use->state;
    if (!findings->resolver)
        findings->resolver = resolver_new(use->dataset);
    g_autoptr(GArray) samples = resolver_samples(findings->resolver, program, NULL);
    struct sampling sampling = sampling_of(use->dataset, program);
    if (samples->len > 0 || (sampling.event && !sampling.why)) {
        g_autoptr(GHashTable) thread_names = thread_names_of(use->dataset, program);
        const struct sample *first = (const struct sample *)samples->data;
        struct slicing slicing = {first,
                                  first ? first + samples->len : NULL,
                                  thread_names,
                                  findings,
                                  sampling.event,
                                  visit,
                                  .context = context};
        slices_each(program, SPLIT_NONE, take_slice, &slicing);
    }
    if (program == programs->pdata[programs->len - 1])
        finish(findings, use->dataset->pool);
}

static void set_values(const struct key_use *use, const struct code_place *place, const char *name,
                       struct key_value *values)
{
    g_autofree char *in_kernel =
        place->in_kernel ? g_strconcat("[kernel]", name ? " from " : NULL, name, NULL) : NULL;
    values[0] = value_of_text(pool_intern_string(use->dataset->pool, in_kernel ? in_kernel : name));
    values[1] = value_of_text(place->module);
    values[2] = value_of_text(place->event);
}

static void find_symbol(const struct key_use *use, const struct slice *slice,
                        struct key_value *values)
{
    set_values(use, slice->place, slice->place->symbol, values);
}

static void find_line(const struct key_use *use, const struct slice *slice,
                      struct key_value *values)
{
    const struct code_place *place = slice->place;
    g_autofree char *line =
        place->file ? g_strdup_printf("%s:%" PRIu64, place->file, place->line) : NULL;
    set_values(use, place, line, values);
}

#define SAMPLE_KEY(name)                                                             \
    static const struct key name##_key = {#name,                                     \
                                          {{#name, .null_text = "(unknown)"},        \
                                           {"module", FIELD_IF_VARIED, "(unknown)"}, \
                                           {"event", .shown = FIELD_IF_VARIED}},     \
                                          .needs = NEEDS_SAMPLES,                    \
                                          .prepare = require_samples,                \
                                          .find = find_##name,                       \
                                          .each_slice = each_sample_slice};          \
    REGISTER(key, name##_key)

SAMPLE_KEY(symbol);
SAMPLE_KEY(line);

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
static void note_coverage(struct report *report, const struct findings *findings)
{
    enum { LEAST_PERCENT = 80, NEGLIGIBLE_US = 50000 };
    uint64_t sampled_us = findings->sampled_ns / 1000;
    if (findings->losses.lost || findings->cpu_time_us < sampled_us + NEGLIGIBLE_US)
        return;
    double percent = 100.0 * (double)sampled_us / (double)findings->cpu_time_us;
    if (percent < LEAST_PERCENT)
        report_add_note(report, "short threads", false,
                        "the samples stand for %.0f%% of the CPU time: a process or thread that "
                        "ends within one period gets none; raise sample_rate",
                        percent);
}

/* Says what to do about a large "(unknown)", unless a missing file may explain it. */
static void note_unknowns(struct report *report, const struct findings *findings)
{
    enum { LEAST_PERCENT = 20 };
    if (findings->samples == 0 || findings->unavailable[0])
        return;
    uint64_t percent = findings->unannounced * 100 / findings->samples;
    if (percent >= LEAST_PERCENT)
        report_add_note(report, "unknown code", false,
                        "%" PRIu64
                        "%% of the samples are in generated code that nothing announced; "
                        "turn on the runtime's jitdump, perf map or VTune support, as with node "
                        "--perf-prof or lli -jit-kind=mcjit",
                        percent);
    bool by_line = grouping_has(report->table->grouping, line_key.name);
    percent =
        (by_line ? findings->without_line : findings->without_symbol) * 100 / findings->samples;
    if (percent >= LEAST_PERCENT)
        report_add_note(report, "unknown code", false,
                        "%" PRIu64
                        "%% of the samples are in binaries without %s; build with -g and "
                        "do not strip, or install their debug packages and merge the records",
                        percent, by_line ? "lines" : "symbols");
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
    report_add_note(report, "sampled", false, "sampled on %s; %s", list->str,
                    g_tree_nnodes(events) > 1
                        ? "the total and the shares mix these events"
                        : "weight estimates its count, in nanoseconds for a clock");
}

static void inspect_samples(struct report *report)
{
    const struct grouping *grouping = report->table->grouping;
    for (const struct key_use *use = grouping->keys; use < grouping->keys + grouping->count;
         use++) {
        const struct findings *findings = use->state;
        if (use->key->each_slice != each_sample_slice || !findings->notes)
            continue;
        note_losses(report, &findings->losses);
        note_coverage(report, findings);
        note_unknowns(report, findings);
        note_programs(report);
        for (const char *const *text = findings->unavailable; *text; text++)
            report_add_note(report, "no names", true, "no names: %s", *text);
        for (const char *const *text = findings->notes; *text; text++)
            report_add_note(report, "jit", false, "%s", *text);
    }
}

static const struct inspection sample_inspection = {inspect_samples};
REGISTER(inspection, sample_inspection);
