#include "fatal_signals.h"

#include "claim.h"
#include "core/sys.h"
#include "process.h"

#include <string.h>
#include <ucontext.h>

enum { LAST_SIGNAL = 64, SPARE_STACK_SIZE = 256 * 1024 };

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
/* What the host would see, for each signal whose handler is ours. */
static struct disposition shown[LAST_SIGNAL + 1];

#if defined(__x86_64__)
/* Debuggers know a signal frame by exactly these instructions. */
void return_from_handler(void) __attribute__((visibility("hidden")));
__asm__(".text\n nop\n .globl return_from_handler\n .hidden return_from_handler\n"
        "return_from_handler: movq $15, %rax\n syscall");
#define RESTORER_FLAG 0x04000000UL
#else
#define return_from_handler NULL
#define RESTORER_FLAG 0UL
#endif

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

static void exchange(int number, const struct disposition *wanted, struct disposition *old)
{
    sys_call(SYS_rt_sigaction, number, wanted, old, sizeof(uint64_t));
}

/* The signal is sent again, and arrives as the handler returns: a core dump then shows the
 * registers and the sender of the first. */
static void on_fatal(int number, siginfo_t *info, void *context)
{
    pid_t pid = sys_getpid();
    /* The child of a fork can be the init of a new namespace, which such signals do not end. */
    if (pid != 1 || info->si_code > 0)
        process_end(REASON_SIGNAL, number);
    exchange(number, &(struct disposition){.handler = SIG_DFL}, NULL);
    long thread = sys_call(SYS_gettid);
    if (sys_call(SYS_rt_tgsigqueueinfo, pid, thread, number, info) != 0)
        sys_call(SYS_tgkill, pid, thread, number);
    /* sigsuspend() and ppoll() would block it again, and no other may get in first. */
    uint64_t only_this = ~bit(number);
    if (pid != 1)
        memcpy(&((ucontext_t *)context)->uc_sigmask, &only_this, sizeof only_this);
}

static struct disposition fatal_disposition(int number)
{
    unsigned long on_stack = number == SIGSEGV || number == SIGBUS ? SA_ONSTACK : 0;
    return (struct disposition){.action = on_fatal,
                                .flags = SA_SIGINFO | SA_RESTART | RESTORER_FLAG | on_stack,
                                .restorer = return_from_handler,
                                .mask = UINT64_MAX};
}

/* The kernel has just gone back to the default for SA_RESETHAND, and no hook saw it. */
static void on_one_shot(int number, siginfo_t *info, void *context)
{
    struct disposition hosts = shown[number];
    fatal_signals_rearm(number);
    hosts.action(number, info, context);
}

void fatal_signals_arm(void)
{
    if (!settings_on(&self.settings, SETTING_SIGNALS) || sys_getpid() == 1)
        return;
    /* One call for each signal, not two: with all of them blocked, a wrong guess can be undone. */
    uint64_t mask = signal_mask_block_all();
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
    signal_mask_restore(mask);

    /* A stack overflow leaves no room for a handler. */
    stack_t old = {0};
    spare_stack = sys_map(SPARE_STACK_SIZE);
    stack_t ours = {.ss_sp = spare_stack, .ss_size = SPARE_STACK_SIZE};
    if (spare_stack)
        sys_call(SYS_sigaltstack, &ours, &old);
    if (old.ss_sp)
        sys_call(SYS_sigaltstack, &old, NULL);
}

void fatal_signals_rearm(int number)
{
    if (!armed || !ends_process(number) || !process_is_recorded() || self.pid == 1)
        return;
    struct disposition hosts = {0};
    exchange(number, NULL, &hosts);
    struct disposition ours = fatal_disposition(number);
    if (hosts.handler != SIG_DFL) {
        if (hosts.handler == SIG_IGN || !(hosts.flags & SA_RESETHAND) ||
            hosts.action == on_one_shot)
            return;
        ours = hosts;
        ours.action = on_one_shot;
    }
    shown[number] = hosts;
    struct disposition replaced = {0};
    exchange(number, &ours, &replaced);
    /* Another thread has set its own in between. */
    if (replaced.handler != hosts.handler)
        exchange(number, &replaced, NULL);
}

void fatal_signals_hide(int number, struct sigaction *action)
{
    if (action->sa_sigaction != on_fatal && action->sa_sigaction != on_one_shot)
        return;
    const struct disposition *hosts = &shown[number];
    action->sa_handler = action->sa_sigaction == on_fatal ? SIG_DFL : hosts->handler;
    action->sa_flags = (int)hosts->flags;
    action->sa_restorer = hosts->restorer;
    memcpy(&action->sa_mask, &hosts->mask, sizeof hosts->mask);
}

void fatal_signals_hide_stack(stack_t *stack)
{
    if (spare_stack && stack->ss_sp == spare_stack)
        *stack = (stack_t){.ss_flags = SS_DISABLE};
}
