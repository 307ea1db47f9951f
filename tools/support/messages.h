/* What the tool says to people, and how users' text is kept from acting on their terminal. */
#pragma once

#include <glib.h>

enum { EXIT_GAP = 1, EXIT_BAD_INPUT = 2 };

/* "pretally: ..." on stderr. Further lines of the format are indented below the first. */
void notice(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* The same, and then status 2. */
G_NORETURN void fail(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Ends with the error's message, if there is one. */
void fail_on(const GError *error);

/* Sets the error and returns false. */
gboolean refuse(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* "; did you mean 'word'?" for the nearest of a NULL-terminated list. */
char *suggestion(const char *typed, const char *const *words);

/* A copy in which control characters, and bytes that are not UTF-8, are written as \xNN. */
char *printable(const char *text);
/* Any bytes as the records spell them: valid UTF-8. */
char *record_spelling(const char *bytes);
/* The reverse, for a path that a record names. */
char *original_bytes(const char *spelling);
