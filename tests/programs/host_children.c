/* Ways to start children. Those that start a program take its path. */
#include "scenarios.h"

#include <fcntl.h>
#include <pty.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <wordexp.h>

/* Five children, each with an empty environment. */
static void starts_bare(void)
{
    char *const nothing[] = {NULL};
    pid_t child;
    require(posix_spawn(&child, arguments[0], NULL, NULL, arguments, nothing) == 0, "posix_spawn");
    print_outcome(child);
    if ((child = vfork()) == 0) { // NOLINT(*fork,bugprone-assignment-in-if-condition)
        execve(arguments[0], arguments, nothing);
        _exit(127);
    }
    print_outcome(child);
    if ((child = fork()) == 0)
        execve(arguments[0], arguments, nothing);
    print_outcome(child);
    clearenv();
    printf("%d\n", system("exit 1"));
    printf("%d\n", pclose(popen("exit 2", "r")));
    printf("%s\n", environ && environ[0] ? environ[0] : "still empty");
}

/* The old version of posix_spawn() hands a file without "#!" to the shell. */
static void spawns(void)
{
    pid_t child;
    printf("%d\n", posix_spawn(&child, arguments[0], NULL, NULL, arguments, environ));
    printf("%d\n", posix_spawnp(&child, arguments[0], NULL, NULL, arguments, environ));
    while (wait(NULL) > 0)
        continue;
}

/* Each argument is tried in turn, as in a search of PATH. */
static void searches_after_vfork(void)
{
    pid_t child = vfork(); // NOLINT(*fork)
    if (child == 0) {
        for (char **path = arguments; *path; path++) // NOLINT(*fork)
            execv(*path, path);
        _exit(127);
    }
    print_outcome(child);
}

static bool starts_with(char **argv, int way)
{
    pid_t child = 0;
    if (way == 0 && posix_spawn(&child, argv[0], NULL, NULL, argv, environ) != 0)
        return false;
    if (way > 0)
        child = fork();
    if (child == 0)
        _exit(way == 1 ? execv(argv[0], argv) : execve(argv[0], argv, environ));
    int status;
    return waitpid(child, &status, 0) == child && status == 0;
}

/* Prints the longest argument that each way can pass, with only LD_PRELOAD in the environment. */
static void fills_arguments(void)
{
    enum { TOO_LONG = 128 * 1024 };
    static char filler[TOO_LONG];
    static char *only_preload[2];
    require(asprintf(only_preload, "LD_PRELOAD=%-4000s", getenv("LD_PRELOAD")) > 0, "asprintf");
    environ = only_preload;
    memset(filler, 'x', TOO_LONG - 1);
    for (int way = 0; way < 3; way++) {
        int fits = 0;
        for (int step = TOO_LONG / 2; step > 0; step /= 2) {
            char *argv[] = {arguments[0], filler + TOO_LONG - 1 - fits - step, NULL};
            fits += starts_with(argv, way) ? step : 0;
        }
        printf("%d\n", fits);
    }
}

static void kills_at_birth(void)
{
    for (int i = 0; i < 20; i++) {
        pid_t child = fork();
        if (child == 0)
            pause();
        kill(child, SIGKILL);
        print_outcome(child);
    }
}

static void clones(void)
{
    pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (child == 0)
        exit(3);
    print_outcome(child);
}

/* A namespace's init does not notice a signal for which it has no handler. */
static void signals_its_init(void)
{
    require(unshare(CLONE_NEWUSER | CLONE_NEWPID) == 0, "unshare");
    pid_t child = fork();
    if (child == 0) {
        sigset_t all, none;
        sigfillset(&all);
        sigemptyset(&none);
        sigprocmask(SIG_BLOCK, &all, NULL);
        raise(SIGTERM);
        printf("%d\n", pselect(0, NULL, NULL, NULL, &(struct timespec){0, 1000}, &none));
        exit(0);
    }
    print_outcome(child);
}

static void uses_shells_elsewhere(void)
{
    require(mkdir("elsewhere", 0777) == 0 && chdir("elsewhere") == 0, "chdir");
    wordexp_t words;
    require(wordexp("$(echo expanded)", &words, 0) == 0, "wordexp");
    puts(words.we_wordv[0]);
    printf("%d\n", system("exit 1"));
    printf("%d\n", pclose(popen("exit 2", "r")));
    require(rmdir("../elsewhere") == 0, "rmdir");
}

static void execs_by_other_names(void)
{
    char *const again[] = {"renamed", "execs_by_other_names", "again", NULL};
    if (!arguments[0])
        execv("/proc/self/exe", again);
    execveat(open("/bin", O_PATH), "true", (char *[]){"last", NULL}, environ, 0);
}

static long mapped_pages(void)
{
    char line[64] = "";
    int fd = open("/proc/self/statm", O_RDONLY);
    require(read(fd, line, sizeof line - 1) > 0, "reading statm");
    close(fd);
    return atol(line);
}

static void passes_many_variables(void)
{
    static char *variables[3000];
    require(asprintf(variables, "LD_PRELOAD=%s", getenv("LD_PRELOAD")) > 0, "asprintf");
    for (size_t i = 1; i < 2999; i++)
        variables[i] = "A=1";
    long before = 0;
    for (int i = 0; i < 4; i++) {
        before = mapped_pages();
        if (vfork() == 0) // NOLINT(*fork)
            _exit(execve(arguments[0], arguments, variables));
        wait(NULL);
    }
    printf("grew by %ld\n", mapped_pages() - before);
}

/* The shim hides its thread from stat(). */
static void end_with_thread_count(void)
{
    struct stat tasks;
    _exit(syscall(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &tasks, 0) == 0
              ? (int)tasks.st_nlink - 2
              : 0);
}

static void forks_without_handlers(void)
{
    pid_t child = _Fork();
    if (child == 0)
        end_with_thread_count();
    print_outcome(child);
}

static void forks_terminal(void)
{
    int master;
    pid_t child = forkpty(&master, NULL, NULL, NULL);
    if (child == 0)
        end_with_thread_count();
    print_outcome(child);
}

RUN_SCENARIO(SCENARIO(uses_shells_elsewhere), SCENARIO(execs_by_other_names),
             SCENARIO(passes_many_variables), SCENARIO(forks_without_handlers),
             SCENARIO(forks_terminal), SCENARIO(starts_bare), SCENARIO(spawns),
             SCENARIO(searches_after_vfork), SCENARIO(kills_at_birth), SCENARIO(fills_arguments),
             SCENARIO(clones), SCENARIO(signals_its_init))
