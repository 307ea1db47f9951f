#include "records/process_tree.h"

#include "records/nested_runs.h"

#include <stdlib.h>
#include <string.h>

static int compare_programs(const void *a, const void *b)
{
    const struct program *left = *(struct program *const *)a, *right = *(struct program *const *)b;
    int order = COMPARE(left->id, right->id);
    return order ? order : COMPARE(left->number, right->number);
}

/* A program's own start line goes before one that stands in for it. */
static int compare_starts(const void *a, const void *b)
{
    const struct program *left = *(struct program *const *)a, *right = *(struct program *const *)b;
    int order = compare_programs(a, b);
    if (!order)
        order = COMPARE(left->unrecorded, right->unrecorded);
    return order ? order : COMPARE(left->date_us, right->date_us);
}

static int compare_readings(const void *a, const void *b)
{
    const struct reading *left = *(struct reading *const *)a, *right = *(struct reading *const *)b;
    if (left->id != right->id)
        return COMPARE(left->id, right->id);
    /* As unsigned numbers, the -1 of the totals comes last. */
    const int orders[] = {
        COMPARE(left->program, right->program), COMPARE(left->time_us, right->time_us),
        COMPARE((unsigned)left->cpu, (unsigned)right->cpu),
        COMPARE((unsigned)left->tid, (unsigned)right->tid), COMPARE(left->reason, right->reason)};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

static int compare_spawned_pids(const struct spawn *left, const struct spawn *right)
{
    int order = COMPARE(left->id, right->id);
    return order ? order : COMPARE(left->pid, right->pid);
}

static int compare_spawns(const void *a, const void *b)
{
    const struct spawn *left = *(struct spawn *const *)a, *right = *(struct spawn *const *)b;
    int order = compare_spawned_pids(left, right);
    return order ? order : COMPARE(left->time_us, right->time_us);
}

static int compare_spawns_failed_first(const void *a, const void *b)
{
    int order = compare_spawns(a, b);
    return order
               ? order
               : COMPARE((*(struct spawn *const *)b)->failed, (*(struct spawn *const *)a)->failed);
}

/* Sorts by `order`, and keeps the first of those that `identity` finds equal. */
static void sort_distinct(GPtrArray *array, GCompareFunc order, GCompareFunc identity)
{
    g_ptr_array_sort(array, order);
    guint kept = 0;
    for (guint i = 0; i < array->len; i++)
        if (kept == 0 || identity(&array->pdata[kept - 1], &array->pdata[i]) != 0)
            array->pdata[kept++] = array->pdata[i];
    g_ptr_array_set_size(array, (gint)kept);
}

/* Among the first `sorted` programs. */
static struct program *find_program(const struct process_tree *tree, guint sorted, uint64_t id,
                                    uint32_t number)
{
    const struct program *wanted = &(struct program){.id = id, .number = number};
    struct program **found =
        sorted ? bsearch(&wanted, tree->programs->pdata, sorted, sizeof(void *), compare_programs)
               : NULL;
    return found ? *found : NULL;
}

/* A program without a start line, of which we know what its `starter` passed on to it. */
static struct program *add_unrecorded(const struct process_tree *tree,
                                      const struct program *starter, const char *exe,
                                      uint64_t time_us)
{
    struct program *program = pool_take(tree->pool, sizeof *program);
    *program = *starter;
    program->unrecorded = true;
    program->exe = exe;
    struct traits traits = *starter->traits;
    traits.origin = traits.path = traits.problem = traits.wrapper = NULL;
    traits.source_file = traits.output_file = NULL;
    traits.more_source_files = 0;
    program->traits = pool_intern(tree->pool, &traits, sizeof traits);
    program->cwd = NULL;
    program->spawn = NULL;
    program->arguments = NULL;
    program->date_us = program_date_us(starter, time_us);
    program->time_us = time_us;
    program->readings = NULL;
    program->reading_count = 0;
    program->end = NULL;
    program->usage = NULL;
    for (size_t i = 0; i < starter->reading_count && starter->readings[i]->time_us <= time_us; i++)
        if (starter->readings[i]->variables)
            program->variables = starter->readings[i]->variables;
    g_ptr_array_add(tree->programs, program);
    return program;
}

static struct program *add_startless(const struct process_tree *tree, const struct reading *reading)
{
    size_t count = g_strv_length((char **)reading->events);
    struct event *events = pool_take(tree->pool, (count + 1) * sizeof *events);
    for (size_t i = 0; i < count; i++)
        events[i].name = reading->events[i];
    struct program stand_in = {.id = reading->id,
                               .number = reading->program,
                               .traits = &(struct traits){0},
                               .events = events};
    return add_unrecorded(tree, &stand_in, NULL, reading->time_us);
}

/* A process can outlive an exec that failed, and a SIGABRT that it handled. An interval's reading
 * is no sign of that: it may fall while the handler runs. */
static void add_reading(struct program *program, const struct reading *const *reading)
{
    if (program->reading_count++ == 0)
        program->readings = reading;
    enum reading_reason reason = (*reading)->reason;
    if (!reading_is_total(*reading))
        return;
    program->sandboxed = reason == REASON_SANDBOX;
    if (reason == REASON_EXIT || reason == REASON_SIGNAL || reason == REASON_EXEC)
        program->end = *reading;
    else if (reason == REASON_FAILED_EXEC ||
             (reason != REASON_INTERVAL && program->end && program->end->reason == REASON_SIGNAL))
        program->end = NULL;
}

static void attach_readings(const struct process_tree *tree, guint sorted)
{
    const struct reading *const *readings = (const struct reading *const *)tree->readings->pdata;
    struct program *const *programs = (struct program *const *)tree->programs->pdata;
    struct program *program = NULL;
    for (guint i = 0, next = 0; i < tree->readings->len; i++) {
        const struct reading *reading = readings[i];
        if (!program || program->id != reading->id || program->number != reading->program) {
            const struct program *wanted =
                &(struct program){.id = reading->id, .number = reading->program};
            while (next < sorted && compare_programs(&programs[next], &wanted) < 0)
                next++;
            bool found = next < sorted && compare_programs(&programs[next], &wanted) == 0;
            program = found ? programs[next] : add_startless(tree, reading);
            programs = (struct program *const *)tree->programs->pdata;
        }
        add_reading(program, &readings[i]);
    }
}

/* Another program, such as a static one, may have run between the exec of `exe` and `recorded`.
 * But the loader runs a program that it is given, and sh a script that has no "#!". */
static void note_wrapper(const struct process_tree *tree, struct program *recorded, const char *exe)
{
    if (exe && exe[0] && !recorded->unrecorded && recorded->exe &&
        strcmp(exe, recorded->exe) != 0 && !g_str_has_prefix(exe, "ld-") &&
        !g_str_has_prefix(exe, "ld.so") && strcmp(recorded->exe, "sh") != 0) {
        struct traits traits = *recorded->traits;
        traits.wrapper = exe;
        recorded->traits = pool_intern(tree->pool, &traits, sizeof traits);
    }
}

static void add_unrecorded_exec(const struct process_tree *tree, const struct program *program)
{
    struct program *next = add_unrecorded(tree, program, program->end->name, program->end->time_us);
    next->number++;
    next->elsewhere = program->end->target_elsewhere;
}

static void add_unrecorded_execs(const struct process_tree *tree, guint sorted)
{
    for (guint i = 0; i < sorted; i++) {
        const struct program *program = tree->programs->pdata[i];
        struct program *following = i + 1 < sorted ? tree->programs->pdata[i + 1] : NULL;
        const struct reading *end = program->end;
        if (!end || end->reason != REASON_EXEC || end->target_excluded)
            continue;
        if (following && following->id == program->id)
            note_wrapper(tree, following, end->name);
        else
            add_unrecorded_exec(tree, program);
    }
}

/* Of the sorted spawns with this child's parent and pid, the nearest in time; -1 for none. */
static gssize find_spawn(const GPtrArray *spawns, const struct program *child)
{
    const struct spawn *const *all = (const struct spawn *const *)spawns->pdata;
    const struct spawn *wanted =
        &(struct spawn){.id = child->parent_id, .pid = child->pid, .time_us = child->time_us};
    guint later = 0;
    for (guint end = spawns->len; later < end;) {
        guint middle = (later + end) / 2;
        if (compare_spawns(&all[middle], &wanted) < 0)
            later = middle + 1;
        else
            end = middle;
    }
    bool has_later = later < spawns->len && compare_spawned_pids(all[later], wanted) == 0;
    bool has_earlier = later > 0 && compare_spawned_pids(all[later - 1], wanted) == 0;
    if (has_earlier && (!has_later || wanted->time_us - all[later - 1]->time_us <
                                          all[later]->time_us - wanted->time_us))
        return later - 1;
    return has_later ? (gssize)later : -1;
}

/* By parent, the numbers of children that cannot be paired with a spawn line by their pid. */
struct unmatched {
    /* Their pid came up twice, or they see it in another namespace than their parent does. */
    GHashTable *others;
    GHashTable *shells; /* of system() and popen() */
};

static void add_unmatched(GHashTable *counts, uint64_t parent)
{
    gsize count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, GSIZE_TO_POINTER(parent)));
    g_hash_table_insert(counts, GSIZE_TO_POINTER(parent), GSIZE_TO_POINTER(count + 1));
}

