#include "symbols/resolver.h"

#include "core/base/files.h"
#include "support/messages.h"
#include "symbols/code_space.h"
#include "symbols/demangle.h"
#include "symbols/jit_files.h"
#include "symbols/native_code.h"
#include "symbols/runtimes.h"

#include <inttypes.h>

enum { DEEPEST_FORKS = 64 };

struct replay {
    struct resolver *resolver;
    const struct program *program;
    struct jit_files files;
    struct code_space *space;
    guint next_event;
    GHashTable *demangled;
    uint64_t missed_events, guesses;
    bool has_unnamed_code;
    const struct runtime *runtime; /* the likeliest among the mappings so far */
};

struct resolver *resolver_new(const struct dataset *dataset, bool finds_lines)
{
    struct resolver *resolver = g_new(struct resolver, 1);
    *resolver = (struct resolver){
        dataset, native_code_new(dataset->pool, finds_lines),
        .notes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .unavailable = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return resolver;
}

void resolver_free(struct resolver *resolver)
{
    native_code_free(resolver->native);
    g_hash_table_unref(resolver->notes);
    g_hash_table_unref(resolver->unavailable);
    g_free(resolver);
}

static void add_texts(GHashTable *set, const GPtrArray *texts)
{
    for (guint i = 0; i < texts->len; i++)
        g_hash_table_add(set, g_strdup(texts->pdata[i]));
}

static const struct program *forked_from(const struct dataset *dataset,
                                         const struct program *program, uint64_t number)
{
    const struct process *parent = dataset_find_process(dataset, program->parent_id);
    for (uint32_t i = 0; parent && i < parent->program_count; i++)
        if (parent->programs[i]->number == number && program_is_fork(program))
            return parent->programs[i];
    return NULL;
}

/* What the loader mapped before the program began cannot be unloaded. */
static void add_residents(GArray *events, const struct program *program, const GArray *mappings)
{
    for (guint i = 0; i < mappings->len && !program_is_fork(program); i++) {
        struct code_event event = g_array_index(mappings, struct code_event, i);
        event.change = CODE_RESIDENT;
        if (event.time_us <= program->time_us && !path_is_of_memory(event.name))
            g_array_append_val(events, event);
    }
}

/* The child of a fork has the methods that its parent had then, but lists its own mappings. */
static void gather_events(struct replay *replay, const struct program *program, uint64_t until_us,
                          uint64_t below_number, int depth)
{
    const struct dataset *dataset = replay->resolver->dataset;
    struct jit_files *files = &replay->files;
    g_autoptr(GArray) mappings = g_array_new(FALSE, FALSE, sizeof(struct code_event));
    mappings_of(dataset, program, files->pool, mappings);
    if (depth == 0)
        g_array_append_vals(files->events, mappings->data, mappings->len);
    add_residents(files->events, program, mappings);
    struct sampling sampling = sampling_of(dataset, program);
    const struct program *parent = forked_from(dataset, program, sampling.forked_from);
    if (parent && depth < DEEPEST_FORKS)
        gather_events(replay, parent, program->time_us, sampling.jit_number, depth + 1);
    guint first_own = files->events->len;
    replay->missed_events +=
        jit_events_of(dataset, program, below_number, files->pool, files->events);
    jit_files_read(files, dataset, program, mappings, until_us);
    /* Like the mappings that came with the fork, they are there from the start. */
    for (guint i = first_own; depth > 0 && i < files->events->len; i++) {
        struct code_event *event = &g_array_index(files->events, struct code_event, i);
        event->time_us = MIN(event->time_us, replay->program->time_us);
    }
}

static int compare_times(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const struct code_event *)left)->time_us,
                   ((const struct code_event *)right)->time_us);
}

struct replay *replay_begin(struct resolver *resolver, const struct program *program,
                            uint64_t last_sample_us)
{
    struct replay *replay = g_new(struct replay, 1);
    *replay = (struct replay){resolver, .program = program};
    replay->files = (struct jit_files){
        pool_new(NULL), g_array_new(FALSE, FALSE, sizeof(struct code_event)),
        g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free),
        g_ptr_array_new_with_free_func(g_free)};
    replay->space = code_space_new();
    replay->demangled = g_hash_table_new(NULL, NULL);
    gather_events(replay, replay->program, last_sample_us, UINT64_MAX, 0);
    g_array_sort(replay->files.events, compare_times);
    return replay;
}

