/* An .eh_frame section, as libdw interprets it. The rule for each address is worked out once. */
#pragma once

#include "symbols/unwind/frame_rule.h"

/* They are counted with g_rc_box_acquire(). */
struct call_frames;

/* Each gives one without rules, if there is no such section. This reads what it needs at once, and
 * closes the file. */
struct call_frames *call_frames_of_file(int fd);
struct call_frames *call_frames_of_vdso(void);
/* From a copy of a section that lies at `address` in a process. */
struct call_frames *call_frames_of_section(struct span section, uint64_t address);
void call_frames_release(void *frames);

/* By the offset in the file; for a bare section, by the address. NULL where there is no rule. */
const struct rule_step *call_frames_find(struct call_frames *frames, uint64_t offset);
