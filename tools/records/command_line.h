/* A program's arguments as one string. Each function returns a new one. */
#pragma once

#include "records/model.h"

/* As a shell would take them. Without any, the program's path or name; else it is empty. */
char *command_line_whole(const struct program *program);

/* What tells it from other runs of the same program, in about 60 characters: its arguments, less
 * options and folders if they are too long. Empty if it had none. */
char *command_line_telling_part(const struct program *program);
