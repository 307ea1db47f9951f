#include "table/keys/build_inputs.h"

#include "core/base/files.h"
#include "core/record/build_files.h"
#include "records/process_tree.h"

/* A compile or a link. What it starts is part of it, unless it has several sources. */
struct step {
    const char *name;
    bool has_several_sources;
    /* With several: the last of its compiles, and the file that this wrote. */
    struct step *last_part;
    const char *last_output;
};

struct finder {
    const struct dataset *dataset;
    struct pool *pool;
    GHashTable *tools;   /* by the name of a program */
    GHashTable *folders; /* by run: the one that holds those in which its top processes started */
    GHashTable *steps;   /* by program */
    GHashTable
        *starters; /* by program: the name of the step that it started, or NULL for several */
};

static bool is_shell(const struct program *program)
{
    return program->exe && program->arguments && program->arguments[0] && program->arguments[1] &&
           g_strv_contains((const char *const[]){"sh", "dash", "bash", NULL}, program->exe);
}

/* A script, whose seds and shells cost as much as a small compile. */
static bool is_libtool_at_work(const struct program *program)
{
    return ((is_shell(program) && strcmp(path_base_name(program->arguments[1]), "libtool") == 0) ||
            strcmp(program->exe, "libtool") == 0) &&
           (g_strv_contains(program->arguments, "--mode=compile") ||
            g_strv_contains(program->arguments, "--mode=link"));
}

static enum build_tool tool_of(const struct finder *finder, const struct program *program)
{
    if (!program->exe || !program->arguments || program_is_fork(program))
        return TOOL_NONE;
    gpointer tool;
    if (!g_hash_table_lookup_extended(finder->tools, program->exe, NULL, &tool)) {
        tool = GINT_TO_POINTER(build_tool_of(program->exe));
        g_hash_table_insert(finder->tools, (gpointer)program->exe, tool);
    }
    return is_libtool_at_work(program) ? TOOL_COMPILER : (enum build_tool)GPOINTER_TO_INT(tool);
}

static void find_files(struct build_files *files, const struct program *program,
                       enum build_tool tool)
{
    const struct traits *traits = program->traits;
    if (!traits->source_file && !traits->output_file) {
        build_files_find(files, tool, program->arguments);
        return;
    }
    g_strlcpy(files->source, span_of(traits->source_file).start, sizeof files->source);
    g_strlcpy(files->output, span_of(traits->output_file).start, sizeof files->output);
    files->source_count = traits->source_file ? 1 + traits->more_source_files : 0;
}

/* The length of the deepest folder that holds both; 0 for the root. */
static size_t shared_length(const char *left, const char *right)
{
    size_t shared = 0;
    for (size_t i = 0;; i++) {
        if ((left[i] == '/' || !left[i]) && (right[i] == '/' || !right[i]))
            shared = i;
        if (left[i] != right[i] || !left[i])
            return shared;
    }
}

static void find_folders(const struct finder *finder)
{
    for (guint i = 0; i < finder->dataset->processes->len; i++) {
        const struct process *process =
            &g_array_index(finder->dataset->processes, struct process, i);
        const struct program *top = process->programs[0];
        if (process->parent || !top->cwd || top->cwd[0] != '/')
            continue;
        g_autofree char *cwd = g_canonicalize_filename(top->cwd, NULL);
        const char *known = g_hash_table_lookup(finder->folders, GSIZE_TO_POINTER(top->run));
        g_hash_table_insert(
            finder->folders, GSIZE_TO_POINTER(top->run),
            (gpointer)pool_intern(finder->pool, cwd, shared_length(cwd, known ? known : cwd)));
    }
}

/* As seen from where the run began, so that two checkouts give the same names, and two folders'
 * util.c do not. Only text is looked at: the files may be on another machine. */
static char *name_of_path(const struct finder *finder, const struct program *program,
                          const char *path)
{
    const char *folder = g_hash_table_lookup(finder->folders, GSIZE_TO_POINTER(program->run));
    if (!folder || !program->cwd || program->cwd[0] != '/')
        return g_strdup(path);
    g_autofree char *whole = g_canonicalize_filename(path, program->cwd);
    size_t shared = shared_length(whole, folder);
    if (shared == 0 || !whole[shared])
        return g_steal_pointer(&whole);
    GString *name = g_string_new(NULL);
    for (const char *rest = folder + shared; *rest; rest++)
        if (*rest == '/')
            g_string_append(name, "../");
    return g_string_free(g_string_append(name, whole + shared + 1), FALSE);
}

static bool is_real_file(const char *path)
{
    return path[0] && strcmp(path, "-") != 0 && !g_str_has_prefix(path, "/dev/");
}