static bool take_unmatched(GHashTable *counts, uint64_t parent)
{
    gsize count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, GSIZE_TO_POINTER(parent)));
    if (count > 0)
        g_hash_table_insert(counts, GSIZE_TO_POINTER(parent), GSIZE_TO_POINTER(count - 1));
    return count > 0;
}

static void answer_spawns(const struct process_tree *tree, guint sorted, const GPtrArray *spawns,
                          bool *answered, const struct unmatched *unmatched)
{
    const struct program *previous = NULL;
    for (guint i = 0; i < sorted; previous = tree->programs->pdata[i++]) {
        struct program *child = tree->programs->pdata[i];
        if (child->elsewhere || (previous && previous->id == child->id))
            continue;
        gssize found = find_spawn(spawns, child);
        if (found >= 0)
            child->spawn = spawns->pdata[found];
        if (found >= 0 && !answered[found]) {
            answered[found] = true;
            note_wrapper(tree, child, child->spawn->exe);
        } else if (found >= 0 || child->ppid == 0) {
            add_unmatched(unmatched->others, child->parent_id);
        } else if (g_strcmp0(child->exe, "sh") == 0) {
            add_unmatched(unmatched->shells, child->parent_id);
        }
    }
}

static void keep_successful(GPtrArray *spawns)
{
    sort_distinct(spawns, compare_spawns_failed_first, compare_spawns);
    guint kept = 0;
    for (guint i = 0; i < spawns->len; i++)
        if (!((const struct spawn *)spawns->pdata[i])->failed)
            spawns->pdata[kept++] = spawns->pdata[i];
    g_ptr_array_set_size(spawns, (gint)kept);
}

