/* Command lines: one table gives both the parsing and the help. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct option_spec {
    const char *name;
    char letter;          /* 0 for none */
    const char *argument; /* as the help shows it: NULL for none, "[X]" for an optional one */
    const char *help;     /* NULL for an option that the help leaves out */
    int tag;              /* the caller's own */
};

struct usage_spec {
    const char *synopsis; /* "run [OPTION]... -- COMMAND" */
    const char *description;
    const char *examples;
    /* NULL-terminated, of lists that each end with an empty entry. */
    const struct option_spec *const *options;
    bool stops_at_operand; /* what follows is another command's */
};

/* Calls `take` for each option, with NULL for an absent value, and returns the operands. Answers
 * --help and --version, and ends with status 2 on a mistake. */
char **options_parse(const struct usage_spec *usage, char **argv,
                     void (*take)(const struct option_spec *option, const char *value,
                                  void *context),
                     void *context);

void print_version(void);

/* The option's value as a whole number from `least` to `most`, or status 2. */
uint64_t option_number(const struct option_spec *option, const char *value, uint64_t least,
                       uint64_t most);
/* For options that may be given again: adds `value` to the comma list. */
void option_append(char **list, const char *value);
