/* What only a running process can tell of its code. */
#pragma once

#include "symbols/unwind/call_frames.h"

/* From the instructions at the address. NULL if they cannot be read. */
const struct rule_step *live_code_plain_rule(uint32_t pid, uint64_t address);

/* The .eh_frame that a JIT such as LLVM's has made for the code at the address, or NULL. */
struct call_frames *live_code_find_call_frames(uint32_t pid, uint64_t address);
