/* The host sets and sees its own dispositions, as if our handlers were not there. */
#include "primitives/next.h"
#include "signals/fatal_signals.h"

EXPORTED int sigaction(int number, const struct sigaction *wanted, struct sigaction *old)
{
    /* `old` may be the same object as `wanted`. */
    bool rearm =
        wanted && fatal_signals_concern(number, wanted->sa_handler, (unsigned)wanted->sa_flags);
    int result = NEXT(sigaction)(number, wanted, old);
    if (result == 0 && old)
        fatal_signals_hide(number, old);
    if (result == 0 && rearm)
        fatal_signals_rearm(number);
    return result;
}

static sighandler_t after_setting(int number, sighandler_t old, bool rearm)
{
    struct sigaction action = {.sa_handler = old};
    fatal_signals_hide(number, &action);
    if (old != SIG_ERR && rearm)
        fatal_signals_rearm(number);
    return action.sa_handler;
}

EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
    return after_setting(number, NEXT(signal)(number, handler),
                         fatal_signals_concern(number, handler, 0));
}

EXPORTED sighandler_t sigset(int number, sighandler_t handler)
{
    __typeof__(signal) *set = next_function(NEXT_FUNCTION_sigset); /* its own type is deprecated */
    return after_setting(number, set(number, handler), fatal_signals_concern(number, handler, 0));
}

EXPORTED sighandler_t sysv_signal(int number, sighandler_t handler)
{
    __typeof__(signal) *set = NEXT(sysv_signal) ? NEXT(sysv_signal) : NEXT(signal);
    return after_setting(number, set(number, handler), true);
}

/* What signal() becomes under other standards' headers. */
EXPORTED __typeof__(signal) bsd_signal __THROW __attribute__((alias("signal")));
EXPORTED __typeof__(signal) ssignal __attribute__((alias("signal")));
EXPORTED __typeof__(signal) __sysv_signal __attribute__((alias("sysv_signal")));

EXPORTED int sigaltstack(const stack_t *wanted, stack_t *old)
{
    int result = NEXT(sigaltstack)(wanted, old);
    if (result == 0 && old)
        fatal_signals_hide_stack(old);
    return result;
}

/* Under another name, since a function that never returns would keep its frame in backtraces. */
EXPORTED void abort_hook(void) __asm__("abort");
EXPORTED void abort_hook(void)
{
    fatal_signals_before_abort();
    void (*volatile go_on)(void) = NEXT(abort);
    go_on();
}
