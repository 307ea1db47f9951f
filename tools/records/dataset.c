#include "records/dataset.h"

#include "records/id_order.h"
#include "records/process_tree.h"
#include "records/scanning/scan.h"
#include "support/messages.h"
#include "support/sorted.h"

#include <string.h>

struct gathering {
    struct dataset *dataset;
    struct pool *pool;
    unsigned needs;
    GPtrArray *spawns;
};

static void gather(const struct parsed_line *line, struct span text, void *context)
{
    struct gathering *gathering = context;
    struct dataset *dataset = gathering->dataset;
    if (line->kind == KIND_START) {
        g_ptr_array_add(dataset->programs, line->object);
    } else if (line->kind == KIND_READING) {
        g_ptr_array_add(dataset->readings, line->object);
    } else if (line->kind == KIND_SPAWN) {
        g_ptr_array_add(gathering->spawns, line->object);
    } else if (line->kind == KIND_SAMPLES) {
        g_ptr_array_add(dataset->sample_batches, line->object);
    } else if (line->kind == KIND_FRAMES) {
        g_ptr_array_add(dataset->frame_batches, line->object);
    } else if (line->kind == KIND_NAMES) {
        g_ptr_array_add(dataset->name_batches, line->object);
    } else if (!line->id || gathering->needs & NEEDS_SAMPLES) {
        struct raw_line raw = {line->type, line->id,
                               pool_copy(gathering->pool, text.start, text.length)};
        g_array_append_val(dataset->raw_lines, raw);
    }
}

static int compare_raw_lines(gconstpointer a, gconstpointer b)
{
    const struct raw_line *left = a, *right = b;
    int order = strcmp(left->type, right->type);
    if (!order)
        order = COMPARE(left->id, right->id);
    if (order)
        return order;
    /* People read these, and expect line 2 before line 10. */
    return strcmp(left->type, LINE_DAMAGE) == 0 ? strverscmp(left->text, right->text)
                                                : strcmp(left->text, right->text);
}

static int compare_batches(gconstpointer a, gconstpointer b)
{
    const struct batch *left = *(struct batch *const *)a, *right = *(struct batch *const *)b;
    int order = COMPARE(left->id, right->id);
    if (!order)
        order = COMPARE(left->program, right->program);
    return order ? order : COMPARE(left->hash, right->hash);
}

static void add_lists(struct dataset *dataset)
{
    dataset->programs = g_ptr_array_new();
    dataset->readings = g_ptr_array_new();
    dataset->processes = g_array_new(FALSE, FALSE, sizeof(struct process));
    dataset->raw_lines = g_array_new(FALSE, FALSE, sizeof(struct raw_line));
    dataset->sample_batches = g_ptr_array_new();
    dataset->frame_batches = g_ptr_array_new();
    dataset->name_batches = g_ptr_array_new();
}

static void free_lines(struct dataset *dataset)
{
    g_ptr_array_unref(dataset->programs);
    g_ptr_array_unref(dataset->readings);
    g_array_unref(dataset->processes);
    g_array_unref(dataset->raw_lines);
    g_ptr_array_unref(dataset->sample_batches);
    g_ptr_array_unref(dataset->frame_batches);
    g_ptr_array_unref(dataset->name_batches);
    pool_free_members(dataset->pool);
}

static gboolean fill(struct dataset *dataset, const char *const *paths, unsigned needs,
                     GError **error)
{
    add_lists(dataset);
    g_autoptr(GPtrArray) spawns = g_ptr_array_new();
    struct gathering gathering = {dataset, pool_new(dataset->pool), needs, spawns};
    unsigned wanted = PARSE_OBJECTS | (needs & NEEDS_ARGUMENTS ? PARSE_ARGUMENTS : 0) |
                      (needs & NEEDS_SAMPLES ? PARSE_SAMPLES : 0);
    struct scan scan = {dataset->pool, wanted, .take = gather, .context = &gathering};
    if (!scan_paths(&scan, paths, error))
        return FALSE;
    g_array_sort(dataset->raw_lines, compare_raw_lines);
    g_ptr_array_sort(dataset->sample_batches, compare_batches);
    g_ptr_array_sort(dataset->frame_batches, compare_batches);
    g_ptr_array_sort(dataset->name_batches, compare_batches);
    g_autoptr(json_t) run_lines = dataset_lines(dataset, LINE_RUN, 0);
    dataset->runs = runs_read(run_lines, dataset->run, dataset->pool);
    id_order_arrange(dataset->programs, dataset->readings);
    process_tree_build(&(struct process_tree){dataset->pool, dataset->programs, dataset->readings,
                                              dataset->processes, dataset->run, dataset->runs},
                       spawns);
    return TRUE;
}

struct dataset *dataset_read(const char *const *paths, unsigned needs, uint64_t run, GError **error)
{
    g_autoptr(Dataset) dataset = g_new(struct dataset, 1);
    *dataset = (struct dataset){pool_new(NULL), .run = run};
    return fill(dataset, paths, needs, error) ? g_steal_pointer(&dataset) : NULL;
}

gboolean dataset_reload(struct dataset *dataset, const char *const *paths, unsigned needs,
                        GError **error)
{
    free_lines(dataset);
    g_clear_pointer(&dataset->runs, g_array_unref);
    return fill(dataset, paths, needs, error);
}

