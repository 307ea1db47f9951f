#include "simulate/line_weights.h"

#include "core/base/files.h"
#include "core/base/json_text.h"
#include "core/record/frame_table.h"
#include "profile/stored_names.h"
#include "records/frame.h"
#include "simulate/call_weights.h"
#include "simulate/events.h"
#include "support/messages.h"
#include "symbols/demangle.h"

#include <stdlib.h>

enum { FRAME_TABLE_CAPACITY = 1 << 16 };

struct weighed_line {
    const char *object, *file, *context;
    uint64_t line, weight;
};

struct line_weights {
    struct transcription *shared;
    struct line_owner owner;
    pid_t pid;
    struct pool *pool;
    GArray *lines; /* of the current dump */
    /* Callgrind gives a caller's name alone. Its object is known from where it is a function
     * itself, and two of one name are told apart by their own callers. */
    GHashTable *objects; /* by "function" and by "function'caller" */
    const char *noted_context;
    GHashTable *symbols;   /* by Callgrind's name */
    GHashTable *addresses; /* by place */
    GHashTable *stacks;    /* the number of the caller's frame, by context */
    struct frame_table frames;
    GArray *new_frames;
    struct name_store *new_names;
    struct call_weights *calls; /* none are added where there are stacks */
};

struct line_weights *line_weights_new(struct transcription *shared, struct line_owner owner,
                                      pid_t pid, struct pool *pool)
{
    struct text *line = record_output_lines(&shared->output);
    line_begin(line, LINE_SAMPLING, owner);
    json_put_string(line, "event", simulated_event_names[shared->divided]);
    json_put_string(line, "stacks", shared->has_stacks ? STACKS_SIMULATED : NULL);
    line_end(line);
    struct line_weights *weights = g_new(struct line_weights, 1);
    *weights =
        (struct line_weights){shared,
                              owner,
                              pid,
                              pool,
                              g_array_new(FALSE, FALSE, sizeof(struct weighed_line)),
                              g_hash_table_new(NULL, NULL),
                              .symbols = g_hash_table_new(NULL, NULL),
                              .addresses = g_hash_table_new(NULL, NULL),
                              .stacks = g_hash_table_new(NULL, NULL),
                              .frames.capacity = FRAME_TABLE_CAPACITY,
                              .new_frames = g_array_new(FALSE, FALSE, sizeof(struct taken_frame)),
                              .calls = call_weights_new(&shared->output, owner)};
    return weights;
}

void line_weights_free(struct line_weights *weights)
{
    g_array_unref(weights->lines);
    g_hash_table_unref(weights->objects);
    g_hash_table_unref(weights->symbols);
    g_hash_table_unref(weights->addresses);
    g_hash_table_unref(weights->stacks);
    frame_table_clear(&weights->frames);
    g_array_unref(weights->new_frames);
    call_weights_free(weights->calls);
    g_free(weights);
}

/* The first name of a chain, or its first two. Both are interned. */
static const char *head_of(const struct line_weights *weights, const char *chain, bool with_caller)
{
    const char *end = strchrnul(chain, CALLER_SEPARATOR);
    end = with_caller && *end ? strchrnul(end + 1, CALLER_SEPARATOR) : end;
    g_autofree char *head = g_strndup(chain, (gsize)(end - chain));
    return pool_intern_string(weights->pool, head);
}

void line_weights_add(struct line_weights *weights, const struct line_cost *cost)
{
    struct weighed_line line = {cost->object, cost->file, cost->context, cost->line,
                                simulated_event_count(weights->shared->divided, cost->costs)};
    if (line.weight > 0)
        g_array_append_val(weights->lines, line);
}

/* Callgrind names a function without a symbol by its address. */
static const char *symbol_of(struct line_weights *weights, const char *chain)
{
    const char *name = weights->shared->has_stacks ? head_of(weights, chain, false) : chain;
    const char *symbol = g_hash_table_lookup(weights->symbols, name);
    if (symbol || !name[0] || g_str_has_prefix(name, "0x"))
        return symbol;
    g_autofree char *bytes = original_bytes(name);
    bytes[strcspn(bytes, "@")] = '\0';
    symbol = name_demangled(bytes, weights->pool);
    g_hash_table_insert(weights->symbols, (gpointer)name, (gpointer)symbol);
    return symbol;
}

static struct code_place place_of_function(struct line_weights *weights, const char *chain,
                                           const char *object)
{
    bool is_known = object && strcmp(object, CALLGRIND_UNKNOWN) != 0;
    return (struct code_place){
        symbol_of(weights, chain),
        .module = is_known ? pool_intern_string(weights->pool, path_base_name(object)) : NULL};
}

static const char *name_of(struct line_weights *weights, const char *function, const char *object)
{
    struct code_place place = place_of_function(weights, function, object);
    return frame_name(&(struct frame){NULL, place.symbol, place.module});
}

