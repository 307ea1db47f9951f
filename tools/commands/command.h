/* A subcommand is a `struct command` that is registered with REGISTER(). */
#pragma once

#include "support/messages.h"
#include "support/options.h"
#include "support/registry.h"

struct command {
    const char *name;
    const char *summary;
    int place; /* in the help */
    /* argv[0] is the subcommand's name. Returns the exit status. */
    int (*run)(char **argv);
};

DECLARE_REGISTRY(command);