/* A fork's spawn line names no program, and that of system() has no pid. */
static void add_unrecorded_children(const struct process_tree *tree, guint sorted,
                                    GPtrArray *spawns)
{
    keep_successful(spawns);
    g_autofree bool *answered = g_new0(bool, spawns->len);
    g_autoptr(GHashTable) others = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) shells = g_hash_table_new(NULL, NULL);
    answer_spawns(tree, sorted, spawns, answered, &(struct unmatched){others, shells});
    for (guint i = 0; i < spawns->len; i++) {
        const struct spawn *spawn = spawns->pdata[i];
        const struct program *parent =
            answered[i] ? NULL : find_program(tree, sorted, spawn->id, spawn->program);
        if (!parent || (spawn->pid == 0 && take_unmatched(shells, spawn->id)) ||
            take_unmatched(others, spawn->id))
            continue;
        struct program *child =
            add_unrecorded(tree, parent, spawn->exe[0] ? spawn->exe : parent->exe, spawn->time_us);
        child->id = (parent->id + spawn->time_us) * 0x9E3779B97F4A7C15 + (uint64_t)spawn->pid;
        child->number = 0;
        child->elsewhere = spawn->elsewhere;
        child->spawn = spawn;
        child->parent_id = parent->id;
        child->pid = spawn->pid ? spawn->pid : -1;
        child->ppid = parent->pid;
    }
}