static guint hash_origin(gconstpointer program)
{
    return (guint)((const struct program *)program)->run +
           g_direct_hash(((const struct program *)program)->host);
}

static gboolean have_same_origin(gconstpointer a, gconstpointer b)
{
    const struct program *left = a, *right = b;
    return left->run == right->run && left->host == right->host &&
           left->traits->cpu_model == right->traits->cpu_model;
}

/* A new array of struct program, which point to nothing but what is interned. */
static GArray *list_origins(const GPtrArray *programs)
{
    GArray *origins = g_array_new(FALSE, FALSE, sizeof(struct program));
    g_autoptr(GHashTable) places = g_hash_table_new(hash_origin, have_same_origin);
    for (guint i = 0; i < programs->len; i++) {
        const struct program *program = programs->pdata[i];
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(places, program));
        if (number == 0) {
            struct program origin = {.run = program->run,
                                     .unrecorded = true,
                                     .host = program->host,
                                     .traits = program->traits,
                                     .date_us = RECORD_UNKNOWN};
            number = g_array_append_val(origins, origin)->len;
            g_hash_table_insert(places, (gpointer)program, GUINT_TO_POINTER(number));
        }
        struct program *origin = &g_array_index(origins, struct program, number - 1);
        origin->unrecorded &= program->unrecorded;
        if (!program->unrecorded)
            origin->date_us = MIN(origin->date_us, program->date_us);
    }
    return origins;
}

void dataset_unload(struct dataset *dataset)
{
    g_autoptr(GArray) origins = list_origins(dataset->programs);
    free_lines(dataset);
    add_lists(dataset);
    struct pool *pool = pool_new(dataset->pool);
    for (guint i = 0; i < origins->len; i++)
        g_ptr_array_add(
            dataset->programs,
            pool_copy(pool, &g_array_index(origins, struct program, i), sizeof(struct program)));
}

void dataset_free(struct dataset *dataset)
{
    free_lines(dataset);
    g_clear_pointer(&dataset->runs, g_array_unref);
    pool_free(dataset->pool);
    g_free(dataset);
}

gboolean dataset_require_processes(const struct dataset *dataset, const char *const *paths,
                                   GError **error)
{
    if (dataset->processes->len > 0)
        return TRUE;
    g_autoptr(json_t) damage = dataset_lines(dataset, LINE_DAMAGE, 0);
    g_autoptr(GString) held = g_string_new(NULL);
    for (size_t i = 0; i < MIN(json_array_size(damage), 5); i++) {
        g_autofree char *description = damage_describe(json_array_get(damage, i));
        g_string_append_printf(held, "\n%s", description);
    }
    return refuse(error, "no records in %s%s%s\nto make some: pretally run -o DIR -- COMMAND",
                  paths[0], paths[1] ? " or the other paths" : "", held->str);
}

bool dataset_has_arguments(const struct dataset *dataset)
{
    for (guint i = 0; i < dataset->programs->len; i++)
        if (((const struct program *)dataset->programs->pdata[i])->arguments)
            return true;
    return false;
}

size_t dataset_count_incomplete(const struct dataset *dataset)
{
    size_t count = 0;
    for (guint i = 0; i < dataset->processes->len; i++)
        count += g_array_index(dataset->processes, struct process, i).incomplete;
    return count;
}

const struct process *dataset_find_process(const struct dataset *dataset, uint64_t id)
{
    return processes_find(dataset->processes, id);
}

json_t *dataset_lines(const struct dataset *dataset, const char *type, uint64_t id)
{
    const struct raw_line *lines = (const struct raw_line *)dataset->raw_lines->data;
    const struct raw_line before_all = {type, id, ""};
    size_t first = 0;
    for (size_t end = dataset->raw_lines->len; first < end;) {
        size_t middle = (first + end) / 2;
        if (compare_raw_lines(&lines[middle], &before_all) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    json_t *found = json_array();
    for (size_t i = first;
         i < dataset->raw_lines->len && lines[i].id == id && strcmp(lines[i].type, type) == 0; i++)
        json_array_append_new(found, json_loads(lines[i].text, JSON_ALLOW_NUL, NULL));
    return found;
}

struct index_range dataset_batches_of(const GPtrArray *batches, const struct program *program)
{
    const struct batch *last = &(struct batch){program->id, program->number, .hash = UINT64_MAX};
    guint end =
        (guint)count_up_to(&last, batches->pdata, batches->len, sizeof(gpointer), compare_batches);
    guint first = end;
    for (; first > 0; first--) {
        const struct batch *batch = batches->pdata[first - 1];
        if (batch->id != program->id || batch->program != program->number)
            break;
    }
    return (struct index_range){first, end};
}

const struct run *dataset_find_run(const struct dataset *dataset, uint64_t id, uint32_t repeat)
{
    return runs_find(dataset->runs, id, repeat);
}

char *damage_describe(const json_t *damage)
{
    const char *file = span_of(json_string_value(json_object_get(damage, "file"))).start;
    const char *problem = span_of(json_string_value(json_object_get(damage, "problem"))).start;
    json_int_t line = json_integer_value(json_object_get(damage, "line"));
    return line ? g_strdup_printf("%s: line %lld %s", file, line, problem)
                : g_strdup_printf("%s %s", file, problem);
}
