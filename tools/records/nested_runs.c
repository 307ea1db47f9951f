#include "records/nested_runs.h"

#include "records/model.h"
#include "records/runs.h"

enum { LONGEST_EXEC_US = 10000000 };

static gboolean is_same_place(gconstpointer a, gconstpointer b)
{
    const struct program *left = a, *right = b;
    return left->pid == right->pid && left->host == right->host;
}

static guint hash_place(gconstpointer program)
{
    return (guint)((const struct program *)program)->pid;
}

/* Both have one pid on one host. So has the program that ran before the missing one's exec. */
static bool is_record_of(const struct program *program, const struct program *missing)
{
    uint64_t date_us = program->date_us;
    bool came_before =
        program->end && program->end->reason == REASON_EXEC && date_us <= missing->date_us;
    return program->id != missing->id && !came_before &&
           MAX(date_us, missing->date_us) - MIN(date_us, missing->date_us) < LONGEST_EXEC_US;
}

static void count_cpu_time_once(GArray *runs, const struct program *of_outer,
                                const struct program *of_inner)
{
    const struct run *outer = runs_find(runs, of_outer->run, of_outer->traits->repeat);
    struct run *inner = (struct run *)runs_find(runs, of_inner->run, of_inner->traits->repeat);
    if (outer && inner && outer != inner)
        inner->cpu_us = 0;
}

void nested_runs_join(GPtrArray *programs, GArray *runs)
{
    g_autoptr(GHashTable) sought = g_hash_table_new(hash_place, is_same_place);
    for (guint i = 0; i < programs->len; i++)
        if (((const struct program *)programs->pdata[i])->elsewhere)
            g_hash_table_add(sought, programs->pdata[i]);
    if (g_hash_table_size(sought) == 0)
        return;
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < programs->len; i++) {
        const struct program *program = programs->pdata[i];
        struct program *missing = program->unrecorded ? NULL : g_hash_table_lookup(sought, program);
        if (missing && is_record_of(program, missing)) {
            g_hash_table_add(found, missing);
            count_cpu_time_once(runs, missing, program);
        }
    }
    guint kept = 0;
    for (guint i = 0; i < programs->len; i++)
        if (!g_hash_table_contains(found, programs->pdata[i]))
            programs->pdata[kept++] = programs->pdata[i];
    g_ptr_array_set_size(programs, (gint)kept);
}
