/* Rules for code that has no call frame information. */
#pragma once

#include "symbols/unwind/frame_rule.h"

extern const struct rule_step frame_pointer_rule[];

enum { TELLING_CODE_BYTES = 8 };

/* From the instructions that are to run next, if they give away that the frame pointer does not
 * hold; otherwise frame_pointer_rule. */
const struct rule_step *plain_rule_for(struct span code);
