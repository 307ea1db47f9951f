#include "symbols/sample_lines.h"

#include "core/record/sample_record.h"
#include "support/sorted.h"

#include <string.h>

#define NUMBER(object, key) number_in(json_object_get(object, key))
#define ADDRESS(object, key) hex_in(json_object_get(object, key))
#define TEXT(object, key, pool) text_in(json_object_get(object, key), pool)

/* Parses a program's lines of one type, one at a time: together they could fill the memory. */
struct line_walk {
    const struct raw_line *next, *end;
    uint32_t program;
    json_t *line;
};

static int compare_raw_lines(gconstpointer a, gconstpointer b)
{
    const struct raw_line *left = a, *right = b;
    int order = strcmp(left->type, right->type);
    return order ? order : COMPARE(left->id, right->id);
}

static const struct raw_line *lines_end(const GArray *lines, const char *type, uint64_t id)
{
    const struct raw_line *all = (const struct raw_line *)lines->data;
    return all + count_up_to(&(struct raw_line){type, .id = id}, all, lines->len, sizeof *all,
                             compare_raw_lines);
}

static struct line_walk lines_of(const struct dataset *dataset, const struct program *program,
                                 const char *type)
{
    if (dataset->raw_lines->len == 0 || program->id == 0)
        return (struct line_walk){0};
    return (struct line_walk){lines_end(dataset->raw_lines, type, program->id - 1),
                              lines_end(dataset->raw_lines, type, program->id), program->number,
                              NULL};
}

/* NULL after the last. The line lasts until the next call. */
static const json_t *line_walk_next(struct line_walk *walk)
{
    for (;;) {
        json_decref(g_steal_pointer(&walk->line));
        if (walk->next == walk->end)
            return NULL;
        walk->line = json_loads(walk->next++->text, JSON_ALLOW_NUL, NULL);
        if (walk->line && NUMBER(walk->line, "program") == walk->program)
            return walk->line;
    }
}

static enum stack_source stack_source_named(const char *name)
{
    return strcmp(name, STACKS_BY_FRAME_POINTERS) == 0 ? FRAME_POINTER_STACKS
           : strcmp(name, STACKS_SIMULATED) == 0       ? SIMULATED_STACKS
                                                       : UNWOUND_STACKS;
}

/* Under `run`, the shim's line has what only it knows, and the event as the setting spells it. */
static void merge_sampling_line(struct sampling *sampling, const json_t *line, struct pool *pool)
{
    const json_t *stale = json_object_get(line, "stale_map");
    const char *event = TEXT(line, "event", pool), *why = TEXT(line, "why", pool);
    bool is_by_run = json_is_true(json_object_get(line, "by_run"));
    if (event && !(is_by_run && sampling->event))
        sampling->event = event;
    sampling->why = why ? why : sampling->why;
    sampling->by_run |= is_by_run;
    sampling->rate_hz = MAX(sampling->rate_hz, NUMBER(line, "rate_hz"));
    const char *stacks = json_string_value(json_object_get(line, "stacks"));
    if (stacks)
        sampling->stacks = stack_source_named(stacks);
    sampling->stack_bytes = MAX(sampling->stack_bytes, NUMBER(line, "stack_bytes"));
    sampling->until_us = MAX(sampling->until_us, NUMBER(line, "until_us"));
    sampling->forked_from = MAX(sampling->forked_from, NUMBER(line, "forked_from"));
    sampling->jit_number = MAX(sampling->jit_number, NUMBER(line, "jit_number"));
    if (stale)
        sampling->stale_map = (struct stale_map){NUMBER(stale, "size"), NUMBER(stale, "date_us"),
                                                 ADDRESS(stale, "hash")};
}

struct sampling sampling_of(const struct dataset *dataset, const struct program *program)
{
    struct sampling sampling = {0};
    struct line_walk walk = lines_of(dataset, program, LINE_SAMPLING);
    for (const json_t *line; (line = line_walk_next(&walk));)
        merge_sampling_line(&sampling, line, dataset->pool);
    if (sampling.by_run && !sampling.rate_hz && !sampling.why)
        sampling.why = "its `run` had ended, or could not follow it";
    return sampling;
}

bool sampling_ended_early(const struct sampling *sampling, const struct program *program)
{
    return sampling->until_us && !sampling->why && program->reading_count > 0 &&
           program->readings[program->reading_count - 1]->time_us > sampling->until_us;
}

struct sampling sampling_at_best(const struct dataset *dataset)
{
    struct sampling best = {0};
    for (guint i = 0; i < dataset->programs->len && (!best.event || best.why); i++) {
        struct sampling sampling = sampling_of(dataset, dataset->programs->pdata[i]);
        best = sampling.event ? sampling : best;
    }
    return best;
}

/* A short run may have had no sample, and so no frame. */
bool samples_have_stacks(const struct dataset *dataset)
{
    return sampling_at_best(dataset).stacks || dataset->frame_batches->len > 0;
}

static struct code_event event_of(const json_t *line, enum code_change change)
{
    return (struct code_event){change, NUMBER(line, "time_us"), ADDRESS(line, "address"),
                               .size = NUMBER(line, "size")};
}

