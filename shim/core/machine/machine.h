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

/* The same, but takes a parent's word for the CPU model if the parent's fingerprint then results:
 * in a virtual machine, asking the CPU takes 25 microseconds. */
void machine_recognise(struct machine *machine, const char *cpu_model, uint64_t fingerprint);

/* A new identifier for a process or a run. Never 0. */
uint64_t machine_new_id(void);
