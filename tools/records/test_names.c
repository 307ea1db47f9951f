#include "records/test_names.h"

#include "records/test_rules.h"

#include <string.h>

/* A topmost recorded program, and all that it started. */
struct tree {
    struct test around; /* that the top was already in */
    bool has_tests;     /* of its own: it is then a harness, whatever is around it */
};

/* What holds for a program from its start. */
struct standing {
    struct tree *tree;
    const char *marked; /* by the user; it holds whenever the variables give no name */
    struct test test;
};

struct test_names {
    struct pool *pool; /* the dataset's */
    struct pool *own_pool;
    enum test_depth depth;
    struct test_lists *lists;
    GHashTable *standings; /* by program */
    GHashTable *endings;   /* for each run and ending of a test file's path, the file, or "" */
};

static bool is_fork(const struct program *program)
{
    return g_strcmp0(program->origin, "fork") == 0;
}

static uint64_t launch_time(const struct program *program)
{
    return program->number == 0 && program->spawned_us ? program->spawned_us : program->time_us;
}

static const struct program *launcher_of(const struct program *program)
{
    const struct process *process = program->process;
    for (uint32_t i = 1; i < process->program_count; i++)
        if (process->programs[i] == program)
            return process->programs[i - 1];
    const struct process *parent = process->parent;
    uint32_t count = parent ? parent->program_count : 0;
    while (count > 1 && parent->programs[count - 1]->time_us > launch_time(program))
        count--;
    return count ? parent->programs[count - 1] : NULL;
}

/* The launcher's. It may have changed them again before its child wrote a start line. */
static const struct variable *variables_at_launch(const struct program *launcher,
                                                  const struct program *program)
{
    if (is_fork(program))
        return program->variables;
    size_t first = 0;
    for (size_t end = launcher->reading_count; first < end;) {
        size_t middle = (first + end) / 2;
        if (launcher->readings[middle]->time_us <= launch_time(program))
            first = middle + 1;
        else
            end = middle;
    }
    while (first-- > 0)
        if (launcher->readings[first]->variables)
            return launcher->readings[first]->variables;
    return launcher->variables;
}

/* The first test that the clues show, and that the variables `before` did not. */
static struct test new_test(struct test_clues clues, const struct variable *before)
{
    struct test_clues earlier = clues;
    earlier.variables = before;
    earlier.arguments = NULL;
    for (const struct test_rule *rule = test_rules; rule->runner; rule++) {
        if (!rule->reads_arguments && clues.variables == before)
            continue;
        struct test test = test_rule_apply(rule, &clues);
        struct test old = test_is_known(test) ? test_rule_apply(rule, &earlier) : test;
        if (test.name != old.name || test.file != old.file)
            return test;
    }
    return (struct test){0};
}

static struct test choose(const struct test_names *names, struct test outer, struct test inner)
{
    bool inner_counts = names->depth == TEST_INNERMOST || !test_is_known(outer);
    return inner_counts && test_is_known(inner) ? inner : outer;
}

static struct test test_during(const struct test_names *names, const struct program *program,
                               const struct variable *variables)
{
    const struct standing *standing = g_hash_table_lookup(names->standings, program);
    if (variables == program->variables)
        return standing->test;
    struct test_clues clues = {names->pool, names->lists, program, .variables = variables};
    return choose(names, standing->test, new_test(clues, program->variables));
}

static const char *marked_during(const struct test_names *names, const struct program *program,
                                 const struct variable *variables)
{
    const struct standing *standing = g_hash_table_lookup(names->standings, program);
    const char *marked = test_marked(program, variables);
    return marked ? marked : standing->marked;
}

/* Its launcher's is known. */
static void add_standing(struct test_names *names, const struct program *program,
                         const struct program *launcher)
{
    struct standing *standing = pool_take(names->own_pool, sizeof *standing);
    struct test_clues clues = {names->pool, names->lists,       program,
                               launcher,    program->variables, NULL};
    clues.arguments = is_fork(program) ? NULL : program->arguments;
    standing->marked = test_marked(program, program->variables);
    if (launcher) {
        const struct variable *before = variables_at_launch(launcher, program);
        standing->tree = ((struct standing *)g_hash_table_lookup(names->standings, launcher))->tree;
        standing->test =
            choose(names, test_during(names, launcher, before), new_test(clues, before));
        if (!standing->marked && !variable_value(program->variables, "PRETALLY_TEST"))
            standing->marked = marked_during(names, launcher, before);
    } else {
        standing->tree = pool_take(names->own_pool, sizeof *standing->tree);
        standing->tree->around = new_test(clues, NULL);
        /* A list is the run's own, so what is on it is no runner around the run. */
        if (clues.arguments)
            standing->test.name = test_lists_match(names->lists, program, NULL);
    }
    g_hash_table_insert(names->standings, (gpointer)program, standing);
}

