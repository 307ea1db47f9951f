/* A start line for a program that has samples, and no shim to write one: a static one, for one. */
#pragma once

#include "collect/outside/sampled_program.h"

/* From its parent's launch note, or else from what /proc still shows. False, with nothing added, if
 * the filter leaves the program out. */
bool shimless_add_start(struct text *text, const struct setup *setup, const struct handoff *handoff,
                        const struct launch_notes *notes, const struct sampled_program *program);
