/* A host that installs a seccomp filter, which may kill it for a system call of ours. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct sandbox_entry {
    pid_t
        silenced; /* the pid that was being recorded, if we fell silent or gave back the signals */
    bool forbids_starting; /* no child or later program can be counted */
    bool forbids_pacing;   /* nor can any wait for its twin under `versus` */
};

/* Before the call that installs it, with prctl()'s `mode`. If the filter could kill for a call that
 * we would make, this takes a last reading, and we make none from then on. */
struct sandbox_entry sandbox_prepare(unsigned long mode, const void *filter, bool for_all_threads);
/* After that call. If it has failed, counting goes on. */
void sandbox_finish(struct sandbox_entry entry, bool is_installed);
