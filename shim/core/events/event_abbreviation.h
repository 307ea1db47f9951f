/* perf's tables shorten words that libpfm4 spells out: ex_ret_instr is RETIRED_INSTRUCTIONS. */
#pragma once

#include "core/base/span.h"

/* Whether the words of `name` shorten all those of `full`, one for one and in any order. A first
 * word of two letters names a unit of the CPU, and need not have a partner. */
bool event_name_abbreviates(struct span name, struct span full);
