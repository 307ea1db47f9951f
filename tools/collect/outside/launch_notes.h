/* The file in which shims describe the programs that they start. See launch_note.h. */
#pragma once

#include "collect/watcher.h"
#include "core/record/launch_note.h"

#include <stdio.h>

#define NO_LAUNCH_NOTE UINT64_MAX

struct launch_notes {
    FILE *stream; /* NULL if the file could not be made: there are then no notes */
    char *path;
};

struct launch_notes launch_notes_create(const struct launch *launch);
void launch_notes_remove(struct launch_notes *notes);

/* A new list of the note's fields. NULL if there is none, or if it is not about a program that the
 * kernel calls `name`, as after an exec that failed. */
char **launch_notes_read(const struct launch_notes *notes, uint64_t offset, const char *name);