void mappings_of(const struct dataset *dataset, const struct program *program, struct pool *pool,
                 GArray *events)
{
    struct line_walk walk = lines_of(dataset, program, LINE_MAPPING);
    for (const json_t *line; (line = line_walk_next(&walk));) {
        struct code_event event = event_of(line, CODE_MAPPED);
        event.name = TEXT(line, "path", pool);
        event.file_offset = ADDRESS(line, "offset");
        event.inode = ADDRESS(line, "inode");
        event.build_id = TEXT(line, "build_id", pool);
        g_array_append_val(events, event);
    }
}

/* An entry is [offset, line], with its file as a third element where that changes. */
static void take_lines(struct code_event *event, const json_t *entries, struct pool *pool)
{
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(struct code_line));
    struct code_line line = {0};
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        line.offset = number_in(json_array_get(entry, 0));
        line.number = (uint32_t)number_in(json_array_get(entry, 1));
        if (json_array_size(entry) > 2)
            line.file = text_in(json_array_get(entry, 2), pool);
        g_array_append_val(lines, line);
    }
    code_event_set_lines(event, lines, pool);
}

struct numbered_event {
    uint64_t number;
    struct code_event event;
};

static int compare_numbers(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const struct numbered_event *)left)->number,
                   ((const struct numbered_event *)right)->number);
}

uint64_t jit_events_of(const struct dataset *dataset, const struct program *program, uint64_t below,
                       struct pool *pool, GArray *events)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct numbered_event));
    uint64_t missed = 0;
    struct line_walk walk = lines_of(dataset, program, LINE_JIT);
    for (const json_t *line; (line = line_walk_next(&walk));) {
        struct span change = span_of(json_string_value(json_object_get(line, "change")));
        bool loads = span_is(change, "load"), unloads = span_is(change, "unload");
        struct numbered_event entry = {NUMBER(line, "number"),
                                       event_of(line, loads     ? CODE_LOADED
                                                      : unloads ? CODE_UNLOADED
                                                                : CODE_LINES)};
        if (entry.number >= below || !(loads || unloads || span_is(change, "lines")))
            continue;
        missed += NUMBER(line, "missed");
        entry.event.name = TEXT(line, "name", pool);
        entry.event.method = NUMBER(line, "method");
        entry.event.caller = ADDRESS(line, "caller");
        take_lines(&entry.event, json_object_get(line, "lines"), pool);
        g_array_append_val(found, entry);
    }
    g_array_sort(found, compare_numbers);
    for (guint i = 0; i < found->len; i++)
        g_array_append_val(events, g_array_index(found, struct numbered_event, i).event);
    return missed;
}

/* A new table from the numbers to the names. */
static GHashTable *functions_of(const struct dataset *dataset, const struct program *program)
{
    GHashTable *names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct line_walk walk = lines_of(dataset, program, LINE_FUNCTIONS);
    for (const json_t *line; (line = line_walk_next(&walk));) {
        const json_t *list = json_object_get(line, "functions");
        for (size_t i = 0; i < json_array_size(list); i++)
            g_hash_table_insert(names, GSIZE_TO_POINTER(NUMBER(line, "first") + i),
                                g_strdup(json_string_value(json_array_get(list, i))));
    }
    return names;
}

void calls_each(const struct dataset *dataset, const struct program *program, call_visitor *visit,
                void *context)
{
    enum { CALLER, CALLEE, WEIGHT, CELL_COUNT };
    g_autoptr(GHashTable) names = functions_of(dataset, program);
    struct line_walk walk = lines_of(dataset, program, LINE_CALLS);
    for (const json_t *line; (line = line_walk_next(&walk));) {
        const json_t *list = json_object_get(line, "calls");
        for (size_t first = 0; first + CELL_COUNT <= json_array_size(list); first += CELL_COUNT) {
            uint64_t cells[CELL_COUNT];
            for (size_t i = 0; i < CELL_COUNT; i++)
                cells[i] = number_in(json_array_get(list, first + i));
            struct recorded_call call = {
                NUMBER(line, "time_us"),
                g_hash_table_lookup(names, GSIZE_TO_POINTER(cells[CALLER])),
                g_hash_table_lookup(names, GSIZE_TO_POINTER(cells[CALLEE])), cells[WEIGHT]};
            if (call.caller && call.callee)
                visit(&call, context);
        }
    }
}

static GHashTable *last_of_each_thread(const struct dataset *dataset, const struct program *program,
                                       const char *type, const char *key)
{
    GHashTable *names = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) times = g_hash_table_new(NULL, NULL);
    struct line_walk walk = lines_of(dataset, program, type);
    for (const json_t *line; (line = line_walk_next(&walk));) {
        gpointer tid = GSIZE_TO_POINTER(NUMBER(line, "tid"));
        if (NUMBER(line, "time_us") < GPOINTER_TO_SIZE(g_hash_table_lookup(times, tid)))
            continue;
        g_hash_table_insert(times, tid, GSIZE_TO_POINTER(NUMBER(line, "time_us")));
        g_hash_table_insert(names, tid, (gpointer)TEXT(line, key, dataset->pool));
    }
    return names;
}

GHashTable *thread_names_of(const struct dataset *dataset, const struct program *program)
{
    return last_of_each_thread(dataset, program, LINE_THREAD_NAME, "thread");
}

GHashTable *thread_tests_of(const struct dataset *dataset, const struct program *program)
{
    return last_of_each_thread(dataset, program, LINE_THREAD_TEST, "test");
}
