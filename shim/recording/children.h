/* The environment of the programs that the host starts. */
#pragma once

#include "core/record/record_lines.h"

/* Sets memory aside for PRETALLY_RUN. Where the host was given one, ours takes its place. */
void children_prepare(char **envp);
/* Brings PRETALLY_RUN up to date with `self`. */
void children_update(void);

/* Calls `launch` with `envp`, or with a copy that carries the run on. It uses no malloc, and
 * the child of a vfork may call it. `launch` fails with an error number, or with -1 and errno. */
int children_launch(char *const *envp, int (*launch)(char *const *envp, void *context),
                    void *context);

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

/* For system(), popen(), wordexp() and the execs that use `environ` themselves. */
void children_lend_environ(void);
void children_return_environ(void);
