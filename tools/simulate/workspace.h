/* The hidden folder in which `run`, the launcher and Callgrind meet.
 *
 *   pretally             a link to the tool, as which it is the launcher
 *   command              Valgrind's path and options
 *   log                  Valgrind's messages; every simulated process holds a shared lock on it
 *   LAUNCH               the launcher's note on one program that it started
 *   dumps/LAUNCH.PID.N   the Nth dump of that program, or of a fork of it
 *   dumps/LAUNCH.PID     empty until the last dump, or until the launcher notes an exec there */
#pragma once

#include "support/messages.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define WORKSPACE_DUMPS "dumps"
#define WORKSPACE_LOG "log"

/* Before the exec's reading, in the trigger of what the launcher writes in place of a last dump. */
#define TRIGGER_OF_LAUNCHER "Launcher: "

gboolean workspace_create(const char *workspace, char *const *command, GError **error);
/* False if simulated processes still need it. */
bool workspace_remove(const char *workspace);

/* A new list, or NULL. */
char **workspace_read_command(const char *workspace);

enum launch_word {
    LAUNCHED_PATH,
    LAUNCHED_HANDOFF, /* the value of PRETALLY_RUN that it was given */
    LAUNCHED_START,   /* the start line of one that has no shim to write it; otherwise empty */
    LAUNCHED_WORD_COUNT
};

gboolean workspace_write_launch(const char *workspace, uint64_t launch, char *const *words,
                                GError **error);
/* A new list, or NULL. */
char **workspace_read_launch(const char *workspace, uint64_t launch);
/* The same, for the process with that pid in decimals, if it has left no last dump. */
char **workspace_find_unfinished(const char *workspace, const char *pid);

/* A new path for the last dump, to which the others add their number. */
char *workspace_last_dump(const char *workspace, uint64_t launch, pid_t pid);
/* The process id of a fork that has no shim to choose one. */
uint64_t launch_fork_id(uint64_t launch, pid_t pid);
