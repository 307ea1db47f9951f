#include "sandbox/sandbox.h"

#include "core/base/sys.h"
#include "core/events/sample_event.h"
#include "counting/host_threads.h"
#include "counting/readings.h"
#include "primitives/bare_thread.h"
#include "process/process.h"
#include "recording/child_environment.h"
#include "recording/self.h"
#include "sandbox/seccomp_filter.h"
#include "ticker/ticker.h"

#include <linux/futex.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/uio.h>

enum purpose {
    RECORDING = 1,
    TICKING = 2,
    SAMPLING = 4,
    STARTING = 8,
    PACING = 16,
    SIMULATING = 32
};

// clang-format off
#define CALL(purpose, name) {purpose, {.number = SYS_##name}}
#define CALL_WITH(purpose, name, position, argument) {purpose, {SYS_##name, true, position, argument}}

/* Every system call that the shim makes of its own accord. A test holds this against the sources. */
static const struct {
    enum purpose purpose;
    struct planned_call call;
} our_calls[] = {
    CALL(RECORDING, clock_gettime), CALL(RECORDING, clock_nanosleep), CALL(RECORDING, close),
    CALL(RECORDING, exit_group), CALL(RECORDING, faccessat), CALL(RECORDING, fstat),
    CALL(RECORDING, ftruncate), CALL(RECORDING, getpid), CALL(RECORDING, getppid),
    CALL(RECORDING, getrandom), CALL(RECORDING, getrusage), CALL(RECORDING, gettid),
    CALL(RECORDING, kill), CALL(RECORDING, lseek), CALL(RECORDING, munmap),
    CALL(RECORDING, newfstatat), CALL(RECORDING, openat), CALL(RECORDING, prlimit64),
    CALL(RECORDING, read), CALL(RECORDING, rt_sigaction), CALL(RECORDING, rt_sigprocmask),
    CALL(RECORDING, rt_sigreturn), CALL(RECORDING, rt_tgsigqueueinfo),
    CALL(RECORDING, sigaltstack), CALL(RECORDING, unlinkat), CALL(RECORDING, write),
    CALL_WITH(RECORDING, fcntl, 1, F_DUPFD_CLOEXEC),
    CALL_WITH(RECORDING, futex, 1, FUTEX_WAIT_BITSET),
    CALL_WITH(RECORDING, futex, 1, FUTEX_WAKE),
    CALL_WITH(RECORDING, ioctl, 1, PERF_EVENT_IOC_ENABLE),
    CALL_WITH(RECORDING, ioctl, 1, PERF_EVENT_IOC_ID),
    CALL_WITH(RECORDING, mmap, 2, PROT_READ | PROT_WRITE),

    CALL(TICKING, exit), CALL(TICKING, geteuid), CALL(TICKING, getgroups),
    CALL(TICKING, getresgid), CALL(TICKING, getresuid), CALL(TICKING, readlinkat),
    CALL(TICKING, restart_syscall), CALL(TICKING, setgroups), CALL(TICKING, setresgid),
    CALL(TICKING, setresuid), CALL(TICKING, tgkill),
    CALL_WITH(TICKING, clone, 0, BARE_THREAD_FLAGS),
    CALL_WITH(TICKING, prctl, 0, PR_SET_NAME),

    CALL(SAMPLING, pread64), CALL(SAMPLING, process_vm_readv),

    CALL(PACING, connect), CALL(PACING, sendto), CALL_WITH(PACING, socket, 0, AF_UNIX),

    CALL(SIMULATING, execve),

    CALL(STARTING, getcwd), CALL(STARTING, getdents64), CALL(STARTING, mkdirat),
    CALL(STARTING, perf_event_open), CALL(STARTING, renameat2), CALL(STARTING, rt_sigtimedwait),
    CALL(STARTING, uname),
    CALL_WITH(STARTING, prctl, 0, PR_GET_NAME),
};
// clang-format on

/* Whether a filter that we have seen forbids the question in shares_memory(). */
static bool may_not_ask;

/* Without a filter it is the strict mode, which allows next to nothing. */
static unsigned purposes_that_meet(enum verdict verdict, const struct sock_fprog *filter)
{
    unsigned purposes = 0;
    for (size_t i = 0; i < COUNT_OF(our_calls); i++)
        if ((filter ? seccomp_filter_verdict(filter, &our_calls[i].call) : VERDICT_KILLS) ==
            verdict)
            purposes |= our_calls[i].purpose;
    return purposes;
}

