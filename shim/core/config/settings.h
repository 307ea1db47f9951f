/* The settings: one table defines them, and what a value of each may be. */
#pragma once

#include "core/base/arena.h"

enum setting {
    SETTING_EVENTS,
    SETTING_SPLIT,
    SETTING_INTERVAL,
    SETTING_SAMPLE,
    SETTING_SAMPLE_RATE,
    SETTING_STACKS,
    SETTING_DIR,
    SETTING_FILE,
    SETTING_LABEL,
    SETTING_TEST,
    SETTING_TEST_VARIABLES,
    SETTING_ARGS,
    SETTING_QUIET,
    SETTING_INCLUDE,
    SETTING_EXCLUDE,
    SETTING_SIGNALS,
    SETTING_FOLLOW,
    SETTING_PRESETS,
    SETTING_METRICS,
    SETTING_THRESHOLDS,
    SETTING_COUNT
};

enum setting_kind {
    KIND_TEXT,
    KIND_SWITCH,          /* stored as "on" or "off" */
    KIND_CHOICE,          /* one of `choices` */
    KIND_MILLISECONDS,    /* stored as digits; "0" is off */
    KIND_EVENT_OR_SWITCH, /* "on", "off" or a name */
    KIND_HERTZ,
    KIND_FILE_PATTERN,
    KIND_NAME_GLOBS,
    KIND_TABLE, /* a section whose keys the user names, stored as "key=value\n" lines */
};

struct setting_definition {
    const char *section;
    const char *key;      /* a table's is its section */
    const char *variable; /* NULL for a table */
    const char *fallback; /* the default; NULL for none */
    const char *choices;  /* "a|b|c" */
    enum setting_kind kind;
    bool tool_only; /* not handed to the processes of a run */
};

extern const struct setting_definition setting_definitions[SETTING_COUNT];

enum {
    SETTING_LONGEST_VALUE = 4096,
    SETTING_LONGEST_TABLE = 32768,
    /* Holds every setting at its longest, and what the shim derives from them. */
    SETTINGS_ARENA_SIZE = 1 << 20,
};

#define CONFIG_VARIABLE "PRETALLY_CONFIG"

struct settings {
    struct arena *arena;
    const char *values[SETTING_COUNT]; /* NULL means the default */
    /* Hashes of the variables that are already applied: one that differs was given anew. */
    uint64_t seen[SETTING_COUNT];
    uint64_t seen_config;
    bool inherited; /* from PRETALLY_RUN */
};

const char *settings_get(const struct settings *settings, enum setting setting);
bool settings_on(const struct settings *settings, enum setting setting);
uint64_t settings_number(const struct settings *settings, enum setting setting);

/* Checks and stores a value. On a mistake, the old value stays and `why` explains. */
bool settings_set(struct settings *settings, enum setting setting, struct span value,
                  struct text *why);

/* Fixes the folder as an absolute path. Returns a negative errno if there is none. */
int settings_anchor_dir(struct settings *settings, char *const *envp);

/* Whether the filter lets a program be counted, if it were started with `envp`. */
bool settings_admit(const struct settings *settings, const char *program, char *const *envp);
/* Whether `include` or `exclude` is set. */
bool settings_have_filter(const struct settings *settings);

/* Takes the next entry of a table setting's value. */
bool settings_table_next(struct span *rest, struct span *key, struct span *value);
