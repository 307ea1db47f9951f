/* What the record says of the programs that the host starts. */
#pragma once

#include "core/record/record_lines.h"

/* The path by which a program is known: what exec was given, unless that is no name of its own. */
const char *children_program_path(const char *path, char *const *argv);
/* Where `exe`, started with `envp`, is meant to leave its record. */
enum record_place children_record_place(const char *exe, char *const *envp);

bool children_is_noted(enum record_place place);
/* Tells the records of a child, if it is to be noted, and sets the line's time if it has none.
 * The child of a vfork may call it. */
void children_note(struct spawn_line *spawn);

/* So that a child that is killed before its start line is still known. Its program is ours. */
void children_note_fork(pid_t child);
/* For the shell of system() or popen(), whose pid we do not learn. */
void children_note_shell(void);
