#include "core/counters/count_absence.h"

#include "core/counters/counters.h"
#include "core/events/event_topdown.h"

#include <errno.h>

#define ABSENT(status, reason) ((struct count_absence){STATUS_##status, reason})

static struct count_absence explain_problem(enum event_problem problem)
{
    switch (problem) {
    case EVENT_NO_SUCH_PMU:
        return ABSENT(NOT_SUPPORTED, "no such PMU");
    case EVENT_NO_TRACEFS:
        return ABSENT(NOT_SUPPORTED, "tracefs is not mounted");
    case EVENT_TRACEFS_FORBIDDEN:
        return ABSENT(NOT_PERMITTED, "tracefs is not readable");
    case EVENT_NO_LIBPFM:
        return ABSENT(NOT_SUPPORTED, "libpfm4 did not load");
    case EVENT_NOT_IMPLEMENTED:
        return ABSENT(NOT_SUPPORTED, "this CPU does not implement it");
    default:
        return ABSENT(NOT_SUPPORTED, "unknown event name");
    }
}

struct count_absence counters_explain(const struct event_code *code, int error)
{
    if (code->problem != EVENT_FINE)
        return explain_problem(code->problem);
    switch (error) {
    case COUNTER_KERNEL_ONLY:
        return ABSENT(NOT_PERMITTED, "it happens only in the kernel");
    case COUNTER_NEVER_STARTED:
        return ABSENT(NOT_COUNTED, "the child of vfork or clone ended before any exec");
    case -EACCES:
        return ABSENT(NOT_PERMITTED, "kernel.perf_event_paranoid forbids it");
    case -EPERM:
        return ABSENT(NOT_PERMITTED, "a seccomp filter or security policy forbids it");
    case -ENOSYS:
        return ABSENT(NOT_SUPPORTED, "perf_event_open is missing or filtered");
    case -EMFILE:
    case -ENFILE:
        return ABSENT(NOT_COUNTED, "the descriptor limit left no room");
    case -ENOSPC:
    case -EBUSY:
    case -ENOMEM:
        return ABSENT(NOT_COUNTED, "no counter was free");
    case -EINVAL:
        if (code->flags & EVENT_UNCORE)
            return ABSENT(NOT_SUPPORTED, "its PMU counts a whole socket, and not a process");
        if (code->group && event_topdown_is_member(code))
            return ABSENT(NOT_SUPPORTED, "its group must start with slots");
        if (code->group)
            return ABSENT(NOT_SUPPORTED, "the kernel refuses it, or its group is too large");
        return ABSENT(NOT_SUPPORTED, "the kernel refuses this event");
    default:
        return ABSENT(NOT_SUPPORTED, "no such counter here");
    }
}
