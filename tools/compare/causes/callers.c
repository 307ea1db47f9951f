#include "compare/causes/callers.h"

#include "compare/causes/call_graph.h"

#include <math.h>

static const double LEAST_SHARE_OF_GAIN = 0.5;

/* One spot's way up its stack. */
struct climb {
    const struct frame *next; /* NULL where the stack tells no more */
    double gain;              /* its weight in one repeat; negative in BASE */
};

struct candidate {
    double gain;
    bool is_in_new;
};

/* The frames that were inlined into the function, and the kernel's, are inside its own. */
static const struct frame *first_caller(const struct spot *spot)
{
    for (const struct frame *frame = spot->stack; frame; frame = frame->caller)
        if (spot->place->in_kernel && !spot->place->symbol
                ? !frame_is_function(frame)
                : g_strcmp0(frame->symbol, spot->place->symbol) == 0)
            return frame->caller;
    return NULL;
}

/* NULL where the stack tells no more. */
static const char *next_name(struct climb *climb, GHashTable *named)
{
    while (climb->next && g_hash_table_contains(named, frame_name(climb->next)))
        climb->next = climb->next->caller;
    return climb->next && frame_is_function(climb->next) ? frame_name(climb->next) : NULL;
}

/* BASE's work under no caller that NEW has may be any caller's: it was renamed, inlined or not
 * recorded. That is added to `doubt`. */
static const char *best_caller(GArray *climbs, GHashTable *named, double *gain, double *doubt)
{
    g_autoptr(GHashTable) candidates = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < climbs->len; i++) {
        struct climb *climb = &g_array_index(climbs, struct climb, i);
        const char *name = next_name(climb, named);
        if (!name) {
            *doubt += fmax(-climb->gain, 0);
            continue;
        }
        struct candidate *candidate = g_hash_table_lookup(candidates, name);
        if (!candidate)
            g_hash_table_insert(candidates, (gpointer)name,
                                candidate = g_new0(struct candidate, 1));
        candidate->gain += climb->gain;
        candidate->is_in_new |= climb->gain > 0;
    }
    const char *best = NULL;
    *gain = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, candidates);
    for (gpointer name, value; g_hash_table_iter_next(&each, &name, &value);) {
        const struct candidate *candidate = value;
        *doubt -= candidate->is_in_new ? 0 : candidate->gain;
        if (candidate->gain > *gain) {
            best = name;
            *gain = candidate->gain;
        }
    }
    return best;
}

static void keep_climbs_through(GArray *climbs, const char *caller, GHashTable *named)
{
    for (guint i = climbs->len; i-- > 0;)
        if (g_strcmp0(next_name(&g_array_index(climbs, struct climb, i), named), caller) != 0)
            g_array_remove_index_fast(climbs, i);
}

static void climb_calls(const struct breakdown *row, const GPtrArray *spots, double gain,
                        GPtrArray *callers)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) programs = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < spots->len; i++) {
        const struct spot *spot = spots->pdata[i];
        const struct frame function = {NULL, spot->place->symbol, spot->place->module};
        g_hash_table_add(names, (gpointer)frame_name(&function));
        g_hash_table_add(programs, (gpointer)spot->program);
    }
    call_graph_climb(row->calls, names, programs, (1 - LEAST_SHARE_OF_GAIN) * gain, callers);
}

const char *const *callers_that_gained(const struct breakdown *row, const GPtrArray *spots,
                                       struct pool *pool)
{
    g_autoptr(GArray) climbs = g_array_new(FALSE, FALSE, sizeof(struct climb));
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) callers = g_ptr_array_new();
    double whole_gain = 0, gain, doubt = 0;
    for (guint i = 0; i < spots->len; i++) {
        const struct spot *spot = spots->pdata[i];
        struct climb climb = {first_caller(spot), spot_gain(row, spot)};
        g_array_append_val(climbs, climb);
        whole_gain += climb.gain;
        if (spot->place->symbol && !spot->place->in_kernel)
            g_hash_table_add(named, (gpointer)spot->place->symbol);
    }
    for (const char *caller = ""; whole_gain > 0 && strcmp(caller, "main") != 0;) {
        caller = best_caller(climbs, named, &gain, &doubt);
        if (!caller || gain - doubt <= LEAST_SHARE_OF_GAIN * whole_gain)
            break;
        keep_climbs_through(climbs, caller, named);
        g_hash_table_add(named, (gpointer)caller);
        g_ptr_array_add(callers, (gpointer)caller);
    }
    if (whole_gain > 0 && callers->len == 0)
        climb_calls(row, spots, whole_gain, callers);
    for (guint i = 0; i < callers->len; i++)
        callers->pdata[i] = (gpointer)pool_intern_string(pool, callers->pdata[i]);
    return callers->len ? pool_copy(pool, callers->pdata, callers->len * sizeof(char *)) : NULL;
}
