#include "signals/fatal_signals.h"

#include "core/base/sys.h"
#include "counting/readings.h"
#include "primitives/placement.h"
#include "recording/self.h"
#include "signals/signal_frames.h"

#include <string.h>
#include <sys/auxv.h>
#include <ucontext.h>

enum { LAST_SIGNAL = 64, SPARE_STACK_SIZE = 256 * 1024, HANDLER_STACK_BYTES = 1024 };
enum { SHELLS_SIGNAL_BASE = 128 };

/* As the system call takes it. */
struct disposition {
    union {
        sighandler_t handler;
        void (*action)(int, siginfo_t *, void *);
    };
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

static bool armed;
static void *spare_stack;
static size_t frame_size; /* what the kernel puts on the stack for a signal */
/* What the host would see, for each signal whose handler is ours. */
static struct disposition shown[LAST_SIGNAL + 1] PLACED_LAST;
/* Apart from `shown`, since a signal may be on its way while the host restores the default. */
static void (*hosts_actions[LAST_SIGNAL + 1])(int, siginfo_t *, void *);

static uint64_t bit(int number)
{
    return UINT64_C(1) << (number - 1);
}

static bool ends_process(int number)
{
    /* 32 and 33 are the thread library's. */
    const uint64_t others = bit(SIGKILL) | bit(SIGSTOP) | bit(SIGTSTP) | bit(SIGTTIN) |
                            bit(SIGTTOU) | bit(SIGCONT) | bit(SIGCHLD) | bit(SIGURG) |
                            bit(SIGWINCH) | bit(32) | bit(33);
    return number >= 1 && number <= LAST_SIGNAL && !(others & bit(number));
}

static bool exchange(int number, const struct disposition *wanted, struct disposition *old)
{
    return sys_call(SYS_rt_sigaction, number, wanted, old, sizeof(uint64_t)) == 0;
}

static bool restore_default(int number)
{
    return exchange(number, &(struct disposition){.handler = SIG_DFL}, NULL);
}

static void record_death(int number)
{
    readings_take_last(REASON_SIGNAL, number);
}

/* A later reading, if there is one, takes this one's place. */
static void record_likely_death(int number)
{
    if (self_is_recorded())
        readings_take((struct reading_line){.reason = REASON_SIGNAL, .code = number});
}

static bool send_again(pid_t pid, int number, siginfo_t *info)
{
    /* Where getpid() is refused, kill() would take its error for a group of processes. */
    if (pid <= 0)
        return false;
    /* kill() works even where RLIMIT_SIGPENDING lets nothing be queued. */
    return sys_call(SYS_rt_tgsigqueueinfo, pid, sys_call(SYS_gettid), number, info) == 0 ||
           sys_call(SYS_kill, pid, number) == 0;
}

static bool will_recur(int number, const siginfo_t *info)
{
    const uint64_t faults = bit(SIGSEGV) | bit(SIGBUS) | bit(SIGILL) | bit(SIGFPE);
    return info->si_code > 0 && faults & bit(number);
}

/* The signal is sent again, and arrives as the handler returns: a core dump then shows the
 * registers and the sender of the first. */
static void on_fatal(int number, siginfo_t *info, void *context)
{
    pid_t pid = sys_getpid();
    /* The child of a clone can be the init of a new namespace, which such signals do not end. */
    if (pid != 1 || info->si_code > 0)
        call_on_fresh_stack(record_death, number);
    /* sigsuspend() and ppoll() would block it again, and no other may get in first. */
    uint64_t blocked = ~bit(number);
    /* A seccomp filter may refuse either. A fault that recurs while it is blocked needs neither. */
    if (!restore_default(number) || !send_again(pid, number, info)) {
        if (!will_recur(number, info))
            sys_call(SYS_exit_group, SHELLS_SIGNAL_BASE + number);
        blocked = UINT64_MAX;
    }
    if (pid != 1 || blocked == UINT64_MAX)
        memcpy(&((ucontext_t *)context)->uc_sigmask, &blocked, sizeof blocked);
}

static struct disposition fatal_disposition(int number)
{
    unsigned long on_stack = number == SIGSEGV || number == SIGBUS ? SA_ONSTACK : 0;
    return (struct disposition){.action = on_fatal,
                                .flags = SA_SIGINFO | SA_RESTART | RESTORER_FLAG | on_stack,
                                .restorer = return_from_handler,
                                .mask = UINT64_MAX};
}

/* Two things bring the default back, and no hook sees them: SA_RESETHAND, and abort() once its
 * handler has returned. The host's handler comes last, so that no frame of ours is in its
 * backtraces. */
static void before_hosts_handler(int number, siginfo_t *info, void *context)
{
    void (*action)(int, siginfo_t *, void *) = hosts_actions[number];
    if (number == SIGABRT && info->si_code == SI_TKILL && info->si_pid == self.pid)
        call_on_fresh_stack(record_likely_death, number);
    if (shown[number].flags & SA_RESETHAND)
        fatal_signals_rearm(number);
    action(number, info, context);
}

void fatal_signals_arm(void)
{
    if (!settings_on(&self.settings, SETTING_SIGNALS) || sys_getpid() == 1)
        return;
    /* One call for each signal, not two: with all of them blocked, a wrong guess can be undone. */
    for (int number = 1; number <= LAST_SIGNAL; number++) {
        if (!ends_process(number))
            continue;
        struct disposition ours = fatal_disposition(number);
        struct disposition old = {0};
        exchange(number, &ours, &old);
        if (old.handler != SIG_DFL)
            exchange(number, &old, NULL);
    }
    armed = true;

    frame_size = getauxval(AT_MINSIGSTKSZ);
    /* A stack overflow leaves no room for a handler. */
    stack_t old = {0};
    spare_stack = sys_map(SPARE_STACK_SIZE);
    stack_t ours = {.ss_sp = spare_stack, .ss_size = SPARE_STACK_SIZE};
    if (spare_stack)
        sys_call(SYS_sigaltstack, &ours, &old);
    if (old.ss_sp)
        sys_call(SYS_sigaltstack, &old, NULL);
}

void fatal_signals_after_fork(void)
{
    if (armed && sys_getpid() == 1)
        fatal_signals_disarm();
}

void fatal_signals_disarm(void)
{
    if (!armed)
        return;
    armed = false;
    for (int number = 1; number <= LAST_SIGNAL; number++) {
        struct disposition now = {0};
        exchange(number, NULL, &now);
        if (now.action == on_fatal || now.action == before_hosts_handler)
            exchange(number, &shown[number], NULL);
    }
}

void fatal_signals_arm_again(void)
{
    armed = settings_on(&self.settings, SETTING_SIGNALS) && self.pid != 1;
    for (int number = 1; number <= LAST_SIGNAL; number++)
        fatal_signals_rearm(number);
}

/* Whether the signal, if it were raised now, would overflow the host's signal stack. */
static bool lacks_room_for(int number)
{
    stack_t stack = {0};
    sys_call(SYS_sigaltstack, NULL, &stack);
    size_t room = (size_t)((char *)&stack - (char *)stack.ss_sp);
    if (!(stack.ss_flags & SS_ONSTACK) || room >= frame_size + HANDLER_STACK_BYTES)
        return false;
    uint64_t blocked = 0;
    sys_call(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &blocked, sizeof blocked);
    return !(blocked & bit(number));
}

bool fatal_signals_concern(int number, sighandler_t handler, unsigned long flags)
{
    return handler == SIG_DFL ||
           (handler != SIG_IGN && (flags & SA_RESETHAND || number == SIGABRT));
}

void fatal_signals_rearm(int number)
{
    if (!armed || !ends_process(number) || !self_is_recorded() || self.pid == 1)
        return;
    struct disposition hosts = {0};
    exchange(number, NULL, &hosts);
    if (!fatal_signals_concern(number, hosts.handler, hosts.flags) ||
        hosts.action == before_hosts_handler || hosts.action == on_fatal)
        return;
    struct disposition ours = fatal_disposition(number);
    if (hosts.handler != SIG_DFL) {
        hosts_actions[number] = hosts.action;
        ours = hosts;
        ours.action = before_hosts_handler;
        ours.flags |= number == SIGABRT ? SA_SIGINFO : 0;
    } else if (lacks_room_for(number)) {
        return;
    }
    shown[number] = hosts;
    struct disposition replaced = {0};
    exchange(number, &ours, &replaced);
    /* Another thread has set its own in between. */
    if (replaced.handler != hosts.handler)
        exchange(number, &replaced, NULL);
}

void fatal_signals_before_abort(void)
{
    struct disposition now = {0};
    if (armed)
        exchange(SIGABRT, NULL, &now);
    if (now.action != on_fatal && now.handler != SIG_IGN)
        return;
    call_on_fresh_stack(record_death, SIGABRT);
    restore_default(SIGABRT);
}

void fatal_signals_hide(int number, struct sigaction *action)
{
    if (action->sa_sigaction != on_fatal && action->sa_sigaction != before_hosts_handler)
        return;
    const struct disposition *hosts = &shown[number];
    action->sa_sigaction = action->sa_sigaction == on_fatal ? NULL : hosts_actions[number];
    action->sa_flags = (int)hosts->flags;
    action->sa_restorer = hosts->restorer;
    memcpy(&action->sa_mask, &hosts->mask, sizeof hosts->mask);
}

void fatal_signals_hide_stack(stack_t *stack)
{
    if (spare_stack && stack->ss_sp == spare_stack)
        *stack = (stack_t){.ss_flags = SS_DISABLE};
}
