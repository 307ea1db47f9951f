/* The settings as the tool resolves them, and the environment that hands them to the shim. */
#pragma once

#include "core/config/handoff.h"
#include "core/events/events.h"
#include "core/machine/machine.h"
#include "core/record/simulation.h"
#include "support/options.h"

/* The flags for the settings. A tag is an `enum setting`, or SETUP_CONFIG_TAG. */
extern const struct option_spec setup_options[];
enum { SETUP_CONFIG_TAG = SETTING_COUNT, SETUP_FIRST_FREE_TAG };

struct simulation {
    bool is_on;
    const char *subject; /* what the progress is said to be of; NULL to show none */
    /* The rest is set by setup_for_run(). */
    const char *version;          /* Valgrind's */
    enum simulated_event divided; /* among functions and lines; SIMULATED_EVENT_COUNT for none */
    bool has_stacks;
};

struct setup_flags {
    const char *config;
    char *values[SETTING_COUNT]; /* NULL where none was given */
    struct simulation simulation;
};

/* Takes one of `setup_options`. `flags` is a struct setup_flags. */
void setup_take_option(const struct option_spec *option, const char *value, void *flags);

struct setup {
    struct arena arena;
    struct settings settings;
    struct machine machine;
    struct handoff handoff;
    struct event_plan plan;
    struct simulation simulation;
    char *library;      /* libpretally.so, or NULL where it is missing */
    char **environment; /* ours, less the variables that flags replace */
};

/* Applies the flags over the environment and the config. The setup lasts as long as the process.
 * On a mistake it is still returned, with whatever else could be applied. */
struct setup *setup_load(const struct setup_flags *flags, GError **error);
/* Resolves the events and fixes the folder, for a run. Ends with status 2 on any mistake. */
struct setup *setup_for_run(const struct setup_flags *flags);

/* A file of the installation, by its place below PREFIX or its name in the build folder. NULL if it
 * is in neither. */
char *setup_find_file(const char *installed, const char *built);

/* "NAME=value" for each variable that a program needs in order to be counted. */
char **setup_variables(const struct setup *setup);
/* The setup's environment, with those variables. */
char **setup_environment(const struct setup *setup);