/* Without recursion: a chain of processes can be very long. */
static void add_standings(struct test_names *names, const struct program *program,
                          GPtrArray *waiting)
{
    for (; program && !g_hash_table_contains(names->standings, program);
         program = launcher_of(program))
        g_ptr_array_add(waiting, (gpointer)program);
    while (waiting->len > 0) {
        const struct program *next = g_ptr_array_steal_index(waiting, waiting->len - 1);
        add_standing(names, next, program);
        program = next;
    }
}

/* The next longer ending of the path, from its base name on; NULL after the whole. */
static const char *longer_ending(const char *path, const char *ending)
{
    if (ending == path)
        return NULL;
    const char *slash = g_strrstr_len(path, ending ? ending - path - 1 : -1, "/");
    return slash ? slash + 1 : path;
}

static char *ending_key(const struct program *program, const char *ending)
{
    return g_strdup_printf("%" G_GINT64_MODIFIER "x %s", program->run, ending);
}

static void add_endings(struct test_names *names, const struct program *program, const char *file)
{
    for (const char *ending = NULL; file && (ending = longer_ending(file, ending));) {
        char *key = ending_key(program, ending);
        const char *known = g_hash_table_lookup(names->endings, key);
        g_hash_table_insert(names->endings, key, (gpointer)(!known || known == file ? file : ""));
    }
}

/* A file is called by as little of its path as tells it from the run's other files, so that a test
 * has the same name in every checkout. */
static const char *full_name(const struct test_names *names, const struct program *program,
                             struct test test)
{
    if (!test.file)
        return test.name;
    const char *shortest = test.file;
    for (const char *ending = NULL; (ending = longer_ending(test.file, ending));) {
        g_autofree char *key = ending_key(program, shortest = ending);
        const char *known = g_hash_table_lookup(names->endings, key);
        if (!known || known == test.file)
            break;
    }
    g_autofree char *name = g_strconcat(shortest, test.name ? "::" : NULL, test.name, NULL);
    return pool_intern_string(names->pool, name);
}

static void survey(struct test_names *names, const struct program *program)
{
    const struct standing *standing = g_hash_table_lookup(names->standings, program);
    struct tree *tree = standing->tree;
    tree->has_tests |= test_is_known(standing->test);
    for (size_t i = 0; !tree->has_tests && i < program->reading_count; i++)
        if (program->readings[i]->variables)
            tree->has_tests =
                test_is_known(test_during(names, program, program->readings[i]->variables));
    add_endings(names, program, standing->test.file);
    if (!program->process->parent)
        add_endings(names, program, tree->around.file);
}

struct test_names *test_names_new(const struct dataset *dataset, enum test_depth depth)
{
    struct test_names *names = g_new(struct test_names, 1);
    *names = (struct test_names){dataset->pool,
                                 pool_new(NULL),
                                 depth,
                                 test_lists_new(dataset),
                                 g_hash_table_new(NULL, NULL),
                                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (guint i = 0; i < dataset->programs->len; i++) {
        add_standings(names, dataset->programs->pdata[i], waiting);
        survey(names, dataset->programs->pdata[i]);
    }
    return names;
}

void test_names_free(struct test_names *names)
{
    pool_free(names->own_pool);
    test_lists_free(names->lists);
    g_hash_table_unref(names->standings);
    g_hash_table_unref(names->endings);
    g_free(names);
}

const char *test_names_find(struct test_names *names, const struct program *program,
                            const struct variable *variables)
{
    const char *marked = marked_during(names, program, variables);
    if (marked || program->test)
        return marked ? marked : program->test;
    const struct tree *tree =
        ((const struct standing *)g_hash_table_lookup(names->standings, program))->tree;
    return full_name(names, program,
                     tree->has_tests ? test_during(names, program, variables) : tree->around);
}

bool dataset_has_tests(const struct dataset *dataset)
{
    struct test_names *names = test_names_new(dataset, TEST_OUTERMOST);
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    for (guint i = 0; g_hash_table_size(found) < 2 && i < dataset->programs->len; i++) {
        const struct program *program = dataset->programs->pdata[i];
        g_hash_table_add(found, (gpointer)test_names_find(names, program, program->variables));
        for (size_t j = 0; j < program->reading_count; j++)
            if (program->readings[j]->variables)
                g_hash_table_add(found, (gpointer)test_names_find(names, program,
                                                                  program->readings[j]->variables));
    }
    test_names_free(names);
    return g_hash_table_size(found) > 1;
}
