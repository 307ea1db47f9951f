/* What a parent's shim tells `run` of a program that it is about to start, in case that program has
 * no shim and ends before /proc can be read. The notes of a run are appended to one hidden file in
 * its folder, and a name tag gives the place of each. `run` removes the file. */
#pragma once

#include "core/config/handoff.h"

/* A note is these texts, each ended by a NUL. One that is not known, or not recorded, is empty. */
enum launch_field {
    LAUNCH_EXE,
    LAUNCH_CWD,
    LAUNCH_ARGUMENTS, /* from line_add_arguments() */
    LAUNCH_VARIABLES, /* from line_add_variables() */
    LAUNCH_FIELD_COUNT
};

/* Follows the program's name in the `problem` of a start line, where nothing described it. */
#define PROBLEM_UNDESCRIBED                                                                  \
    " ended before its variables and arguments could be read, so its own test and rank are " \
    "not known"

static inline void launch_notes_add_name(struct text *name, const struct handoff *handoff)
{
    text_add(name, ".pretally-launches.");
    text_add_hex(name, handoff->run, 16);
    text_add_char(name, '.');
    text_add_decimal(name, handoff->sampler);
}