/* NULL for a command such as `cc --version`. */
static struct step *new_step(const struct finder *finder, const struct program *program,
                             const struct build_files *files)
{
    bool has_output = files->source_count != 1 && is_real_file(files->output);
    if (!has_output && !is_real_file(files->source))
        return NULL;
    g_autofree char *path =
        name_of_path(finder, program, has_output ? files->output : files->source);
    g_autofree char *name =
        has_output || files->source_count == 1
            ? g_utf8_make_valid(path, -1)
            : g_strdup_printf("%s and %ju more", path, (uintmax_t)files->source_count - 1);
    struct step *step = pool_take(finder->pool, sizeof *step);
    step->name = pool_intern_string(finder->dataset->pool, name);
    step->has_several_sources = files->source_count > 1;
    return step;
}

/* `cc a.c b.c` runs a compiler for each, and then an assembler on what that has written. */
static struct step *part_of(const struct finder *finder, struct step *whole,
                            const struct program *program, enum build_tool tool)
{
    struct build_files files;
    find_files(&files, program, tool);
    if (tool == TOOL_ASSEMBLER && whole->last_part &&
        (files.source_count == 0 || strcmp(files.source, whole->last_output) == 0))
        return whole->last_part;
    struct step *part = files.source_count == 1 ? new_step(finder, program, &files) : NULL;
    if (!part)
        return whole;
    whole->last_output = pool_intern_string(finder->pool, files.output);
    return whole->last_part = part;
}

/* A fork that goes on to exec, or the shell of a rule. */
static bool only_starts(const struct program *program)
{
    return (program_is_fork(program) && program->end && program->end->reason == REASON_EXEC) ||
           (is_shell(program) && strcmp(program->arguments[1], "-c") == 0);
}

/* The step gets such a program itself, but not the other things that it starts. */
static void note_starters(const struct finder *finder, const struct program *program,
                          const char *name)
{
    while ((program = program_launcher(program)) && only_starts(program)) {
        gpointer known;
        bool is_known = g_hash_table_lookup_extended(finder->starters, program, NULL, &known);
        if (is_known && (known == name || !known))
            return;
        g_hash_table_insert(finder->starters, (gpointer)program, is_known ? NULL : (gpointer)name);
    }
}

/* Its launcher has been placed. */
static void place(const struct finder *finder, const struct program *program)
{
    struct step *step = g_hash_table_lookup(finder->steps, program_launcher(program));
    enum build_tool tool = tool_of(finder, program);
    if (tool != TOOL_NONE && step && step->has_several_sources) {
        step = part_of(finder, step, program, tool);
    } else if (tool != TOOL_NONE && !step) {
        struct build_files files;
        find_files(&files, program, tool);
        step = new_step(finder, program, &files);
        if (step)
            note_starters(finder, program, step->name);
    }
    if (step)
        g_hash_table_insert(finder->steps, (gpointer)program, step);
}

/* A parent may write its spawn line after its child has started others. */
static int compare_launches(gconstpointer a, gconstpointer b)
{
    const struct program *left = *(struct program *const *)a, *right = *(struct program *const *)b;
    return COMPARE(MIN(program_launch_us(left), left->time_us),
                   MIN(program_launch_us(right), right->time_us));
}

static bool has_build_tools(const struct finder *finder)
{
    for (guint i = 0; i < finder->dataset->programs->len; i++)
        if (tool_of(finder, finder->dataset->programs->pdata[i]) != TOOL_NONE)
            return true;
    return false;
}

static void place_all(const struct finder *finder, GHashTable *inputs)
{
    g_autoptr(GPtrArray) programs = g_ptr_array_copy(finder->dataset->programs, NULL, NULL);
    g_ptr_array_sort(programs, compare_launches);
    find_folders(finder);
    for (guint i = 0; i < programs->len; i++)
        place(finder, programs->pdata[i]);
    for (guint i = 0; i < programs->len; i++) {
        const struct step *step = g_hash_table_lookup(finder->steps, programs->pdata[i]);
        const char *name =
            step ? step->name : g_hash_table_lookup(finder->starters, programs->pdata[i]);
        if (name)
            g_hash_table_insert(inputs, programs->pdata[i], (gpointer)name);
    }
}

GHashTable *build_inputs_find(const struct dataset *dataset)
{
    g_autoptr(GHashTable) tools = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) folders = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) steps = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) starters = g_hash_table_new(NULL, NULL);
    struct finder finder = {dataset, pool_new(NULL), tools, folders, steps, starters};
    GHashTable *inputs = g_hash_table_new(NULL, NULL);
    if (has_build_tools(&finder))
        place_all(&finder, inputs);
    pool_free(finder.pool);
    return inputs;
}
