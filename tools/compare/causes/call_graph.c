#include "compare/causes/call_graph.h"

#include <math.h>

/* Functions are known by their names, which are interned in the pool. */
struct call {
    const char *caller;
    const struct program_work *program;
    double gain;
    bool is_in_new;
};

struct call_graph {
    struct pool *pool;
    GHashTable *calls; /* from each callee to an array of struct call */
};

struct climb {
    const struct call_graph *graph;
    GHashTable *programs; /* in which the function ran */
    GHashTable *passed;   /* the function, and the callers that were found */
};

struct call_graph *call_graph_new(struct pool *pool)
{
    struct call_graph *graph = g_new(struct call_graph, 1);
    *graph = (struct call_graph){
        pool, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    return graph;
}

void call_graph_free(struct call_graph *graph)
{
    g_hash_table_unref(graph->calls);
    g_free(graph);
}

static void add_call(GArray *calls, const struct call *added)
{
    for (guint i = 0; i < calls->len; i++) {
        struct call *call = &g_array_index(calls, struct call, i);
        if (call->caller == added->caller && call->program == added->program) {
            call->gain += added->gain;
            call->is_in_new |= added->is_in_new;
            return;
        }
    }
    g_array_append_vals(calls, added, 1);
}

void call_graph_add(struct call_graph *graph, const struct recorded_call *call,
                    const struct program_work *program, double gain)
{
    gpointer callee = (gpointer)pool_intern_string(graph->pool, call->callee);
    GArray *calls = g_hash_table_lookup(graph->calls, callee);
    if (!calls)
        g_hash_table_insert(graph->calls, callee,
                            calls = g_array_new(FALSE, FALSE, sizeof(struct call)));
    add_call(calls, &(struct call){pool_intern_string(graph->pool, call->caller), program, gain,
                                   gain > 0});
}

/* A new array with one call for each caller of any of the callees, whatever the program. */
static GArray *calls_to(const struct climb *climb, const gpointer *callees, guint count)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(struct call));
    for (const gpointer *callee = callees; callee < callees + count; callee++) {
        const GArray *calls = g_hash_table_lookup(climb->graph->calls, *callee);
        for (guint i = 0; calls && i < calls->len; i++) {
            struct call call = g_array_index(calls, struct call, i);
            if (g_hash_table_contains(climb->programs, g_steal_pointer(&call.program)))
                add_call(found, &call);
        }
    }
    return found;
}

/* Whether it runs only below a function that was passed. Its calls are then a recursion, whose work
 * is also in the call that began it. Code without names, such as "[libc.so.6]", may be anywhere. */
static bool is_in_recursion(const struct climb *climb, const char *function)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_ptr_array_add(waiting, (gpointer)function);
    while (waiting->len > 0) {
        gpointer name = g_ptr_array_remove_index(waiting, waiting->len - 1);
        if (g_hash_table_contains(climb->passed, name) || !g_hash_table_add(seen, name))
            continue;
        g_autoptr(GArray) calls = calls_to(climb, &name, 1);
        if (calls->len == 0 || strcmp(name, "main") == 0 || g_str_has_prefix(name, "["))
            return false;
        for (guint i = 0; i < calls->len; i++)
            g_ptr_array_add(waiting, (gpointer)g_array_index(calls, struct call, i).caller);
    }
    return true;
}

/* NULL if no caller stands out. What the others gained is added to `doubt`. */
static const char *best_caller(const struct climb *climb, const gpointer *callees, guint count,
                               double least_gain, double *doubt)
{
    g_autoptr(GArray) calls = calls_to(climb, callees, count);
    const struct call *best = NULL;
    guint candidates = 0;
    for (guint i = 0; i < calls->len; i++) {
        const struct call *call = &g_array_index(calls, struct call, i);
        if (!call->is_in_new || is_in_recursion(climb, call->caller))
            continue;
        candidates++;
        *doubt += fmax(call->gain, 0);
        best = !best || call->gain > best->gain ? call : best;
    }
    /* An only caller is sure, even if the function's own calls lost more than it gained. */
    if (!best || (candidates > 1 && best->gain <= least_gain))
        return NULL;
    *doubt -= fmax(best->gain, 0);
    return best->caller;
}

void call_graph_climb(const struct call_graph *graph, GHashTable *names, GHashTable *programs,
                      double most_doubt, GPtrArray *callers)
{
    g_autoptr(GHashTable) passed = g_hash_table_new(NULL, NULL);
    guint count;
    g_autofree gpointer *callees = g_hash_table_get_keys_as_array(names, &count);
    for (guint i = 0; i < count; i++) {
        callees[i] = (gpointer)pool_intern_string(graph->pool, callees[i]);
        g_hash_table_add(passed, callees[i]);
    }
    const struct climb climb = {graph, programs, passed};
    double doubt = 0;
    while (!g_hash_table_contains(passed, pool_intern_string(graph->pool, "main"))) {
        gpointer caller = (gpointer)best_caller(&climb, callees, count, most_doubt, &doubt);
        if (!caller || doubt >= most_doubt)
            return;
        g_ptr_array_add(callers, caller);
        g_hash_table_add(passed, caller);
        callees[0] = caller;
        count = 1;
    }
}
