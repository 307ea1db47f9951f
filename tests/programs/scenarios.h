/* A program that does one of several things, named by its first argument. Each has taken
 * SCENARIO_FAULTS page faults by then. */
#pragma once

#include "pages.h"

#include <string.h>
#include <sys/wait.h>

enum { SCENARIO_FAULTS = 1000 };

struct scenario {
    const char *name;
    void (*run)(void);
};

/* What follows the scenario's name. */
static char **arguments;

// clang-format off
#define SCENARIO(function) {#function, function}
// clang-format on

#define RUN_SCENARIO(...)                                                     \
    int main(int argc, char **argv)                                           \
    {                                                                         \
        const struct scenario all[] = {__VA_ARGS__};                          \
        arguments = argv + 2;                                                 \
        setvbuf(stdout, NULL, _IONBF, 0);                                     \
        touch_pages(SCENARIO_FAULTS);                                         \
        for (size_t i = 0; argc > 1 && i < sizeof all / sizeof all[0]; i++) { \
            if (strcmp(all[i].name, argv[1]) == 0) {                          \
                all[i].run();                                                 \
                return 0;                                                     \
            }                                                                 \
        }                                                                     \
        return 98;                                                            \
    }

static inline void print_outcome(pid_t child)
{
    int status;
    require(waitpid(child, &status, 0) == child, "waitpid");
    if (WIFSIGNALED(status))
        printf("signal %d%s\n", WTERMSIG(status), WCOREDUMP(status) ? " core" : "");
    else
        printf("exit %d\n", WEXITSTATUS(status));
}
