/* Code that both sides have under different names, which would otherwise look new. */
#pragma once

#include "compare/causes/breakdown.h"

/* Merges the functions of a module that has names on one side only. Then merges each function that
 * is gone into a new one of about its size, if there is one. */
void renames_merge(struct breakdown *row);
