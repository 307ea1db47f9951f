/* Describing each program that the host starts to a `run` that samples it. See launch_note.h. */
#pragma once

#include "core/ring/name_tag.h"

struct launch_call {
    enum launch_way way;
    const char *exe;
    char *const *argv, *const *envp;
    bool may_change_folder; /* by a file action, which we cannot read */
};

bool launches_are_described(void);
/* Just before the call. The child of a vfork may call it. */
void launches_describe(const struct launch_call *call);
