/* libc's syscall(), by which sandboxes install filters and enter namespaces. Any other call jumps
 * straight on: a frame of ours would not survive a clone or a vfork. */
#include "core/base/sys.h"
#include "primitives/next.h"
#include "sandbox/sandbox.h"
#include "ticker/ticker.h"

#include <linux/seccomp.h>

#define FOR_ASSEMBLY __attribute__((used, visibility("hidden")))

/* Until the constructor has run. */
static long call_directly(long number, long a, long b, long c, long d, long e, long f)
{
    enum { HIGHEST_ERRNO = 4095 };
    long result = sys_call6(number, a, b, c, d, e, f);
    if (result >= 0 || result < -HIGHEST_ERRNO)
        return result;
    errno = (int)-result;
    return -1;
}

FOR_ASSEMBLY __typeof__(call_directly) *next_syscall = call_directly;

__attribute__((constructor)) static void find_next_syscall(void)
{
    next_syscall = (__typeof__(next_syscall))(void *)NEXT(syscall);
}

static unsigned long mode_of_seccomp_call(unsigned operation, unsigned flags)
{
    if (operation == SECCOMP_SET_MODE_FILTER)
        return SECCOMP_MODE_FILTER;
    return operation == SECCOMP_SET_MODE_STRICT && !flags ? SECCOMP_MODE_STRICT
                                                          : SECCOMP_MODE_DISABLED;
}

FOR_ASSEMBLY __typeof__(call_directly) watch_syscall;
long watch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    const void *filter = (const void *)c; // NOLINT(performance-no-int-to-ptr)
    struct sandbox_entry entry = {0};
    if (number == SYS_seccomp)
        entry = sandbox_prepare(mode_of_seccomp_call((unsigned)a, (unsigned)b), filter,
                                (unsigned)b & SECCOMP_FILTER_FLAG_TSYNC);
    else if (number == SYS_prctl && (int)a == PR_SET_SECCOMP)
        entry = sandbox_prepare((unsigned long)b, filter, false);
    else if (number == SYS_unshare)
        ticker_before_unshare((int)a);
    int host_errno = errno;
    long result = next_syscall(number, a, b, c, d, e, f);
    if (number == SYS_setns && result != 0 && ticker_after_failed_setns(errno)) {
        errno = host_errno;
        return next_syscall(number, a, b, c, d, e, f);
    }
    /* Any other result names a thread that could not be given the filter. */
    bool gives_descriptor = number == SYS_seccomp && (unsigned)b & SECCOMP_FILTER_FLAG_NEW_LISTENER;
    sandbox_finish(entry, result == 0 || (result > 0 && gives_descriptor));
    return result;
}

#define QUOTED(text) #text
#define DIGITS(number) QUOTED(number)

// clang-format off
#if defined(__x86_64__)
#define LANDING_PAD "endbr64\n"
#define WATCH(number) "cmp $" DIGITS(number) ", %edi\n je watch_syscall\n"
#define GO_ON "jmp *next_syscall(%rip)\n"
#else
#define LANDING_PAD "hint 34\n"
#define WATCH(number) "cmp w0, " DIGITS(number) "\n b.ne 1f\n b watch_syscall\n1:\n"
#define GO_ON "adrp x16, next_syscall\n ldr x16, [x16, :lo12:next_syscall]\n br x16\n"
#endif

__asm__(".pushsection .text\n .balign 16\n .globl syscall\n .type syscall, %function\n"
        "syscall:\n .cfi_startproc\n" LANDING_PAD
        WATCH(SYS_seccomp) WATCH(SYS_prctl) WATCH(SYS_unshare) WATCH(SYS_setns) GO_ON
        ".cfi_endproc\n .size syscall, . - syscall\n .popsection");
// clang-format on
