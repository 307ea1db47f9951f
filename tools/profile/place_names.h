/* How a sample's place is spelled. */
#pragma once

#include "records/code_place.h"
#include "support/pool.h"

/* A new string, "file:number"; NULL if the place has no line. */
char *place_line(const struct code_place *place);
/* The same for the line in the function that was not inlined. */
char *place_outer_line(const struct code_place *place);
/* Interns `name`, the place's symbol or line; in the kernel, as "[kernel] from name". */
const char *place_name(const struct code_place *place, const char *name, struct pool *pool);
