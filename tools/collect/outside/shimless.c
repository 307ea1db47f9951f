#include "collect/outside/shimless.h"

#include "core/base/files.h"
#include "core/base/json_text.h"
#include "core/ring/name_tag.h"

enum { LINE_SIZE = 128 * 1024 };

/* A new list of the NUL-terminated words in one of the process's files. */
static char **read_words(uint32_t pid, const char *file)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/%s", pid, file);
    g_autofree char *content = NULL;
    gsize length = 0;
    g_file_get_contents(path, &content, &length, NULL);
    GPtrArray *words = g_ptr_array_new();
    for (gsize at = 0; at < length; at += strlen(content + at) + 1)
        g_ptr_array_add(words, g_strdup(content + at));
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, FALSE);
}

/* The kernel cuts the name, so that of the file is better where they agree. */
static const char *exe_of(const struct sampled_program *program)
{
    for (GTreeNode *node = g_tree_node_first(program->mappings); node;
         node = g_tree_node_next(node)) {
        const char *name = path_base_name(((struct mapping *)g_tree_node_value(node))->path.start);
        if (strlen(program->name) == NAME_TAG_SIZE - 1 && g_str_has_prefix(name, program->name))
            return name;
    }
    return program->name;
}

static bool still_runs(const struct sampled_program *program)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/comm", program->pid);
    TEXT_ON_STACK(name, 2 * NAME_TAG_SIZE);
    return file_read(&name, path) == 0 && strcmp(name.data, program->name) == 0;
}

/* What names its test and its rank. All are NULL for one that has ended. */
typedef struct {
    char **environment, **arguments;
    char *cwd;
} LiveProgram;

static void live_program_clear(LiveProgram *live)
{
    g_strfreev(live->environment);
    g_strfreev(live->arguments);
    g_free(live->cwd);
    *live = (LiveProgram){0};
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LiveProgram, live_program_clear)

/* A zombie keeps its name, but has no arguments. */
static LiveProgram read_live_program(const struct sampled_program *program)
{
    g_autofree char *cwd_link = g_strdup_printf("/proc/%u/cwd", program->pid);
    LiveProgram live = {.cwd = g_file_read_link(cwd_link, NULL)};
    live.environment = read_words(program->pid, "environ");
    live.arguments = read_words(program->pid, "cmdline");
    if (!live.arguments[0] || !still_runs(program))
        live_program_clear(&live);
    return live;
}

static void add_command(struct text *description, char *const *note, const LiveProgram *live)
{
    json_put_string(description, "cwd", note && note[LAUNCH_CWD][0] ? note[LAUNCH_CWD] : live->cwd);
    if (note && note[LAUNCH_ARGUMENTS][0])
        text_add_all(description, ",", note[LAUNCH_ARGUMENTS]);
    else if (!note && live->arguments)
        line_add_arguments(description, live->arguments);
}

bool shimless_add_start(struct text *text, const struct setup *setup, const struct handoff *handoff,
                        const struct launch_notes *notes, const struct sampled_program *program)
{
    const char *exe = exe_of(program);
    g_auto(LiveProgram) live = read_live_program(program);
    if (!settings_admit(&setup->settings, exe,
                        live.environment ? live.environment : setup->environment))
        return false;
    g_autofree char *buffer = g_malloc(LINE_SIZE);
    struct text description = text_over(buffer, LINE_SIZE);
    line_add_program(&description, &setup->machine, exe, NULL, NULL, &setup->settings);
    g_auto(GStrv) note = launch_notes_read(notes, program->launch_note, program->name);
    if (settings_on(&setup->settings, SETTING_ARGS))
        add_command(&description, note, &live);
    g_autofree char *problem =
        note || live.arguments ? NULL : g_strconcat(exe, PROBLEM_UNDESCRIBED, NULL);
    TEXT_ON_STACK(variables, RECORD_MOST_VARIABLE_BYTES);
    line_add_variables(&variables, live.environment, &setup->settings);
    gint64 age_us = g_get_monotonic_time() - (gint64)program->start_us;
    struct start_line start = {program->owner,
                               program->parent_id,
                               handoff->run,
                               handoff->repeat,
                               (pid_t)program->pid,
                               .origin = ORIGIN_SAMPLED,
                               .program = description.data,
                               .variables = note ? note[LAUNCH_VARIABLES] : variables.data,
                               .problem = problem,
                               .epoch_us = handoff->epoch_us,
                               .date_us = (uint64_t)(g_get_real_time() - age_us),
                               .time_us = program->start_us};
    for (size_t i = 0; i < USAGE_FIELD_COUNT; i++)
        start.usage.fields[i] = RECORD_UNKNOWN;
    static const struct event_plan no_events;
    line_add_start(text, &start, &(struct counter_set){.plan = &no_events});
    return true;
}
