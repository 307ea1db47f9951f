#include "launch/child.h"

#include "support/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* As we were given them, for every child. */
static struct {
    bool saved;
    sigset_t mask;
    sighandler_t on_child, on_large_file;
} original;

static sigset_t watched_signals(void)
{
    static const int numbers[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaddset(&set, numbers[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigaddset(&set, number);
    return set;
}

char *child_find_program(const char *name)
{
    char *path = strchr(name, '/') ? g_strdup(name) : g_find_program_in_path(name);
    if (path && access(path, X_OK) == 0 && !g_file_test(path, G_FILE_TEST_IS_DIR))
        return path;
    bool exists = path && g_file_test(path, G_FILE_TEST_EXISTS);
    notice("cannot run %s: %s", name,
           exists ? "it is not an executable file; check its permissions"
                  : "command not found; check its name, and PATH");
    exit(exists ? EXIT_CANNOT_EXECUTE : EXIT_NOT_FOUND);
}

struct child child_prepare(void)
{
    sigset_t watched = watched_signals();
    sigprocmask(SIG_BLOCK, &watched, original.saved ? NULL : &original.mask);
    if (!original.saved) {
        original.on_child = signal(SIGCHLD, SIG_DFL);
        /* We end as the command did, even if our own files may not grow. */
        original.on_large_file = signal(SIGXFSZ, SIG_IGN);
    }
    original.saved = true;
    int gate[2];
    fflush(NULL);
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate) == 0 ? fork() : -1;
    if (pid < 0)
        fail("cannot start the command: %s; check ulimit -u and ulimit -n", g_strerror(errno));
    close(gate[pid == 0]);
    return (struct child){pid, gate[pid != 0], 0};
}

void child_exec_when_released(const struct child *child, const char *path, char *const *argv,
                              char *const *envp)
{
    if (child->pid != 0)
        return;
    char go;
    if (read(child->gate, &go, 1) != 1)
        _exit(EXIT_CANNOT_EXECUTE);
    signal(SIGCHLD, original.on_child);
    signal(SIGXFSZ, original.on_large_file);
    sigprocmask(SIG_SETMASK, &original.mask, NULL);
    /* For a script without "#!", this falls back on sh. */
    execvpe(path, argv, envp);
    int error = errno;
    notice("cannot run %s: %s%s", argv[0], g_strerror(error),
           error == ENOENT ? "; check its interpreter" : "");
    send(child->gate, "!", 1, MSG_NOSIGNAL);
    _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE);
}

void child_release(struct child *child)
{
    child->started_us = (uint64_t)g_get_monotonic_time();
    send(child->gate, "!", 1, MSG_NOSIGNAL);
}

static bool has_ended(pid_t pid)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == pid;
}

/* A terminal signals its whole foreground group, except that a hangup goes to the leader. */
static bool was_sent_to_us_alone(const siginfo_t *info, pid_t child)
{
    if (info->si_code == SI_KERNEL)
        return info->si_signo == SIGALRM || (info->si_signo == SIGHUP && getsid(0) == getpid());
    return info->si_signo != SIGCHLD && info->si_pid != child;
}

/* The signal, or 0 once `deadline_us` has come. */
static int await_signal(siginfo_t *info, uint64_t deadline_us)
{
    sigset_t watched = watched_signals();
    gint64 left = MAX((gint64)deadline_us - g_get_monotonic_time(), 0);
    struct timespec timeout = {left / G_USEC_PER_SEC, left % G_USEC_PER_SEC * 1000};
    int number = sigtimedwait(&watched, info, deadline_us ? &timeout : NULL);
    return number < 0 && errno == EAGAIN ? 0 : number;
}

struct child_outcome child_wait(const struct child *child, const struct child_watch *watch)
{
    struct child_outcome outcome = {0};
    uint64_t tick_us = watch ? watch->tick_us : 0;
    uint64_t deadline_us = tick_us ? child->started_us + tick_us : 0;
    while (!has_ended(child->pid)) {
        siginfo_t info;
        int number = await_signal(&info, deadline_us);
        if (number == 0 && tick_us) {
            watch->on_tick(watch->context);
            while (deadline_us <= (uint64_t)g_get_monotonic_time())
                deadline_us += tick_us;
        }
        if (number > 0 && was_sent_to_us_alone(&info, child->pid))
            kill(child->pid, number);
        outcome.interrupted |=
            number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
    }
    outcome.wall_us = (uint64_t)g_get_monotonic_time() - child->started_us;
    if (watch && watch->on_end)
        watch->on_end(watch->context);
    wait4(child->pid, &outcome.status, 0, &outcome.usage);
    char complaint;
    outcome.exec_failed = recv(child->gate, &complaint, 1, MSG_DONTWAIT) == 1;
    close(child->gate);
    return outcome;
}

void child_restore_signals(void)
{
    siginfo_t info;
    while (await_signal(&info, 1) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &original.mask, NULL);
}

void exit_like(int wait_status)
{
    fflush(NULL);
    if (!WIFSIGNALED(wait_status))
        exit(WEXITSTATUS(wait_status));
    /* Our own core dump would replace the command's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    int number = WTERMSIG(wait_status);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    exit(128 + number);
}
