/* Which machine this is. */
#pragma once

#include <stdint.h>

struct machine {
    char host[65];
    char cpu_model[64];
    /* Changes with the host, kernel or CPU: event codes hold only where it stays the same. */
    uint64_t fingerprint;
};

void machine_identify(struct machine *machine);

/* A new identifier for a process or a run. Never 0. */
uint64_t machine_new_id(void);