static void keep_run(GPtrArray *programs, uint64_t run)
{
    guint kept = 0;
    for (guint i = 0; i < programs->len; i++)
        if (((struct program *)programs->pdata[i])->run == run)
            programs->pdata[kept++] = programs->pdata[i];
    g_ptr_array_set_size(programs, (gint)kept);
}

/* Usage carries over an exec. The loader's share goes to the new program, where we can tell it. */
static const struct packed *usage_before(const struct program *program,
                                         const struct program *previous)
{
    if (program->number == 0)
        return NULL;
    bool follows = previous && previous->number + 1 == program->number && previous->end &&
                   previous->end->usage && !previous->end->target_excluded;
    return follows ? previous->end->usage : program->usage;
}

static void gather_processes(const struct process_tree *tree)
{
    struct program *const *programs = (struct program *const *)tree->programs->pdata;
    for (guint i = 0; i < tree->programs->len;) {
        struct process process = {.id = programs[i]->id, .programs = &programs[i]};
        for (; i < tree->programs->len && programs[i]->id == process.id; i++) {
            programs[i]->usage_before =
                usage_before(programs[i], process.program_count++ ? programs[i - 1] : NULL);
            process.incomplete |=
                !programs[i]->end || programs[i]->unrecorded || programs[i]->traits->wrapper;
        }
        g_array_append_val(tree->processes, process);
    }
}

/* Only damaged records can make a process its own ancestor; walking up must still end. */
static void cut_cycles(GArray *processes)
{
    struct process *first = (struct process *)processes->data;
    g_autofree guint *walked_by = g_new0(guint, processes->len);
    for (guint i = 0; i < processes->len; i++) {
        for (struct process *process = first + i; process && !walked_by[process - first];) {
            walked_by[process - first] = i + 1;
            if (process->parent && walked_by[process->parent - first] == i + 1)
                process->parent = NULL;
            process = (struct process *)process->parent;
        }
    }
}

static int compare_id_with_process(const void *id, const void *process)
{
    return COMPARE(*(const uint64_t *)id, ((const struct process *)process)->id);
}

const struct process *processes_find(const GArray *processes, uint64_t id)
{
    if (processes->len == 0)
        return NULL;
    return bsearch(&id, processes->data, processes->len, sizeof(struct process),
                   compare_id_with_process);
}

uint64_t program_launch_us(const struct program *program)
{
    return program->number == 0 && program->spawn && program->spawn->time_us
               ? program->spawn->time_us
               : program->time_us;
}

const struct program *program_launcher(const struct program *program)
{
    const struct process *process = program->process;
    for (uint32_t i = 1; i < process->program_count; i++)
        if (process->programs[i] == program)
            return process->programs[i - 1];
    const struct process *parent = process->parent;
    uint32_t count = parent ? parent->program_count : 0;
    while (count > 1 && parent->programs[count - 1]->time_us > program_launch_us(program))
        count--;
    return count ? parent->programs[count - 1] : NULL;
}

void process_tree_build(const struct process_tree *tree, GPtrArray *spawns)
{
    sort_distinct(tree->programs, compare_starts, compare_programs);
    sort_distinct(tree->readings, compare_readings, compare_readings);
    guint recorded = tree->programs->len;
    attach_readings(tree, recorded);
    if (tree->programs->len > recorded)
        g_ptr_array_sort(tree->programs, compare_programs);
    guint sorted = tree->programs->len;
    add_unrecorded_execs(tree, sorted);
    add_unrecorded_children(tree, sorted, spawns);
    if (tree->programs->len > sorted)
        g_ptr_array_sort(tree->programs, compare_programs);
    if (tree->run)
        keep_run(tree->programs, tree->run);
    nested_runs_join(tree->programs, tree->runs);

    gather_processes(tree);
    for (guint i = 0; i < tree->processes->len; i++) {
        struct process *process = &g_array_index(tree->processes, struct process, i);
        process->parent = processes_find(tree->processes, process->programs[0]->parent_id);
        for (uint32_t j = 0; j < process->program_count; j++)
            process->programs[j]->process = process;
    }
    cut_cycles(tree->processes);
}
