/* The folder of a run: two runs never mix there unless asked to, and nothing in it is destroyed. */
#pragma once

#include <stdbool.h>

/* Creates it, or moves an earlier run's records aside, and holds it until this process ends. Ends
 * with status 2 if that cannot be done safely. */
void folder_claim(const char *path, bool append);
