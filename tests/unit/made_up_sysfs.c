#include "made_up_sysfs.h"

#include "core/config/settings.h"
#include "core/events/event_sysfs.h"
#include "unit.h"

#include <inttypes.h>

static void add_files(const char *folder, const char *files)
{
    g_auto(GStrv) lines = g_strsplit(files, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, "=", 2);
        g_autofree char *path = g_build_filename(folder, parts[0], NULL);
        g_autofree char *content = g_strconcat(parts[1], "\n", NULL);
        scratch_file(path, content);
    }
}

void sysfs_add_pmu(const char *tree, const char *pmu, const char *files)
{
    g_autofree char *folder = g_build_filename(tree, PMU_FOLDER, pmu, NULL);
    add_files(folder, files);
}

void sysfs_add_tracepoint(const char *tree, const char *system, const char *name, const char *id)
{
    g_autofree char *folder = g_build_filename(tree, "kernel/tracing/events", system, name, NULL);
    g_autofree char *files = g_strconcat("enable=0\n../filter=none\nid=", id, NULL);
    add_files(folder, files);
}

const struct resolved *resolve_in(const char *tree, const char *list, const char *presets)
{
    static char memory[SETTINGS_ARENA_SIZE];
    static struct resolved resolved;
    struct arena arena = {memory, memory + sizeof memory};
    struct text why = text_over(resolved.why, sizeof resolved.why);
    resolved.good = events_resolve(
        &resolved.plan, list, &(struct event_sources){&arena, presets, scratch_path(tree)}, &why);
    return &resolved;
}

const char *describe_plan(const struct event_plan *plan)
{
    g_autoptr(GString) words = g_string_new(NULL);
    for (const struct event_code *code = plan->codes; code < plan->codes + plan->count; code++)
        g_string_append_printf(words, "%s%s %u:%" PRIx64 "%s%s%s", words->len ? " " : "",
                               code->name, code->type, code->config[0], code->pmu ? "@" : "",
                               code->pmu ? code->pmu : "",
                               code->flags & EVENT_ONE_CORE_TYPE ? "!" : "");
    return g_intern_string(words->str);
}
