/* Getting a program onto Valgrind. A simulated parent's children get there by themselves; these
 * functions are for those of a parent that the filter lets run natively. */
#pragma once

#include "recording/self.h"

/* Whether this is our launcher or Valgrind's, which are no programs of the job. */
bool simulation_is_launcher(char *const *envp);

/* In the constructor of a program that is to be counted. If it runs natively, it starts again under
 * Valgrind. Returns whether it can be counted. `argv` may be NULL. */
bool simulation_enter(char *const *argv, char *const *envp);

static inline bool simulation_is_bypassed(void)
{
    return self.handoff.simulated && !self.simulated;
}

struct program_start {
    const char *path;
    char *const *argv;
    char *const *envp;
    bool searches; /* PATH */
};

typedef int program_starter(const struct program_start *start, void *context);

/* Calls `starter`, with the launcher in the program's place if that is to be counted. A static
 * program has no constructor to do this for itself. */
int simulation_start(struct program_start start, program_starter *starter, void *context);
