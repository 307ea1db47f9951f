#include "table/sample_reader.h"

#include "support/messages.h"
#include "symbols/sample_lines.h"
#include "table/intervals.h"

struct tally {
    const struct code_place *place;
    const struct frame *stack;
    int tid, cpu;
    uint64_t samples, weight;
};

struct slicing {
    struct sample_reader *reader;
    struct profile_walk *walk;
    GHashTable *thread_names, *thread_tests;
    const struct sampling *sampling;
    sample_visitor *visit;
    void *context;
    uint64_t last_end_us; /* RECORD_UNKNOWN until the last slice */
    uint64_t weight;      /* of the current slice */
};

gboolean samples_require(const struct dataset *dataset, const char *asker, GError **error)
{
    struct sampling best = sampling_at_best(dataset);
    if (best.why)
        return refuse(error,
                      "%s needs samples, and none could be taken on %s: %s\n" SAMPLING_REMEDY,
                      asker, best.event, best.why);
    for (guint i = 0; !best.event && i < dataset->programs->len; i++)
        if (((const struct program *)dataset->programs->pdata[i])->elsewhere)
            return refuse(error,
                          "%s needs samples, and these records have none, but some programs were "
                          "recorded in another folder\n"
                          "if a nested run sampled them, report its folder too; otherwise add "
                          "--sample to that run",
                          asker);
    return best.event ||
           refuse(error,
                  "%s needs samples, and these records have none\n"
                  "record with sample = on under [counters], PRETALLY_SAMPLE=on, or run --sample",
                  asker);
}

struct sample_reader *sample_reader_new(const struct dataset *dataset, bool needs_lines)
{
    struct sample_reader *reader = g_new0(struct sample_reader, 1);
    reader->profile = profile_new(dataset, needs_lines);
    reader->lacking = g_hash_table_new(NULL, NULL);
    return reader;
}

void sample_reader_free(struct sample_reader *reader)
{
    profile_free(reader->profile);
    g_hash_table_unref(reader->lacking);
    g_free(reader);
}

static guint hash_tally(gconstpointer key)
{
    const struct tally *tally = key;
    return g_direct_hash(tally->place) + g_direct_hash(tally->stack) * 7 + (guint)tally->tid * 31 +
           (guint)tally->cpu * 1000003;
}

static gboolean tallies_equal(gconstpointer a, gconstpointer b)
{
    const struct tally *left = a, *right = b;
    return left->place == right->place && left->stack == right->stack && left->tid == right->tid &&
           left->cpu == right->cpu;
}

static void add_coverage(const struct slicing *slicing, const struct usage *usage, uint64_t weight)
{
    struct span modifiers = span_of(slicing->sampling->event);
    struct span name = span_take(&modifiers, ':');
    bool user_only = span_is(modifiers, "u");
    if (!(span_is(name, "cpu-clock") || span_is(name, "task-clock")) ||
        (modifiers.length > 0 && !user_only) || !usage ||
        usage->fields[USAGE_USER_US] == RECORD_UNKNOWN ||
        usage->fields[USAGE_SYSTEM_US] == RECORD_UNKNOWN)
        return;
    slicing->reader->sampled_ns += weight;
    slicing->reader->cpu_time_us +=
        usage->fields[USAGE_USER_US] + (user_only ? 0 : usage->fields[USAGE_SYSTEM_US]);
}

static void count_unknowns(struct sample_reader *reader, const struct tally *tally)
{
    reader->samples += tally->samples;
    if (place_detail(tally->place) == FULL_DETAIL)
        return;
    size_t before = GPOINTER_TO_SIZE(g_hash_table_lookup(reader->lacking, tally->place));
    g_hash_table_insert(reader->lacking, (gpointer)tally->place,
                        GSIZE_TO_POINTER(before + tally->samples));
}

static void count_cuts(const struct slicing *slicing, const struct tally *tally)
{
    struct sample_reader *reader = slicing->reader;
    struct stack_tally *stacks = &reader->stacks[slicing->sampling->stacks];
    uint64_t bytes = slicing->sampling->stack_bytes;
    stacks->samples += tally->samples;
    stacks->cut += tally->stack && stack_is_cut(tally->stack) ? tally->samples : 0;
    if (bytes && (!reader->least_stack_bytes || bytes < reader->least_stack_bytes))
        reader->least_stack_bytes = bytes;
}

/* Samples after the last reading, as of a program that was killed, go to the last slice. */
static void take_samples_of(const struct slice *whole, void *context)
{
    struct slicing *slicing = context;
    uint64_t until_us = whole->end_us == slicing->last_end_us ? UINT64_MAX : whole->end_us;
    g_autoptr(GHashTable) known = g_hash_table_new(hash_tally, tallies_equal);
    g_autoptr(GPtrArray) tallies = g_ptr_array_new_with_free_func(g_free);
    bool is_exact = event_is_simulated(slicing->sampling->event);
    struct sample sample;
    const struct frame *stack;
    for (const struct code_place *place;
         (place = profile_walk_next(slicing->walk, until_us, &sample, &stack));) {
        struct tally wanted = {place, stack, sample.tid, .cpu = sample.cpu};
        struct tally *tally = g_hash_table_lookup(known, &wanted);
        if (!tally) {
            tally = g_memdup2(&wanted, sizeof wanted);
            g_hash_table_add(known, tally);
            g_ptr_array_add(tallies, tally);
        }
        /* A simulation sees every event, as if it took a sample of each. */
        tally->samples += is_exact ? sample.weight : 1;
        tally->weight += sample.weight;
        slicing->weight += sample.weight;
    }
    struct sample_part part = {.where = *whole};
    part.where.amounts = NULL;
    part.where.usage = NULL;
    for (guint i = 0; i < tallies->len; i++) {
        const struct tally *tally = tallies->pdata[i];
        const char *name = g_hash_table_lookup(slicing->thread_names, GINT_TO_POINTER(tally->tid));
        part.where.thread_test =
            g_hash_table_lookup(slicing->thread_tests, GINT_TO_POINTER(tally->tid));
        part.where.place = tally->place;
        part.where.stack = tally->stack;
        /* A simulation adds up all the threads, on no CPU in particular. */
        part.where.thread = is_exact ? NULL : name ? name : whole->program->exe;
        part.where.tid = is_exact ? -1 : tally->tid;
        part.where.cpu = is_exact ? -1 : tally->cpu;
        part.samples = tally->samples;
        part.weight = tally->weight;
        count_unknowns(slicing->reader, tally);
        count_cuts(slicing, tally);
        slicing->visit(&part, slicing->context);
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

void sample_reader_each(struct sample_reader *reader, const struct program *program,
                        sample_visitor *visit, void *context)
{
    const struct dataset *dataset = reader->profile->dataset;
    struct sampling sampling = sampling_of(dataset, program);
    struct profile_walk *walk = profile_walk_begin(reader->profile, program, NULL);
    if (!profile_walk_is_done(walk) || (sampling.event && !sampling.why)) {
        g_autoptr(GHashTable) thread_names = thread_names_of(dataset, program);
        g_autoptr(GHashTable) thread_tests = thread_tests_of(dataset, program);
        struct slicing slicing = {reader,    walk,  thread_names,      thread_tests,
                                  &sampling, visit, .context = context};
        slices_each(program, SPLIT_NONE, take_slice, &slicing);
    }
    profile_walk_end(walk);
}
