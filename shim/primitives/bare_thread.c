#include "primitives/bare_thread.h"

#include "primitives/futex.h"
#include "primitives/signal_mask.h"

/* The thread pointer lies in the middle of zeroes, for the stack protector and pthread_self(). That
 * of the creator would be unmapped when the creator ends. */
enum { STACK_SIZE = 256 * 1024, LOCALS_SIZE = 128 * 1024, FIRST_PAUSE_US = 50 };

static _Noreturn void run(void (*routine)(void))
{
    routine();
    sys_call(SYS_exit, 0);
    /* A seccomp filter has refused it. */
    for (atomic_int never = 0;;)
        futex_wait(&never, 0, UINT64_MAX);
}

static long clone_thread(void (*routine)(void), char *stack_top, void *locals, atomic_int *tid)
{
    const long flags = BARE_THREAD_FLAGS;
#if defined(__x86_64__)
    long result = SYS_clone;
    register atomic_int *r10 __asm__("r10") = tid;
    register void *r8 __asm__("r8") = locals;
    register void (*r9)(void) __asm__("r9") = routine;
    __asm__ volatile("syscall\n test %%rax, %%rax\n jnz 1f\n"
                     "xor %%ebp, %%ebp\n mov %%r9, %%rdi\n call *%%rbx\n1:"
                     : "+a"(result)
                     : "D"(flags), "S"(stack_top), "d"(tid), "r"(r10), "r"(r8), "r"(r9), "b"(run)
                     : "rcx", "r11", "memory");
    return result;
#else
    register long x8 __asm__("x8") = SYS_clone;
    register long x0 __asm__("x0") = flags;
    register char *x1 __asm__("x1") = stack_top;
    register atomic_int *x2 __asm__("x2") = tid;
    register void *x3 __asm__("x3") = locals;
    register atomic_int *x4 __asm__("x4") = tid;
    register void (*x5)(void) __asm__("x5") = routine;
    register __typeof__(run) *x6 __asm__("x6") = run;
    __asm__ volatile("svc 0\n cbnz x0, 1f\n mov x29, 0\n mov x0, x5\n blr x6\n1:"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x6)
                     : "memory");
    return x0;
#endif
}

bool bare_thread_start(struct bare_thread *thread, void (*routine)(void))
{
    thread->tid = 0;
    /* Where a seccomp filter refuses futexes, the thread could not sleep. */
    if (futex_wait(&thread->tid, 1, 0) != 0)
        return false;
    if (!thread->memory && !(thread->memory = sys_map(STACK_SIZE + LOCALS_SIZE)))
        return false;
    void **locals = (void **)(thread->memory + STACK_SIZE + LOCALS_SIZE / 2);
    locals[0] = locals; /* as x86-64's ABI has it */
    uint64_t mask = signal_mask_block_all();
    long result = clone_thread(routine, thread->memory + STACK_SIZE, locals, &thread->tid);
    signal_mask_restore(mask);
    return result > 0;
}

bool bare_thread_is_caller(const struct bare_thread *thread)
{
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    return thread->memory && frame - (uintptr_t)thread->memory < STACK_SIZE;
}

void bare_thread_join(struct bare_thread *thread, int tid)
{
    if (!futex_await_change(&thread->tid, tid))
        return;
    /* No event tells of the rest of its exit. The pauses double, and add up to the longest wait. */
    for (uint64_t pause_us = FIRST_PAUSE_US;
         pause_us < LONGEST_WAIT_US / 2 && sys_call(SYS_tgkill, sys_getpid(), tid, 0) == 0;
         pause_us *= 2)
        sys_sleep_us(pause_us);
}
