/* What a feature adds to `run` and `env`. Register one with REGISTER(); each member is optional. */
#pragma once

#include "launch/setup.h"
#include "support/registry.h"

#include <stdio.h>

struct run_hook {
    /* Adds new "NAME=value" strings. It may end with status 2 for a setting that cannot work. */
    void (*add_variables)(const struct setup *setup, GPtrArray *variables);
    /* Once the command's last repeat has ended: writes whole lines to the run's file of facts. */
    void (*add_facts)(const struct setup *setup, char *const *command, FILE *facts);
};

DECLARE_REGISTRY(run_hook);
