#include "process/libc_handlers.h"

#include "core/base/sys.h"
#include "counting/readings.h"
#include "primitives/loaded_objects.h"
#include "process/process.h"
#include "process/sanitizers.h"
#include "recording/self.h"
#include "signals/fatal_signals.h"

#include <pthread.h>
#include <stdlib.h>

/* glibc's own; musl has only the standard functions. */
extern int __cxa_at_quick_exit(void (*handler)(void *), void *library) __attribute__((weak));
extern int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                             void *library) __attribute__((weak));
extern int __cxa_atexit(void (*handler)(void *), void *argument, void *library);

enum { STATUS_BITS = 0xFF };

static int quick_exit_status = -1;
static pid_t thread_in_daemon;

void libc_handlers_at_exit(int status)
{
    readings_take_last(REASON_EXIT, status & STATUS_BITS);
}

static void at_exit(int status, void *unused)
{
    (void)unused;
    libc_handlers_at_exit(status);
}

void libc_handlers_before_quick_exit(int status)
{
    quick_exit_status = status & STATUS_BITS;
    if (!__cxa_at_quick_exit)
        libc_handlers_at_exit(status);
}

static void at_exit_without_status(void *unused)
{
    (void)unused;
    readings_take_last(REASON_EXIT, quick_exit_status);
}

void libc_handlers_expect_daemon(bool is_expected)
{
    thread_in_daemon = is_expected && self.pid ? (pid_t)sys_call(SYS_gettid) : 0;
}

/* daemon() ends the parent with an _exit() that no hook sees. */
static void after_fork_in_parent(void)
{
    if (thread_in_daemon && thread_in_daemon == sys_call(SYS_gettid))
        readings_take_last(REASON_EXIT, 0);
}

void libc_handlers_in_child(void)
{
    fatal_signals_after_fork();
    process_restart();
}

static void on_sanitizer_death(void)
{
    readings_take_last(REASON_EXIT, -1);
}

/* Handlers run in the reverse of this order, so ours come after every destructor. */
void libc_handlers_register(void)
{
    sanitizers_on_death(on_sanitizer_death);
    /* ThreadSanitizer's on_exit() is not ready yet. */
    __typeof__(on_exit) *register_exit = loaded_objects_glibc_function("on_exit");
    if (register_exit && __cxa_at_quick_exit && __register_atfork) {
        register_exit(at_exit, NULL);
        __cxa_at_quick_exit(at_exit_without_status, NULL);
        __register_atfork(NULL, after_fork_in_parent, libc_handlers_in_child, NULL);
        return;
    }
    __cxa_atexit(at_exit_without_status, NULL, NULL);
    __typeof__(pthread_atfork) *register_fork = loaded_objects_next_function("pthread_atfork");
    if (register_fork)
        register_fork(NULL, after_fork_in_parent, libc_handlers_in_child);
}