static void note_caller(struct line_weights *weights, const struct call_cost *call)
{
    for (int with_caller = 0; call->context != weights->noted_context && with_caller < 2;
         with_caller++)
        g_hash_table_insert(weights->objects,
                            (gpointer)head_of(weights, call->context, with_caller),
                            (gpointer)call->object);
    weights->noted_context = call->context;
}

/* A call to one of our hooks stands for the hook's own call to the function of that name. */
void line_weights_add_call(struct line_weights *weights, const struct call_cost *call)
{
    if (weights->shared->has_stacks)
        note_caller(weights, call);
    else if (!object_is_ours(call->object))
        call_weights_add(weights->calls, name_of(weights, call->context, call->object),
                         name_of(weights, call->callee_context, call->callee_object),
                         simulated_event_count(weights->shared->divided, call->costs));
}

static uint64_t address_of(struct line_weights *weights, const struct code_place *wanted)
{
    const struct code_place *place = pool_intern(weights->pool, wanted, sizeof *wanted);
    uint64_t address = GPOINTER_TO_SIZE(g_hash_table_lookup(weights->addresses, place));
    if (address)
        return address;
    address = g_hash_table_size(weights->addresses) + 1;
    g_hash_table_insert(weights->addresses, (gpointer)place, GSIZE_TO_POINTER(address));
    name_store_add(weights->new_names, &(struct sample){.address = address}, place, LASTING_US);
    return address;
}

static void hold_frame(const struct taken_frame *frame, void *new_frames)
{
    g_array_append_vals(new_frames, frame, 1);
}

static uint32_t stack_of(struct line_weights *weights, const char *context)
{
    gpointer known = NULL;
    if (!weights->shared->has_stacks ||
        g_hash_table_lookup_extended(weights->stacks, context, NULL, &known))
        return GPOINTER_TO_UINT(known);
    uint64_t addresses[MOST_SIMULATED_CALLERS];
    struct callers callers = {addresses, .count = 0};
    unsigned depth = 0;
    /* Callgrind takes the loader's jump to _start for a call. */
    for (const char *chain = context;
         depth < MOST_SIMULATED_CALLERS && !g_str_has_prefix(chain, "_start'") &&
         (chain = strchr(chain, CALLER_SEPARATOR));
         depth++) {
        const char *object = g_hash_table_lookup(weights->objects, head_of(weights, ++chain, true));
        struct code_place place = place_of_function(weights, chain, object);
        if (!object || !object_is_ours(object))
            addresses[callers.count++] = address_of(weights, &place);
    }
    callers.is_cut = depth == MOST_SIMULATED_CALLERS;
    uint32_t stack = frame_table_add(&weights->frames, &callers, hold_frame, weights->new_frames);
    g_hash_table_insert(weights->stacks, (gpointer)context, GUINT_TO_POINTER(stack));
    return stack;
}

static void write_samples(struct line_weights *weights, uint64_t time_us)
{
    const struct weighed_line *lines = (const struct weighed_line *)weights->lines->data;
    const char *gap = pool_intern_string(weights->pool, GAP_SIMULATED);
    struct taken_sample samples[MOST_SAMPLES_IN_LINE];
    struct sample_batch batch = {.samples = samples};
    struct code_place function = {0};
    for (guint i = 0; i < weights->lines->len; i++) {
        const struct weighed_line *line = &lines[i];
        if (i == 0 || line->context != line[-1].context || line->object != line[-1].object)
            function = place_of_function(weights, line->context, line->object);
        struct code_place place = function;
        if (line->line > 0 && strcmp(line->file, CALLGRIND_UNKNOWN) != 0)
            place = (struct code_place){function.symbol, line->file, function.module, line->line,
                                        .gap = gap};
        samples[batch.count++] = (struct taken_sample){time_us, address_of(weights, &place),
                                                       line->weight, (uint32_t)weights->pid,
                                                       .stack = stack_of(weights, line->context)};
        if (batch.count == MOST_SAMPLES_IN_LINE || i + 1 == weights->lines->len) {
            line_add_samples(record_output_lines(&weights->shared->output), weights->owner, &batch);
            batch.count = 0;
        }
    }
    g_array_set_size(weights->lines, 0);
}

static void write_names(struct line_weights *weights)
{
    char *names = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&names, &length);
    g_autoptr(GPtrArray) no_notes = g_ptr_array_new();
    const struct program program = {.id = weights->owner.id,
                                    .number = (uint32_t)weights->owner.program};
    name_store_finish(g_steal_pointer(&weights->new_names), &program, no_notes, stream);
    fclose(stream);
    for (struct span rest = {names, length}; rest.length > 0;) {
        struct text *line = record_output_lines(&weights->shared->output);
        text_add_span(line, span_take(&rest, '\n'));
        text_add_char(line, '\n');
    }
    free(names);
}

void line_weights_write(struct line_weights *weights, uint64_t time_us)
{
    weights->new_names = name_store_new();
    write_samples(weights, time_us);
    record_output_add_frames(&weights->shared->output, weights->owner, weights->new_frames);
    write_names(weights);
    call_weights_write(weights->calls, time_us);
}
