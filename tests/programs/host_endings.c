/* Ways to die. */
#include "scenarios.h"

#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>

static void signalled(void)
{
    kill(getpid(), atoi(arguments[0]));
}

static void *write_nowhere(void *unused)
{
    volatile int *volatile nowhere = (int *)16; // NOLINT(performance-no-int-to-ptr)
    *nowhere = 1;
    return unused;
}

static void crashes(void)
{
    write_nowhere(NULL);
}

static void crashes_in_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, write_nowhere, NULL);
    pthread_join(thread, NULL);
}

static void traps(void)
{
    __builtin_trap();
}

static void asserts(void)
{
    assert(!arguments);
}

static void aborts(void)
{
    abort();
}

static void aborts_ignored(void)
{
    signal(SIGABRT, SIG_IGN);
    abort();
}

static int recurse(const volatile char *above)
{
    volatile char frame[256] = {above[0]};
    return arguments ? recurse(frame) + frame[1] : 0;
}

static void overflows(void)
{
    recurse("");
}

static void *overflow_thread(void *unused)
{
    overflows();
    return unused;
}

static void overflows_in_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, overflow_thread, NULL);
    pthread_join(thread, NULL);
}

static void breaks_pipe_at_exit(void)
{
    int ends[2];
    require(pipe(ends) == 0, "pipe");
    close(ends[0]);
    fputs("unread", fdopen(ends[1], "w"));
}

static void say_handled(int number)
{
    (void)number;
    if (write(STDOUT_FILENO, "handled\n", 8) != 8)
        _exit(1);
}

static void raise_again(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void handle(int number, void (*handler)(int), unsigned flags)
{
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = (int)flags}, NULL);
}

static void raises_again(void)
{
    signal(SIGTERM, raise_again);
    raise(SIGTERM);
}

static void restores_old_action(void)
{
    struct sigaction old;
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = SIG_IGN}, &old);
    raise(SIGTERM);
    sigaction(SIGTERM, &old, NULL);
    raise(SIGTERM);
}

static void crashes_past_one_shot(void)
{
    handle(SIGSEGV, say_handled, SA_RESETHAND);
    crashes();
}

/* As LLVM's programs do. */
static void asserts_past_handler(void)
{
    handle(SIGABRT, say_handled, SA_RESETHAND | SA_NODEFER);
    asserts();
}

static void aborts_past_handler(void)
{
    signal(SIGABRT, say_handled);
    abort();
}

static void survives_abort_signal(void)
{
    signal(SIGABRT, say_handled);
    raise(SIGABRT);
    touch_pages(SCENARIO_FAULTS);
}

static void suspends(void)
{
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    sigprocmask(SIG_BLOCK, &all, NULL);
    kill(getpid(), SIGTERM);
    sigsuspend(&none);
    puts("went on");
}

static char *deepest;
static void (*volatile on_cramped_stack)(int);
/* Bound at once, since the lazy binder needs a deep stack. */
static void (*volatile call_abort)(void) = abort;
static int (*volatile call_raise)(int) = raise;

static void note_depth(int number)
{
    deepest = __builtin_frame_address(0);
    if (on_cramped_stack)
        on_cramped_stack(number);
}

/* With room for one signal and a few calls, as Rust has on CPUs with wide registers. */
static void handle_in_cramped_stack(void (*handler)(int))
{
    const size_t half = 1 << 17;
    char *guard = mmap(NULL, 2 * half, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    stack_t stack = {.ss_sp = guard + half, .ss_size = half};
    require(mprotect(stack.ss_sp, half, PROT_READ | PROT_WRITE) == 0, "mprotect");
    require(sigaltstack(&stack, NULL) == 0, "sigaltstack");
    handle(SIGUSR1, note_depth, SA_ONSTACK | SA_NODEFER);
    raise(SIGUSR1);
    stack.ss_size = (size_t)(guard + 2 * half - deepest) + 1024;
    require(sigaltstack(&stack, NULL) == 0, "sigaltstack");
    on_cramped_stack = handler;
    raise(SIGUSR1);
}

static void abort_at_once(int number)
{
    (void)number;
    call_abort();
}

static void raise_at_once(int number)
{
    signal(number, SIG_DFL);
    call_raise(number);
}

static void aborts_in_cramped_stack(void)
{
    handle_in_cramped_stack(abort_at_once);
}

static void raises_in_cramped_stack(void)
{
    signal(SIGUSR2, SIG_IGN);
    handle_in_cramped_stack(raise_at_once);
}

static pthread_barrier_t gate;

static void *end_somehow(void *way)
{
    pthread_barrier_wait(&gate);
    if (strcmp(way, "exit") == 0)
        exit(7);
    if (strcmp(way, "_exit") == 0)
        _exit(7);
    if (strcmp(way, "quick_exit") == 0)
        quick_exit(7);
    if (strcmp(way, "exec") == 0)
        execl("/bin/true", "true", NULL);
    raise(SIGTERM);
    return NULL;
}

/* A thread for each argument. */
static void races(void)
{
    unsigned count = 0;
    while (arguments[count])
        count++;
    if (count == 0)
        return;
    pthread_barrier_init(&gate, NULL, count);
    pthread_t thread;
    for (unsigned i = 1; i < count; i++)
        pthread_create(&thread, NULL, end_somehow, arguments[i]);
    end_somehow(arguments[0]);
}

static void exits_without_libc(void)
{
    syscall(SYS_exit_group, 5);
}

extern int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);
extern void *__dso_handle;

static void say_destroyed(void *unused)
{
    (void)unused;
    puts("destroyed");
}

/* The old version of quick_exit() runs the destructors of thread-local objects. */
static void exits_quickly(void)
{
    __cxa_thread_atexit_impl(say_destroyed, NULL, &__dso_handle);
    quick_exit(4);
}

RUN_SCENARIO(SCENARIO(signalled), SCENARIO(crashes), SCENARIO(crashes_in_thread), SCENARIO(traps),
             SCENARIO(asserts), SCENARIO(aborts), SCENARIO(aborts_ignored), SCENARIO(overflows),
             SCENARIO(overflows_in_thread), SCENARIO(breaks_pipe_at_exit), SCENARIO(raises_again),
             SCENARIO(restores_old_action), SCENARIO(crashes_past_one_shot),
             SCENARIO(asserts_past_handler), SCENARIO(aborts_past_handler),
             SCENARIO(survives_abort_signal), SCENARIO(suspends), SCENARIO(aborts_in_cramped_stack),
             SCENARIO(raises_in_cramped_stack), SCENARIO(races), SCENARIO(exits_without_libc),
             SCENARIO(exits_quickly))
