/* Processes and threads that were running before we came, as /proc shows them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

struct tasks {
    GArray *ids;      /* of pid_t; NULL for all the system's processes */
    bool are_threads; /* and not whole processes */
};

/* A new array of pid_t: the threads that they have now, in order, and each once. */
GArray *tasks_list_threads(const struct tasks *tasks);

/* One that has ended is not, though its parent may not have reaped it yet. */
bool task_is_alive(pid_t id, bool is_thread);
bool tasks_any_alive(const struct tasks *tasks);