void replay_end(struct replay *replay, GPtrArray *notes)
{
    struct jit_files *files = &replay->files;
    const struct program *program = replay->program;
    g_ptr_array_extend_and_steal(notes, files->damage);
    if (replay->has_unnamed_code) {
        g_ptr_array_extend_and_steal(notes, g_ptr_array_ref(files->refusals));
        add_texts(replay->resolver->unavailable, files->absences);
    }
    if (replay->guesses)
        g_ptr_array_add(notes, g_strdup_printf("%s (pid %d): %" PRIu64 " samples fell where its "
                                               "perf map lists several methods, and went to the "
                                               "last; a jitdump tells them apart",
                                               program->exe, program->pid, replay->guesses));
    if (replay->missed_events)
        g_ptr_array_add(notes, g_strdup_printf("%s (pid %d): %" PRIu64 " JIT events could not be "
                                               "recorded",
                                               program->exe, program->pid, replay->missed_events));
    add_texts(replay->resolver->notes, notes);
    g_ptr_array_unref(files->refusals);
    g_ptr_array_unref(files->absences);
    g_array_unref(files->events);
    g_hash_table_unref(replay->demangled);
    code_space_free(replay->space);
    pool_free(files->pool);
    native_code_trim(replay->resolver->native);
    g_free(replay);
}

static struct code_place place_of_method(struct replay *replay, const struct code_hit *hit)
{
    struct pool *pool = replay->resolver->dataset->pool;
    struct code_place place = {g_hash_table_lookup(replay->demangled, hit->method),
                               .module = pool_intern_string(pool, "[jit]")};
    if (!place.symbol) {
        g_autofree char *bytes = original_bytes(hit->method);
        place.symbol = name_demangled(bytes, pool);
        g_hash_table_insert(replay->demangled, (gpointer)hit->method, (gpointer)place.symbol);
    }
    if (hit->line) {
        place.file = pool_intern_string(pool, hit->line->file);
        place.line = hit->line->number;
    }
    return place;
}

static bool is_anonymous(const struct code_event *mapping)
{
    return !mapping->name || (!mapping->build_id && path_is_of_memory(mapping->name));
}

uint64_t replay_unchanged_until(const struct replay *replay)
{
    const GArray *events = replay->files.events;
    return replay->next_event < events->len
               ? g_array_index(events, struct code_event, replay->next_event).time_us - 1
               : UINT64_MAX;
}

bool replay_find(struct replay *replay, const struct sample *sample, bool has_stored_name,
                 struct code_place *place)
{
    const GArray *events = replay->files.events;
    for (; replay->next_event < events->len; replay->next_event++) {
        const struct code_event *event =
            &g_array_index(events, struct code_event, replay->next_event);
        if (event->time_us > sample->time_us)
            break;
        code_space_apply(replay->space, event);
        if (event->change == CODE_MAPPED && event->name)
            replay->runtime = runtime_after_mapping(replay->runtime, event->name);
    }
    struct code_hit hit = code_space_find(replay->space, sample->address);
    if (hit.method) {
        *place = place_of_method(replay, &hit);
        replay->guesses += hit.is_a_guess && !sample->is_caller;
        return true;
    }
    const struct code_event *mapping = hit.mapping;
    if (!mapping)
        return true;
    if (is_anonymous(mapping)) {
        place->module = pool_intern_string(replay->resolver->dataset->pool, ANONYMOUS_MODULE);
        place->gap = pool_intern_string(replay->resolver->dataset->pool,
                                        replay->runtime ? replay->runtime->name : NULL);
        replay->has_unnamed_code |= !has_stored_name;
        return replay->files.absences->len == 0;
    }
    uint64_t mapped_us = MAX(mapping->time_us, replay->program->time_us);
    const char *problem =
        mapping->name[0] != '/'
            ? NULL
            : native_code_find(replay->resolver->native, mapping,
                               program_date_us(replay->program, mapped_us), sample->address, place);
    if (problem && !has_stored_name)
        g_hash_table_add(replay->resolver->unavailable,
                         g_strdup_printf("%s %s", mapping->name, problem));
    place->module =
        pool_intern_string(replay->resolver->dataset->pool, path_base_name(mapping->name));
    return !problem;
}
