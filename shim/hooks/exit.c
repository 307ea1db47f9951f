/* The ways in which a process ends of its own will, and forks. */
#include "hooks/exit.h"

#include "core/base/sys.h"
#include "primitives/next.h"
#include "process/process.h"
#include "process/sanitizers.h"
#include "recording/children.h"
#include "signals/fatal_signals.h"

#include <dlfcn.h>

/* glibc's own; musl has only the standard functions. */
#pragma weak dlvsym
extern int __cxa_at_quick_exit(void (*handler)(void *), void *library) __attribute__((weak));
extern int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                             void *library) __attribute__((weak));
extern int __cxa_atexit(void (*handler)(void *), void *argument, void *library);

#if defined(__x86_64__)
#define FIRST_GLIBC "GLIBC_2.2.5"
#else
#define FIRST_GLIBC "GLIBC_2.17"
#endif

enum { STATUS_BITS = 0xFF };

static int quick_exit_status = -1;
static pid_t thread_in_daemon;

static void at_exit(int status, void *unused)
{
    (void)unused;
    process_end(REASON_EXIT, status & STATUS_BITS);
}

static void at_exit_without_status(void *unused)
{
    (void)unused;
    process_end(REASON_EXIT, quick_exit_status);
}

/* daemon() ends the parent with an _exit() that no hook sees. */
static void after_fork_in_parent(void)
{
    if (thread_in_daemon && thread_in_daemon == sys_call(SYS_gettid))
        process_end(REASON_EXIT, 0);
}

static void after_fork_in_child(void)
{
    fatal_signals_after_fork();
    process_restart();
}

static void on_sanitizer_death(void)
{
    process_end(REASON_EXIT, -1);
}

/* Handlers run in the reverse of this order, so ours come after every destructor. */
void exit_hooks_register(void)
{
    sanitizers_on_death(on_sanitizer_death);
    /* The version passes by ThreadSanitizer's on_exit(), which is not ready yet. */
    __typeof__(on_exit) *register_exit = dlvsym ? dlvsym(RTLD_NEXT, "on_exit", FIRST_GLIBC) : NULL;
    if (register_exit && __cxa_at_quick_exit && __register_atfork) {
        register_exit(at_exit, NULL);
        __cxa_at_quick_exit(at_exit_without_status, NULL);
        __register_atfork(NULL, after_fork_in_parent, after_fork_in_child, NULL);
        return;
    }
    __cxa_atexit(at_exit_without_status, NULL, NULL);
    __typeof__(pthread_atfork) *register_fork = dlsym(RTLD_NEXT, "pthread_atfork");
    if (register_fork)
        register_fork(NULL, after_fork_in_parent, after_fork_in_child);
}

EXPORTED void _exit(int status)
{
    at_exit(status, NULL);
    next()->_exit(status);
    __builtin_unreachable();
}

EXPORTED void _Exit(int status)
{
    _exit(status);
}

EXPORTED void quick_exit(int status)
{
    quick_exit_status = status & STATUS_BITS;
    if (!__cxa_at_quick_exit)
        at_exit(status, NULL);
    next()->quick_exit(status);
    __builtin_unreachable();
}

EXPORTED int daemon(int keep_folder, int keep_descriptors)
{
    thread_in_daemon = self.pid ? (pid_t)sys_call(SYS_gettid) : 0;
    int result = next()->daemon(keep_folder, keep_descriptors);
    thread_in_daemon = 0;
    process_resume();
    return result;
}

static pid_t after_fork(pid_t child)
{
    children_note_fork(child);
    return child;
}

EXPORTED pid_t fork(void)
{
    return after_fork(next()->fork());
}

EXPORTED int forkpty(int *master, char *name, const struct termios *modes,
                     const struct winsize *size)
{
    return after_fork(next()->forkpty(master, name, modes, size));
}

/* The fork that runs no handlers. */
EXPORTED pid_t _Fork(void)
{
    if (!next()->_Fork) {
        errno = ENOSYS;
        return -1;
    }
    pid_t child = next()->_Fork();
    if (child == 0)
        after_fork_in_child();
    return after_fork(child);
}
