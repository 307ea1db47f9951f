#include "recording/self.h"

#include "core/base/sys.h"
#include "primitives/placement.h"

struct host_process self PLACED_AFTER_SMALL;

bool self_is_recorded(void)
{
    return self.pid && self.pid == sys_getpid();
}

struct start_line self_describe_start(struct line_owner owner, uint64_t parent, pid_t pid,
                                      bool forked)
{
    long ppid = sys_call(SYS_getppid); /* which a seccomp filter may refuse */
    return (struct start_line){.owner = owner,
                               .parent = parent,
                               .run = self.handoff.run,
                               .repeat = self.handoff.repeat,
                               .pid = pid,
                               .ppid = ppid > 0 ? (pid_t)ppid : 0,
                               .origin = forked ? "fork" : "exec",
                               .program = self.program,
                               .variables = self.variables,
                               .problem = self.problem,
                               .date_us = sys_clock_us(CLOCK_REALTIME),
                               .time_us = sys_clock_us(CLOCK_MONOTONIC)};
}

bool self_may_write(void)
{
    return self.started && !self.ended_by && !self.in_exec;
}
