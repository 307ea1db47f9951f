/* Paths, folders and the small files of /proc and /sys. Errors are negative errno values. */
#pragma once

#include "core/base/text.h"

const char *path_base_name(const char *path);
/* Adds the path, after the working directory if it is relative. */
int path_add_absolute(struct text *text, const char *path);
/* Creates the folder and any missing parents. */
int folder_create(const char *path);

/* Calls `visit` with each name in the folder that does not start with a dot. */
int folder_each(const char *path, void (*visit)(const char *name, void *context), void *context);

/* Replaces `content` with as much of the file as fits, less trailing white space. */
int file_read(struct text *content, const char *path);
/* The same, for a path given in pieces. */
int file_read_list(struct text *content, const char *const *pieces);
#define file_read_at(content, ...) file_read_list(content, (const char *const[]){__VA_ARGS__, NULL})

/* Takes the next range from a list like "0-3,8". False at the end, or on anything else. */
bool range_list_next(struct span *rest, uint64_t *first, uint64_t *last);

/* strerror() in English, without the locale, for the errors that we meet. */
const char *error_words(int negative_errno);