/* Whether we are the child of a vfork, in which the recorded process would see what we change. */
static bool shares_memory(void)
{
    volatile uint64_t mark = sys_clock_us(CLOCK_MONOTONIC);
    uint64_t seen = 0;
    struct iovec to = {&seen, sizeof seen}, from = {(void *)&mark, sizeof mark};
    return !may_not_ask && sys_call(SYS_process_vm_readv, self.pid, &to, 1, &from, 1, 0) > 0 &&
           seen == mark;
}

static bool allows(const struct sock_fprog *filter, struct planned_call call)
{
    return filter && seccomp_filter_verdict(filter, &call) == VERDICT_ALLOWS;
}

#define ALLOWS(filter, name) allows(filter, (struct planned_call){.number = SYS_##name})

/* For a filter that refuses ioctl(), as most allow-lists do. False if no reading could follow. */
static bool go_on_without_ids(const struct sock_fprog *filter, struct sandbox_entry *entry)
{
    if (!self_is_recorded() || !ALLOWS(filter, fstat) || !ALLOWS(filter, read) ||
        !ALLOWS(filter, write) || !ALLOWS(filter, getpid))
        return false;
    for (size_t i = 0; i < counters_size(&self.counters); i++)
        owned_fd_do_without_ids(&self.counters.counters[i].fd);
    if (!ALLOWS(filter, rt_sigaction) || !ALLOWS(filter, rt_sigreturn) || !ALLOWS(filter, kill)) {
        process_give_back_signals();
        entry->silenced = self.pid;
    }
    return true;
}

struct sandbox_entry sandbox_prepare(unsigned long mode, const void *filter, bool for_all_threads)
{
    struct sandbox_entry entry = {0};
    const struct sock_fprog *program = mode == SECCOMP_MODE_FILTER ? filter : NULL;
    /* Libraries probe the kernel with calls that must fail. */
    if (!self.loaded || (mode != SECCOMP_MODE_STRICT && !(program && program->filter)) ||
        (self.pid && !self_is_recorded() && shares_memory()))
        return entry;
    unsigned forbidden = purposes_that_meet(VERDICT_KILLS, program);
    bool hides_ids = !allows(program, (struct planned_call){SYS_ioctl, true, 1, PERF_EVENT_IOC_ID});
    /* A reading that fails would only spoil the last. */
    if (hides_ids && !(forbidden & RECORDING) && !go_on_without_ids(program, &entry))
        forbidden |= RECORDING;
    may_not_ask |= (forbidden & SAMPLING) != 0;
    entry.forbids_pacing = self.handoff.paced && forbidden & PACING;
    if (entry.forbids_pacing)
        self.handoff.paced = 0;
    unsigned vital = RECORDING | (sampling_is_on(&self.settings) ? SAMPLING : 0);
    bool ticks = vital & SAMPLING || settings_number(&self.settings, SETTING_INTERVAL);
    entry.forbids_starting = hides_ids || forbidden & (vital | STARTING | (ticks ? TICKING : 0));
    /* Each new thread then opens counters. */
    if (strcmp(settings_get(&self.settings, SETTING_SPLIT), "thread") == 0)
        vital |= STARTING;
    /* So does each test that the first thread starts, and it looks for its name. */
    if (host_threads_are_tests() && (for_all_threads || sys_call(SYS_gettid) == self.pid))
        vital |= STARTING | SAMPLING;
    if (hides_ids || forbidden & (vital | TICKING) || (for_all_threads && !ALLOWS(program, exit)))
        ticker_stop();
    if (forbidden & vital && self.pid) {
        readings_take_last(REASON_SANDBOX, -1);
        entry.silenced = self.pid;
        process_fall_silent();
    } else if (self_is_recorded() && purposes_that_meet(VERDICT_REFUSES, program) & RECORDING) {
        /* We go on, but this may be the last reading that we manage. */
        readings_take((struct reading_line){.reason = REASON_SANDBOX});
    }
    return entry;
}

void sandbox_finish(struct sandbox_entry entry, bool is_installed)
{
    if (is_installed && entry.forbids_starting)
        self.handoff.sandboxed = 1;
    if ((is_installed && entry.forbids_starting) || entry.forbids_pacing)
        child_environment_update();
    if (!is_installed && entry.silenced)
        process_speak_again(entry.silenced);
}
