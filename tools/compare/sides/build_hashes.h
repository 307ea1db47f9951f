/* Programs whose names end with a hash of their build, as cargo's "lib-b8059ca181a60a60" does. */
#pragma once

#include "records/dataset.h"

/* A new table, from each name that has a hash to that name without it. */
GHashTable *build_hashes_list(const struct dataset *dataset);

/* Where the hash differs from that among the `others`, a program becomes "lib-*". If the sides have
 * different numbers of such names, one is truly missing or new, and all keep theirs. */
void build_hashes_match(struct dataset *dataset, GHashTable *names, GHashTable *others);
