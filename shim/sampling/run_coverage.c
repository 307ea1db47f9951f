#include "sampling/run_coverage.h"

#include "core/base/files.h"
#include "core/base/sys.h"
#include "core/ring/name_tag.h"
#include "recording/self.h"

#include <string.h>
#include <sys/prctl.h>

enum { DEEPEST_ANCESTOR = 64 };

/* "PID (NAME) STATE PARENT ..."; 0 if it cannot be read. */
static uint64_t parent_of(uint64_t pid)
{
    TEXT_ON_STACK(number, 24);
    TEXT_ON_STACK(stat, 256);
    text_add_decimal(&number, pid);
    const char *name_end =
        file_read_at(&stat, "/proc/", number.data, "/stat") == 0 ? strrchr(stat.data, ')') : NULL;
    struct span rest = span_from(span_of(name_end), strlen(") S "));
    uint64_t parent;
    return span_number(span_take(&rest, ' '), 10, &parent) ? parent : 0;
}

/* The variable also travels where the kernel's events do not: through a server, srun or ssh. */
static bool descends_from_sampled(const struct handoff *handoff)
{
    if ((uint64_t)sys_getpid() == handoff->pid)
        return true;
    uint64_t ancestor = (uint64_t)sys_call(SYS_getppid);
    for (int depth = 0; ancestor && depth < DEEPEST_ANCESTOR; depth++) {
        if (ancestor == handoff->pid || ancestor == handoff->sampler)
            return true;
        ancestor = parent_of(ancestor);
    }
    return false;
}

/* The kernel drops a process's events when it execs a file that it may not read. */
static bool has_kept_events(void)
{
    return sys_call(SYS_prctl, PR_GET_DUMPABLE) == 1;
}

void run_coverage_check(void)
{
    struct handoff *handoff = &self.handoff;
    if (handoff->sampler && (handoff->machine != self.machine.fingerprint || !has_kept_events() ||
                             !descends_from_sampled(handoff)))
        handoff->sampler = 0;
}

void run_coverage_name_record(void)
{
    name_tag_show(self.handoff.run, self.owner);
}

void run_coverage_tell_unrecorded(void)
{
    if (self.handoff.sampler)
        name_tag_show(self.handoff.run, (struct line_owner){NAME_TAG_UNRECORDED_ID, 0});
}
