/* The tool's hidden part in a simulation. It runs natively before each program, in that program's
 * process: Valgrind calls it at every exec, and `run` and the shim call it to enter Valgrind. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool launcher_is_called(char *const *argv);
/* Becomes the program: under Callgrind, or natively if the filter leaves it out. */
G_NORETURN void launcher_run(char *const *argv);
