/* The names that need no lookup: perf's generic events, raw codes, breakpoints and modifiers. */
#pragma once

#include "core/events/event_plan.h"

/* Each fills in the code and returns true if it knows the name, which has no modifiers. */
bool event_generic_encode(struct span name, struct event_code *code);
bool event_raw_encode(struct span name, struct event_code *code);
/* "ADDRESS[/LENGTH][:ACCESS]", as it follows "mem:". */
bool event_breakpoint_encode(struct span text, struct event_code *code);

/* Adds the flags for letters like "uk". False, with nothing added, if one is no modifier. */
bool event_modifiers_parse(struct span letters, uint16_t *flags);
/* Removes a final ":uk" from the name and adds its flags, if there is one. */
bool event_modifiers_take_last(struct span *name, uint16_t *flags);
/* The same for as many as there are. */
struct span event_without_modifiers(struct span name, uint16_t *flags);

/* Whether counting user space alone would read a false 0. */
bool event_is_kernel_only(const struct event_code *code);

/* Visits every generic event with its names, the usual one first: "context-switches|cs". */
void event_generic_each(void (*visit)(const char *names, void *context), void *context);
