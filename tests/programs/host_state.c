/* Prints what a program can learn of its own state through libc: at its start, after it has changed
 * some of it, and in the child of a fork. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HIGHEST_PROBED = 4400, LIBCS_OWN_FLAG = 0x04000000 };

/* No call sets errno to this, so it shows whether one has left it alone. */
#define SHOW(call)                                     \
    do {                                               \
        errno = EDOTDOT;                               \
        long result = (long)(call);                    \
        printf("%s: %ld, %d\n", #call, result, errno); \
    } while (0)

static void on_signal(int number)
{
    (void)number;
}

static int kind_of(void (*handler)(int))
{
    return handler == SIG_DFL ? 0 : handler == SIG_IGN ? 1 : handler == on_signal ? 2 : 3;
}

static void print_signals(void)
{
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number <= SIGRTMAX; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0)
            printf("signal %d: %d, flags %x, masks %d, blocked %d\n", number,
                   kind_of(action.sa_handler), action.sa_flags & ~LIBCS_OWN_FLAG,
                   sigismember(&action.sa_mask, SIGINT), sigismember(&blocked, number));
    }
    stack_t stack;
    sigaltstack(NULL, &stack);
    printf("stack: %d, %zu\n", stack.ss_flags, stack.ss_size);
}

static void print_descriptors(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    printf("limit: %lu, %lu\n", limit.rlim_cur, limit.rlim_max);
    for (int fd = 0; fd < HIGHEST_PROBED; fd++) {
        struct stat status;
        if (fcntl(fd, F_GETFD) >= 0 || fstat(fd, &status) == 0 || close(fd) == 0)
            printf("open: %d\n", fd);
    }
    DIR *folder = opendir("/proc/self/fd");
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        printf("listed: %s\n", entry->d_name);
    if (folder)
        closedir(folder);
}

static void *nothing(void *unused)
{
    return unused;
}

static void make_calls(void)
{
    pthread_t thread;
    SHOW(pthread_create(&thread, NULL, nothing, NULL));
    pthread_join(thread, NULL);
    SHOW(close(dup(STDOUT_FILENO)));
    SHOW(dup2(-1, 9));
    SHOW(kind_of(signal(SIGTERM, on_signal)));
    SHOW(kind_of(signal(SIGTERM, SIG_DFL)));
    SHOW(kind_of(signal(SIGABRT, on_signal)));
    SHOW(kind_of(signal(SIGABRT, on_signal)));
    SHOW(kind_of(signal(SIGKILL, SIG_DFL)));
    struct sigaction once = {.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND};
    sigaddset(&once.sa_mask, SIGINT);
    SHOW(sigaction(SIGUSR1, &once, NULL));
    SHOW(sigaction(SIGUSR2, &once, NULL));
    SHOW(sigaction(
        SIGHUP, &(struct sigaction){.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND}, NULL));
    SHOW(raise(SIGHUP));
    SHOW(sigaction(-1, &once, NULL));
    SHOW(execl("/nonexistent", "none", NULL));
    SHOW(execlp("nonexistent", "none", NULL));
    SHOW(execl("/", "none", NULL));
    SHOW(setenv("PRETALLY_TEST", "changed", 1));
    fflush(stdout);
    SHOW(system("exit 3"));
}

int main(void)
{
    printf("errno: %d\n", errno);
    const char *complaint = dlerror();
    printf("%s, %s, %s\n", program_invocation_short_name, getenv("PATH"),
           complaint ? complaint : "no error");
    print_signals();
    print_descriptors();
    make_calls();
    fflush(stdout);
    errno = EDOTDOT;
    pid_t child = fork();
    int after_fork = errno;
    waitpid(child, NULL, 0);
    printf("after fork: %d\n", after_fork);
    print_signals();
    print_descriptors();
    return 0;
}
