#include "suites/test_names.h"

#include "records/process_tree.h"
#include "suites/test_files.h"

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
    bool has_phases;
    const struct program *source; /* the nearest ancestor that has phases */
    uint64_t left_source_us;
};

struct test_names {
    struct pool *pool; /* the dataset's */
    struct pool *own_pool;
    enum test_depth depth;
    struct test_lists *lists;
    struct test_files *files;
    GHashTable *standings; /* by program */
    GHashTable *lost; /* by reading: the variables that a running test had before it lost them */
};

static size_t readings_until(const struct program *program, uint64_t time_us)
{
    size_t first = 0;
    for (size_t end = program->reading_count; first < end;) {
        size_t middle = (first + end) / 2;
        if (program->readings[middle]->time_us <= time_us)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static const struct variable *variables_at(const struct program *program, uint64_t time_us)
{
    for (size_t i = readings_until(program, time_us); i-- > 0;)
        if (program->readings[i]->variables)
            return program->readings[i]->variables;
    return program->variables;
}

/* The launcher's. It may have changed them again before its child wrote a start line. */
static const struct variable *variables_at_launch(const struct program *launcher,
                                                  const struct program *program)
{
    return program_is_fork(program) ? program->variables
                                    : variables_at(launcher, program_launch_us(program));
}

static void note_lost_variables(struct test_names *names, const struct program *program)
{
    const struct variable *kept = program->variables, *now = kept;
    for (size_t i = 0; i < program->reading_count; i++) {
        const struct reading *reading = program->readings[i];
        now = reading->variables ? reading->variables : now;
        if (test_lost_its_variable(kept, now))
            g_hash_table_insert(names->lost, (gpointer)reading, (gpointer)kept);
        else
            kept = now;
    }
}

/* `variables` are the program's at that time. */
static const struct variable *with_lost_variable(const struct test_names *names,
                                                 const struct program *program, uint64_t time_us,
                                                 const struct variable *variables)
{
    size_t count = g_hash_table_size(names->lost) ? readings_until(program, time_us) : 0;
    const struct variable *kept =
        count ? g_hash_table_lookup(names->lost, program->readings[count - 1]) : NULL;
    return test_lost_its_variable(kept, variables) ? kept : variables;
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

static bool standings_equal(const struct standing *left, const struct standing *right)
{
    return left->tree == right->tree && left->marked == right->marked &&
           left->test.name == right->test.name && left->test.file == right->test.file &&
           left->test.given == right->test.given && left->has_phases == right->has_phases &&
           left->source == right->source && left->left_source_us == right->left_source_us;
}

/* `before` is the launcher's variables. Without a launcher, the program is the top of its tree. */
static void enter(const struct test_names *names, struct standing *standing,
                  const struct program *program, const struct program *launcher,
                  const struct variable *before)
{
    struct test_clues clues = {names->pool, names->lists,       program,
                               launcher,    program->variables, NULL};
    clues.arguments = program_is_fork(program) ? NULL : program->arguments;
    if (launcher) {
        standing->test = choose(names, standing->test, new_test(clues, before));
        return;
    }
    standing->tree->around = new_test(clues, NULL);
    /* A list is the run's own, so what is on it is no runner around the run. */
    if (clues.arguments)
        standing->test.name = test_lists_match(names->lists, program, NULL);
}

/* The programs that the filter left out name a test as if they had been recorded. */
static void enter_past_left_out(const struct test_names *names, struct standing *standing,
                                const struct program *program, const struct program *launcher,
                                const struct variable *before)
{
    struct program earlier;
    const struct left_out *each = program_is_fork(program) ? NULL : program->traits->left_out;
    for (; each && each->exe; each++) {
        struct program left_out = {.run = program->run,
                                   .exe = each->exe,
                                   .cwd = each->cwd,
                                   .traits = program->traits,
                                   .arguments = each->arguments,
                                   .variables = each->variables};
        enter(names, standing, &left_out, launcher, before);
        earlier = left_out;
        launcher = &earlier;
        before = each->variables;
    }
    enter(names, standing, program, launcher, before);
}

/* Its launcher's is known, and most programs share it. */
static void add_standing(struct test_names *names, const struct program *program,
                         const struct program *launcher)
{
    struct standing *standing = &(struct standing){0};
    const struct standing *above = g_hash_table_lookup(names->standings, launcher);
    standing->marked = test_marked(program, program->variables);
    for (size_t i = 0; i < program->reading_count; i++)
        standing->has_phases |= program->readings[i]->variables != NULL;
    if (launcher) {
        const struct variable *before = variables_at_launch(launcher, program);
        bool is_source = above->has_phases && launcher->process != program->process;
        standing->tree = above->tree;
        standing->source = is_source ? launcher : above->source;
        standing->left_source_us = is_source ? program_launch_us(program) : above->left_source_us;
        const struct variable *whole =
            with_lost_variable(names, launcher, program_launch_us(program), before);
        standing->test = choose(
            names, test_during(names, launcher, whole),
            test_of_thread(names->pool, launcher, program->spawn ? program->spawn->test : NULL));
        enter_past_left_out(names, standing, program, launcher, before);
        if (!standing->marked && !variable_value(program->variables, "PRETALLY_TEST"))
            standing->marked = marked_during(names, launcher, before);
    } else {
        standing->tree = pool_take(names->own_pool, sizeof *standing->tree);
        enter_past_left_out(names, standing, program, NULL, NULL);
    }
    const struct standing *kept =
        above && standings_equal(standing, above)
            ? above
            : memcpy(pool_take(names->own_pool, sizeof *standing), standing, sizeof *standing);
    g_hash_table_insert(names->standings, (gpointer)program, (gpointer)kept);
    note_lost_variables(names, program);
}

/* Without recursion: a chain of processes can be very long. */
static void add_standings(struct test_names *names, const struct program *program,
                          GPtrArray *waiting)
{
    for (; program && !g_hash_table_contains(names->standings, program);
         program = program_launcher(program))
        g_ptr_array_add(waiting, (gpointer)program);
    while (waiting->len > 0) {
        const struct program *next = g_ptr_array_steal_index(waiting, waiting->len - 1);
        add_standing(names, next, program);
        program = next;
    }
}

static const char *full_name(const struct test_names *names, const struct program *program,
                             struct test test)
{
    if (!test.file)
        return test.name;
    g_autofree char *name = g_strconcat(test_files_name(names->files, program->run, test),
                                        test.name ? "::" : NULL, test.name, NULL);
    return pool_intern_string(names->pool, name);
}

static void survey(struct test_names *names, const struct program *program)
{
    const struct standing *standing = g_hash_table_lookup(names->standings, program);
    struct tree *tree = standing->tree;
    tree->has_tests |= test_is_known(standing->test);
    for (size_t i = 0; !tree->has_tests && i < program->reading_count; i++)
        tree->has_tests =
            reading_thread_test(program->readings[i]) ||
            (program->readings[i]->variables &&
             test_is_known(test_during(names, program, program->readings[i]->variables)));
    test_files_add(names->files, program->run, standing->test);
    if (!program->process->parent)
        test_files_add(names->files, program->run, tree->around);
}

struct test_names *test_names_new(const struct dataset *dataset, enum test_depth depth)
{
    struct test_names *names = g_new(struct test_names, 1);
    *names = (struct test_names){dataset->pool,
                                 pool_new(NULL),
                                 depth,
                                 test_lists_new(dataset),
                                 test_files_new(),
                                 g_hash_table_new(NULL, NULL),
                                 g_hash_table_new(NULL, NULL)};
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (guint i = 0; i < dataset->programs->len; i++) {
        add_standings(names, dataset->programs->pdata[i], waiting);
        survey(names, dataset->programs->pdata[i]);
    }
    return names;
}

struct test_files *test_names_files(struct test_names *names)
{
    return names->files;
}

void test_names_pair(struct test_names *one, struct test_names *other)
{
    g_autoptr(GHashTable) of_one = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) of_other = g_hash_table_new(g_str_hash, g_str_equal);
    test_files_list(one->files, of_one);
    test_files_list(other->files, of_other);
    test_files_follow(one->files, of_other);
    test_files_follow(other->files, of_one);
}

void test_names_free(struct test_names *names)
{
    pool_free(names->own_pool);
    test_lists_free(names->lists);
    test_files_free(names->files);
    g_hash_table_unref(names->standings);
    g_hash_table_unref(names->lost);
    g_free(names);
}

const char *test_names_of_thread(struct test_names *names, const struct program *program,
                                 uint64_t time_us, const struct variable *variables,
                                 const char *thread)
{
    const char *marked = marked_during(names, program, variables);
    if (marked || program->test)
        return marked ? marked : program->test;
    const struct tree *tree =
        ((const struct standing *)g_hash_table_lookup(names->standings, program))->tree;
    variables = with_lost_variable(names, program, time_us, variables);
    if (!tree->has_tests)
        return full_name(names, program, tree->around);
    return full_name(names, program,
                     choose(names, test_during(names, program, variables),
                            test_of_thread(names->pool, program, thread)));
}

const char *test_names_find(struct test_names *names, const struct program *program,
                            uint64_t time_us, const struct variable *variables)
{
    return test_names_of_thread(names, program, time_us, variables, NULL);
}

const char *test_names_at(struct test_names *names, const struct program *program, uint64_t time_us)
{
    return test_names_find(names, program, time_us, variables_at(program, time_us));
}

const char *test_names_ended_before(struct test_names *names, const struct program *program)
{
    const struct standing *standing = g_hash_table_lookup(names->standings, program);
    if (program->number > 0 || !standing->source)
        return NULL;
    const char *name = test_names_at(names, standing->source, standing->left_source_us);
    bool is_late = name != test_names_at(names, standing->source, program_launch_us(program)) &&
                   name == test_names_find(names, program, program->time_us, program->variables);
    return is_late ? name : NULL;
}

bool test_names_tell_apart(struct test_names *names, const struct dataset *dataset)
{
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    for (guint i = 0; g_hash_table_size(found) < 2 && i < dataset->programs->len; i++) {
        const struct program *program = dataset->programs->pdata[i];
        const char *name = test_names_find(names, program, program->time_us, program->variables);
        g_hash_table_add(found, (gpointer)name);
        /* Its runner would be the harness, had the filter not left it out. */
        const struct standing *standing = g_hash_table_lookup(names->standings, program);
        if (test_is_known(standing->test) && !standing->marked && !program->test)
            return true;
        for (size_t j = 0; j < program->reading_count; j++) {
            const struct reading *reading = program->readings[j];
            if (reading->variables)
                name = test_names_find(names, program, reading->time_us, reading->variables);
            g_hash_table_add(found, (gpointer)name);
            if (reading_thread_test(reading))
                g_hash_table_add(found, (gpointer)test_names_of_thread(
                                            names, program, reading->time_us, program->variables,
                                            reading_thread_test(reading)));
        }
    }
    return g_hash_table_size(found) > 1;
}
