#include "collect/child.h"

#include "support/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* As we were given them, for every child. */
static struct {
    bool saved;
    sigset_t mask;
    sighandler_t on_child, on_large_file;
    struct rlimit descriptors;
} original;

static int signal_descriptor = -1;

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

static void save_original(const sigset_t *watched)
{
    original.saved = true;
    original.on_child = signal(SIGCHLD, SIG_DFL);
    /* We end as the command did, even if our own files may not grow. */
    original.on_large_file = signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_NOFILE, &original.descriptors);
    rlim_t most = original.descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){most, most});
    signal_descriptor = signalfd(-1, watched, SFD_CLOEXEC | SFD_NONBLOCK);
}

void child_hold_signals(void)
{
    sigset_t watched = watched_signals();
    sigprocmask(SIG_BLOCK, &watched, original.saved ? NULL : &original.mask);
    if (!original.saved)
        save_original(&watched);
    if (signal_descriptor < 0)
        fail("cannot wait for signals: %s; check ulimit -n", g_strerror(errno));
}

struct child child_prepare(void)
{
    child_hold_signals();
    int gate[2];
    fflush(NULL);
    bool can_wait = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate) == 0;
    pid_t pid = can_wait ? fork() : -1;
    if (pid < 0)
        fail("cannot start the command: %s; check ulimit -u and ulimit -n", g_strerror(errno));
    close(gate[pid == 0]);
    return (struct child){pid, .gate = gate[pid != 0]};
}

void child_await_release(const struct child *child, void *message, size_t size)
{
    if (recv(child->gate, message, size, MSG_WAITALL) != (ssize_t)size)
        _exit(EXIT_CANNOT_EXECUTE);
}

void child_release(struct child *child, const void *message, size_t size)
{
    child->started_us = (uint64_t)g_get_monotonic_time();
    send(child->gate, message, size, MSG_NOSIGNAL);
}

void child_go_apart(int log)
{
    setsid();
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
}

void child_exec(const struct child *child, const char *path, char *const *argv, char *const *envp)
{
    signal(SIGCHLD, original.on_child);
    signal(SIGXFSZ, original.on_large_file);
    setrlimit(RLIMIT_NOFILE, &original.descriptors);
    sigprocmask(SIG_SETMASK, &original.mask, NULL);
    /* For a script without "#!", this falls back on sh. */
    execvpe(path, argv, envp);
    int error = errno;
    notice("cannot run %s: %s%s", argv[0], g_strerror(error),
           error == ENOENT ? "; check its interpreter" : "");
    send(child->gate, "!", 1, MSG_NOSIGNAL);
    _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE);
}

int child_signal_descriptor(void)
{
    return signal_descriptor;
}

struct taken_signal child_take_signal(void)
{
    struct signalfd_siginfo info;
    if (read(signal_descriptor, &info, sizeof info) != sizeof info)
        return (struct taken_signal){0};
    int number = (int)info.ssi_signo;
    /* A terminal signals its whole foreground group, except that a hangup goes to the leader. */
    bool is_ours_alone = number == SIGALRM || (number == SIGHUP && getsid(0) == getpid());
    return (struct taken_signal){
        number, (pid_t)info.ssi_pid, info.ssi_code == SI_KERNEL && !is_ours_alone,
        number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT};
}

/* A script's background jobs ignore SIGINT, and the script still stops them with it. */
bool child_signal_would_end_us(int number)
{
    struct sigaction action;
    sigaction(number, NULL, &action);
    return number == SIGINT ||
           (number != SIGCHLD && number != SIGWINCH && action.sa_handler != SIG_IGN);
}

void child_pass_signal(const struct child *child, struct taken_signal taken)
{
    if (taken.number != SIGCHLD && taken.sender != child->pid &&
        (child->is_apart || !taken.reached_group))
        child_send_signal(child, taken.number);
}

void child_send_signal(const struct child *child, int number)
{
    /* It may not have its session yet. */
    if (!child->is_apart || kill(-child->pid, number) != 0)
        kill(child->pid, number);
}

bool child_has_ended(const struct child *child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid == child->pid;
}

void child_reap(const struct child *child, struct outcome *outcome)
{
    wait4(child->pid, &outcome->status, 0, &outcome->usage);
    char complaint;
    outcome->exec_failed = recv(child->gate, &complaint, 1, MSG_DONTWAIT) == 1;
    close(child->gate);
}

void child_restore_signals(void)
{
    while (child_take_signal().number)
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
