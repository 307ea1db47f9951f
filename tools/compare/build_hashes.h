/* Programs whose names end with a hash of their build, as cargo's "lib-b8059ca181a60a60" does. */
#pragma once

#include "records/dataset.h"

/* Where the hash changed from one side to the other, both sides' programs become "lib-*". If the
 * sides have different numbers of such names, one is truly missing or new, and all keep theirs. */
void build_hashes_match(struct dataset *base, struct dataset *new);
