/* What a feature adds to `run` and `env`. Register one with REGISTER(); each member is optional. */
#pragma once

#include "support/registry.h"

#include <glib.h>
#include <stdio.h>

struct setup;
struct watcher;

struct run_hook {
    /* Changes the settings, before the events are resolved. */
    void (*adapt)(struct setup *setup);
    /* Ends with status 2 for a setting that cannot work, before anything is moved or started. */
    void (*check)(const struct setup *setup);
    /* Adds new "NAME=value" strings. */
    void (*add_variables)(const struct setup *setup, GPtrArray *variables);
    /* For a job with these settings; NULL if they need none. */
    struct watcher *(*new_watcher)(const struct setup *setup);
    /* A new command that starts the one at `path`, or NULL to leave that as it is. */
    char **(*wrap_command)(const struct setup *setup, const char *path, char *const *command);
    /* Once the command's last repeat has ended: writes whole lines to the run's own file. */
    void (*add_lines)(const struct setup *setup, char *const *command, FILE *output);
};

DECLARE_REGISTRY(run_hook);
