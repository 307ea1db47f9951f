/* The environment of the programs that the host starts. */
#pragma once

#include <stdbool.h>

/* Sets memory aside for PRETALLY_RUN. Where the host was given one, ours takes its place. */
void child_environment_prepare(char **envp);
/* Brings PRETALLY_RUN up to date with `self`. */
void child_environment_update(void);

/* Calls `launch` with `envp`, or with a copy that carries the run on. It uses no malloc, and
 * the child of a vfork may call it. `launch` fails with an error number, or with -1 and errno. */
int child_environment_launch(char *const *envp, int (*launch)(char *const *envp, void *context),
                             void *context);

/* Whether this value of PRETALLY_RUN, which may be NULL, belongs to a run other than ours. */
bool child_environment_is_another_run(const char *value);

/* For system(), popen(), wordexp() and the execs that use `environ` themselves. */
void child_environment_lend(void);
void child_environment_return(void);
