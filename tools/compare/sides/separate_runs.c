#include "compare/sides/separate_runs.h"

#include "records/runs.h"
#include "table/repeats.h"

#include <inttypes.h>

enum { SHELLS_SIGNAL_BASE = 128, SHELLS_INTERRUPTED = 130 };

/* One time that a command ran. There is one for each of the dataset's runs, in their order. */
struct turn {
    const struct run *run;
    const struct program *first;
    uint64_t id; /* the two that it is to have */
    uint32_t repeat;
};

enum plan { NOTHING_TO_JOIN, CAN_JOIN, CANNOT_JOIN };

/* NULL for a program that no recorded run started. */
static struct turn *turn_of(const struct dataset *dataset, struct turn *turns,
                            const struct program *program)
{
    const struct run *run = dataset_find_run(dataset, program->run, program->traits->repeat);
    return run ? &turns[run - run_at(dataset, 0)] : NULL;
}

/* Returns whether every program has a turn. */
static bool find_first_programs(const struct dataset *dataset, struct turn *turns)
{
    bool all_found = true;
    for (guint i = 0; i < dataset->programs->len; i++) {
        const struct program *program = dataset->programs->pdata[i];
        struct turn *turn = turn_of(dataset, turns, program);
        all_found &= turn != NULL;
        if (turn && program->number == 0 && !program->process->parent &&
            (!turn->first || program->date_us < turn->first->date_us))
            turn->first = program;
    }
    return all_found;
}

/* Equal for the runs of one command. The ranks of a job differ in their variables. Strings and
 * lists are interned, so their addresses stand for them. */
static char *command_of(const struct turn *turn)
{
    const struct program *first = turn->first;
    if (!first || !turn->run->arguments[0])
        return g_strdup_printf("%" PRIx64, turn->run->id);
    GString *command = g_string_new(NULL);
    g_string_printf(command, "%p %p %p %p", (void *)first->cwd, (void *)first->test,
                    (void *)first->traits->label, (void *)first->variables);
    for (const char *const *word = turn->run->arguments; *word; word++)
        g_string_append_printf(command, " %p", (void *)*word);
    return g_string_free(command, FALSE);
}

static int compare_dates(gconstpointer a, gconstpointer b)
{
    const struct turn *left = *(struct turn *const *)a, *right = *(struct turn *const *)b;
    return COMPARE(left->first ? left->first->date_us : 0,
                   right->first ? right->first->date_us : 0);
}

/* The number of turns that most commands have; of two such numbers, the smaller. */
static guint usual_turn_count(const GList *commands, guint most)
{
    g_autofree guint *tally = g_new0(guint, most + 1);
    for (const GList *each = commands; each; each = each->next)
        tally[((const GPtrArray *)each->data)->len]++;
    guint usual = 1;
    for (guint count = 1; count <= most; count++)
        usual = tally[count] > tally[usual] ? count : usual;
    return usual;
}

/* A command may run several times in each repeat, as in a lit test with two equal lines. It may
 * also lack a few repeats, which its rows then show. */
static bool number_turns(GPtrArray *of_command, guint repeats)
{
    struct turn **turns = (struct turn **)of_command->pdata;
    guint count = of_command->len, in_each = MAX(count / repeats, 1);
    if (count < repeats ? 2 * count <= repeats : count % repeats != 0)
        return false;
    g_ptr_array_sort(of_command, compare_dates);
    for (guint i = 0; i < count; i++) {
        if (in_each > 1 && turns[i]->run->repeat)
            return false;
        turns[i]->id = turns[i % in_each]->run->id;
        turns[i]->repeat = repeats - count / in_each + i / in_each + 1;
    }
    return true;
}

static enum plan plan_turns(const struct dataset *dataset, struct turn *turns)
{
    bool can_join = find_first_programs(dataset, turns), has_separate = false;
    g_autoptr(GHashTable) by_command =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < dataset->runs->len; i++) {
        turns[i].run = run_at(dataset, i);
        g_autofree char *command = command_of(&turns[i]);
        GPtrArray *same = g_hash_table_lookup(by_command, command);
        if (!same) {
            same = g_ptr_array_new();
            g_hash_table_insert(by_command, g_steal_pointer(&command), same);
        }
        g_ptr_array_add(same, &turns[i]);
        has_separate |= ((const struct turn *)same->pdata[0])->run->id != turns[i].run->id;
    }
    if (!has_separate)
        return NOTHING_TO_JOIN;
    g_autoptr(GList) commands = g_hash_table_get_values(by_command);
    guint repeats = usual_turn_count(commands, dataset->runs->len);
    for (const GList *each = commands; each; each = each->next)
        can_join &= number_turns(each->data, repeats);
    return !can_join || repeats > MOST_REPEATS ? CANNOT_JOIN
           : repeats > 1                       ? CAN_JOIN
                                               : NOTHING_TO_JOIN;
}

static void join(struct dataset *dataset, struct turn *turns)
{
    for (guint i = 0; i < dataset->programs->len; i++) {
        struct program *program = dataset->programs->pdata[i];
        const struct turn *turn = turn_of(dataset, turns, program);
        struct traits traits = *program->traits;
        traits.repeat = turn->repeat;
        program->traits = pool_intern(dataset->pool, &traits, sizeof traits);
        program->run = turn->id;
    }
    for (guint i = 0; i < dataset->runs->len; i++) {
        struct run *run = &g_array_index(dataset->runs, struct run, i);
        run->id = turns[i].id;
        run->repeat = turns[i].repeat;
        /* A signal did not end this repeating, so it is a failure like any other. */
        if (run_was_cut_short(run))
            run->status = run->signal ? SHELLS_SIGNAL_BASE + run->signal : SHELLS_INTERRUPTED;
        run->signal = 0;
        run->interrupted = run->timed_out = false;
    }
    runs_sort(dataset->runs);
}

bool separate_runs_divide(const struct dataset *dataset)
{
    g_autofree struct turn *turns = g_new0(struct turn, dataset->runs->len);
    return plan_turns(dataset, turns) != CANNOT_JOIN;
}

void separate_runs_make_repeats(struct dataset *dataset)
{
    g_autofree struct turn *turns = g_new0(struct turn, dataset->runs->len);
    if (plan_turns(dataset, turns) == CAN_JOIN)
        join(dataset, turns);
}
