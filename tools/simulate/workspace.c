#include "simulate/workspace.h"

#include "core/record/simulation.h"
#include "support/files/removal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#define COMMAND "command"

static gboolean write_words(const char *workspace, const char *name, char *const *words,
                            GError **error)
{
    g_autofree char *path = g_build_filename(workspace, name, NULL);
    g_autoptr(GString) content = g_string_new(NULL);
    for (; *words; words++)
        g_string_append_len(content, *words, (gssize)strlen(*words) + 1);
    return g_file_set_contents_full(path, content->str, (gssize)content->len,
                                    G_FILE_SET_CONTENTS_NONE, 0666, error);
}

static char **read_words(const char *workspace, const char *name, guint least)
{
    g_autofree char *path = g_build_filename(workspace, name, NULL);
    g_autofree char *content = NULL;
    gsize length = 0;
    g_file_get_contents(path, &content, &length, NULL);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (gsize at = 0; at < length; at += strlen(content + at) + 1)
        g_ptr_array_add(words, content + at);
    g_ptr_array_add(words, NULL);
    return words->len > least ? g_strdupv((char **)words->pdata) : NULL;
}

gboolean workspace_create(const char *workspace, char *const *command, GError **error)
{
    g_autofree char *dumps = g_build_filename(workspace, WORKSPACE_DUMPS, NULL);
    g_autofree char *launcher = g_strconcat(workspace, SIMULATION_LAUNCHER, NULL);
    g_autofree char *tool = g_file_read_link("/proc/self/exe", error);
    if (!tool)
        return FALSE;
    if (g_mkdir_with_parents(dumps, 0777) != 0 || (symlink(tool, launcher) != 0 && errno != EEXIST))
        return refuse(error, "cannot create %s: %s", launcher, g_strerror(errno));
    return write_words(workspace, COMMAND, command, error);
}

bool workspace_remove(const char *workspace)
{
    g_autofree char *path = g_build_filename(workspace, WORKSPACE_LOG, NULL);
    int log = open(path, O_RDWR | O_CLOEXEC);
    bool is_in_use = log >= 0 && flock(log, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (log >= 0)
        close(log);
    if (!is_in_use)
        remove_tree(workspace);
    return !is_in_use;
}

char **workspace_read_command(const char *workspace)
{
    return read_words(workspace, COMMAND, 1);
}

gboolean workspace_write_launch(const char *workspace, uint64_t launch, char *const *words,
                                GError **error)
{
    g_autofree char *name = g_strdup_printf("%" PRIx64, launch);
    return write_words(workspace, name, words, error);
}

char **workspace_read_launch(const char *workspace, uint64_t launch)
{
    g_autofree char *name = g_strdup_printf("%" PRIx64, launch);
    return read_words(workspace, name, LAUNCHED_WORD_COUNT);
}

char **workspace_find_unfinished(const char *workspace, const char *pid)
{
    g_autofree char *folder = g_build_filename(workspace, WORKSPACE_DUMPS, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        struct span rest = span_of(name);
        uint64_t launch;
        if (span_number(span_take(&rest, '.'), 16, &launch) && span_is(rest, pid))
            return workspace_read_launch(workspace, launch);
    }
    return NULL;
}

char *workspace_last_dump(const char *workspace, uint64_t launch, pid_t pid)
{
    return g_strdup_printf("%s/" WORKSPACE_DUMPS "/%" PRIx64 ".%d", workspace, launch, pid);
}

uint64_t launch_fork_id(uint64_t launch, pid_t pid)
{
    const uint64_t identity[] = {launch, (uint64_t)pid};
    return span_hash((struct span){(const char *)identity, sizeof identity});
}
