#include "collect/outside/tasks.h"

#include "core/base/files.h"

#include <stdlib.h>

static void add_id(const char *name, void *ids)
{
    pid_t id = (pid_t)strtol(name, NULL, 10);
    if (id > 0)
        g_array_append_val(ids, id);
}

static int compare_ids(gconstpointer left, gconstpointer right)
{
    return *(const pid_t *)left - *(const pid_t *)right;
}

static void sort_without_repeats(GArray *ids)
{
    g_array_sort(ids, compare_ids);
    guint kept = 0;
    for (guint i = 0; i < ids->len; i++)
        if (kept == 0 || g_array_index(ids, pid_t, i) != g_array_index(ids, pid_t, kept - 1))
            g_array_index(ids, pid_t, kept++) = g_array_index(ids, pid_t, i);
    g_array_set_size(ids, kept);
}

GArray *tasks_list_threads(const struct tasks *tasks)
{
    g_autoptr(GArray) everyone = g_array_new(FALSE, FALSE, sizeof(pid_t));
    if (!tasks->ids)
        folder_each("/proc", add_id, everyone);
    const GArray *ids = tasks->ids ? tasks->ids : everyone;
    GArray *threads = g_array_new(FALSE, FALSE, sizeof(pid_t));
    for (guint i = 0; i < ids->len; i++) {
        pid_t id = g_array_index(ids, pid_t, i);
        g_autofree char *folder = g_strdup_printf("/proc/%d/task", id);
        if (tasks->are_threads)
            g_array_append_val(threads, id);
        else
            folder_each(folder, add_id, threads);
    }
    sort_without_repeats(threads);
    return threads;
}

/* A process's own stat would add up all its threads, each time that it is read. */
bool task_is_alive(pid_t id, bool is_thread)
{
    /* Counted from the field after the name. */
    enum { STATE = 1, THREAD_COUNT = 18 };
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/stat", id, id);
    TEXT_ON_STACK(stat, 1024);
    if (file_read(&stat, path) != 0 || !strrchr(stat.data, ')'))
        return false;
    g_auto(GStrv) fields = g_strsplit(strrchr(stat.data, ')'), " ", -1);
    if (g_strv_length(fields) <= THREAD_COUNT)
        return false;
    /* The first thread stays a zombie for as long as the others live. */
    return !strchr("ZX", fields[STATE][0]) ||
           (!is_thread && strtol(fields[THREAD_COUNT], NULL, 10) > 1);
}

bool tasks_any_alive(const struct tasks *tasks)
{
    for (guint i = 0; i < tasks->ids->len; i++)
        if (task_is_alive(g_array_index(tasks->ids, pid_t, i), tasks->are_threads))
            return true;
    return false;
}
