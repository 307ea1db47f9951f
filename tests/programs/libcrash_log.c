/* Adds a line to the file $TEST_FAILURES when its process crashes. with_crash_log.c preloads it
 * into the tool, and it takes itself out of LD_PRELOAD, so that the tool's commands may crash. A
 * tool that only ends as its command did has taken the handler away first. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char log_path[PATH_MAX];
static char lines[NSIG][80];
static char signal_stack[65536];

static void log_crash(int number)
{
    int log = open(log_path, O_WRONLY | O_CREAT | O_APPEND, 0666);
    (void)!write(log, lines[number], strlen(lines[number]));
    raise(number);
}

static void leave_preloads(void)
{
    const char *preloads = getenv("LD_PRELOAD");
    const char *others = preloads ? strchr(preloads, ':') : NULL;
    if (others)
        setenv("LD_PRELOAD", others + 1, 1);
    else
        unsetenv("LD_PRELOAD");
}

__attribute__((constructor)) static void watch(void)
{
    leave_preloads();
    const char *path = getenv("TEST_FAILURES");
    if (!path)
        return;
    snprintf(log_path, sizeof log_path, "%s", path);
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);

    static const int crashes[] = {SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV};
    struct sigaction logging = {.sa_handler = log_crash,
                                .sa_flags = (int)SA_RESETHAND | SA_ONSTACK};
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++) {
        int number = crashes[i];
        snprintf(lines[number], sizeof lines[number], "%s crashed: SIG%s\n",
                 program_invocation_short_name, sigabbrev_np(number));
        /* An ignored signal is inherited, and a sanitizer's handler prints a report first. */
        struct sigaction before;
        if (sigaction(number, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(number, &logging, NULL);
    }
}

/* In a build with sanitizers, a finding ends in SIGABRT, and not in status 1 like a failed gate. */
// NOLINTBEGIN(bugprone-reserved-identifier)
const char *__asan_default_options(void)
{
    return "abort_on_error=1:verify_asan_link_order=0";
}

const char *__ubsan_default_options(void)
{
    return "abort_on_error=1:halt_on_error=1";
}
// NOLINTEND(bugprone-reserved-identifier)
