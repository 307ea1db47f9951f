/* Call stacks as the page's flame graph takes them. */
#pragma once

#include "render/call_tree.h"
#include "table/report.h"

#include <stdio.h>

/* Adds "calls", "calls-names", "calls-nodes" [caller, name] and "calls-tallies" [node, part, two
 * amounts]. `fields` names what the reader chooses parts by, and each of `parts` has "keys", one
 * for each field, and "unit". The last field's values are never added together. It takes over the
 * tree and both references. */
void page_add_calls(FILE *output, struct call_tree *tree, json_t *fields, json_t *parts);

/* The stacks of the report's records, with their weight and their samples as the amounts. `scopes`
 * are the reports by whose keys the reader can pick, as well as by thread. Returns the new report
 * that they came from, or NULL if there are none. */
struct report *page_add_stacks(FILE *output, const struct report *asked, const GPtrArray *scopes);
