/* What programs do to their descriptors, limits and privileges. */
#include "scenarios.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

enum { NOBODY = 65534, PAST_OURS = 4400 };

static void fork_and_work(void)
{
    pid_t child = fork();
    if (child == 0) {
        touch_pages(SCENARIO_FAULTS);
        exit(0);
    }
    print_outcome(child);
}

static int highest_allowed(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    return (limit.rlim_max < PAST_OURS ? (int)limit.rlim_max : PAST_OURS) - 1;
}

static void closes_from(void)
{
    closefrom(3);
}

static void closes_range(void)
{
    require(close_range(3, ~0U, 0) == 0, "close_range");
}

static void closes_each(void)
{
    for (int fd = highest_allowed(); fd > 2; fd--)
        if (close(fd) == 0)
            printf("closed %d\n", fd);
}

static void takes_each_number(void)
{
    for (int fd = highest_allowed(); fd > 2; fd--)
        require(dup2(STDOUT_FILENO, fd) == fd && close(fd) == 0, "dup2");
    for (int fd = highest_allowed(); fd > 2; fd--)
        require(fcntl(STDOUT_FILENO, F_DUPFD, fd) == fd && close(fd) == 0, "F_DUPFD");
}

static void opens_many(void)
{
    highest_allowed();
    int last = 0;
    for (int i = 0; i < 2000; i++)
        last = dup(STDOUT_FILENO);
    printf("last: %d\n", last);
}

static void opens_all(void)
{
    int count = 0;
    while (dup(STDOUT_FILENO) >= 0)
        count++;
    printf("opened %d\n", count);
}

static void closes_without_libc(void)
{
    syscall(SYS_close_range, 3, ~0U, 0);
}

/* Our numbers become an empty pipe, on which a read would hang. */
static void reuses_as_pipe(void)
{
    int ends[2];
    require(pipe(ends) == 0, "pipe");
    for (int fd = highest_allowed(); fd > ends[1] + 1; fd--)
        syscall(SYS_dup3, ends[0], fd, 0);
}

/* A write to one of our numbers would show on stdout. */
static void reuses_as_stdout(void)
{
    for (int fd = highest_allowed(); fd > 3; fd--)
        syscall(SYS_dup3, STDOUT_FILENO, fd, 0);
}

static void disables_counters(void)
{
    prctl(PR_TASK_PERF_EVENTS_DISABLE);
    touch_pages(SCENARIO_FAULTS);
}

static void disables_without_libc(void)
{
    syscall(SYS_prctl, PR_TASK_PERF_EVENTS_DISABLE, 0, 0, 0, 0);
    touch_pages(SCENARIO_FAULTS);
}

static void changes_folder(void)
{
    require(chdir("/") == 0, "chdir");
    fork_and_work();
}

static void changes_root(void)
{
    require(chroot(arguments[0]) == 0, "chroot");
    changes_folder();
}

static void drops_privileges(void)
{
    require(setgroups(0, NULL) == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0, "setuid");
    fork_and_work();
}

static void uses_shell_unprivileged(void)
{
    require(setuid(NOBODY) == 0, "setuid");
    printf("%d\n", system("exit 1"));
    printf("%d\n", pclose(popen("exit 2", "r")));
}

static void *nothing(void *unused)
{
    return unused;
}

static void *start_thread(void *unused)
{
    pthread_t thread;
    require(pthread_create(&thread, NULL, nothing, NULL) == 0, "pthread_create");
    pthread_join(thread, NULL);
    return unused;
}

static void changes_limit_as_threads_start(void)
{
    struct rlimit wanted, found;
    getrlimit(RLIMIT_NOFILE, &wanted);
    for (unsigned round = 0; round < 100; round++) {
        pthread_t thread;
        wanted.rlim_cur = round % 2 ? wanted.rlim_max : 1024;
        require(pthread_create(&thread, NULL, start_thread, NULL) == 0, "pthread_create");
        usleep(round);
        setrlimit(RLIMIT_NOFILE, &wanted);
        pthread_join(thread, NULL);
        getrlimit(RLIMIT_NOFILE, &found);
        require(found.rlim_cur == wanted.rlim_cur, "keeping the limit");
    }
}

/* As login and many daemons find the room for a title. */
static void sets_title(void)
{
    char **last = environ;
    while (last[1])
        last++;
    char *title = arguments[-2];
    size_t room = (size_t)(*last + strlen(*last) - title);
    environ = NULL;
    memset(title, 0, room);
    fork_and_work();
}

static void forbids_growth(void)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0});
    fork_and_work();
}

static void filter(unsigned call, unsigned verdict, unsigned verdict_on_others)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), BPF_STMT(BPF_RET | BPF_K, verdict),
        BPF_STMT(BPF_RET | BPF_K, verdict_on_others)};
    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0, "no_new_privs");
    require(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}) == 0,
            "seccomp");
}

static void allows_only_exit(void)
{
    filter(SYS_exit_group, SECCOMP_RET_ALLOW, SECCOMP_RET_KILL_PROCESS);
}

/* These two go on to run a command. */
static void kills_for_counters(void)
{
    filter(SYS_perf_event_open, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW);
    execv(arguments[0], arguments);
}

static void reuses_one_number(void)
{
    if (arguments[0])
        closes_without_libc();
    for (int i = 0; i < 200000; i++) {
        require(dup(STDIN_FILENO) == STDERR_FILENO + 1, "the lowest free number");
        close(STDERR_FILENO + 1);
    }
}

static void refuses_counters(void)
{
    filter(SYS_perf_event_open, SECCOMP_RET_ERRNO | EPERM, SECCOMP_RET_ALLOW);
    execv(arguments[0], arguments);
}

static void crash_or_wait_for_alarm(void)
{
    volatile int *volatile nowhere = (int *)16; // NOLINT(performance-no-int-to-ptr)
    if (strcmp(arguments[0], "crash") == 0)
        *nowhere = 1;
    ualarm(1, 0);
    sleep(20);
    puts("went on");
}

static void refuses_dispositions(void)
{
    filter(SYS_rt_sigaction, SECCOMP_RET_ERRNO | EPERM, SECCOMP_RET_ALLOW);
    crash_or_wait_for_alarm();
}

static void refuses_signalling(void)
{
    filter(SYS_kill, SECCOMP_RET_ERRNO | EPERM, SECCOMP_RET_ALLOW);
    filter(SYS_rt_tgsigqueueinfo, SECCOMP_RET_ERRNO | EPERM, SECCOMP_RET_ALLOW);
    crash_or_wait_for_alarm();
}

RUN_SCENARIO(SCENARIO(sets_title), SCENARIO(changes_limit_as_threads_start),
             SCENARIO(uses_shell_unprivileged), SCENARIO(refuses_signalling),
             SCENARIO(refuses_dispositions), SCENARIO(closes_from), SCENARIO(closes_range),
             SCENARIO(closes_each), SCENARIO(takes_each_number), SCENARIO(opens_many),
             SCENARIO(opens_all), SCENARIO(reuses_one_number), SCENARIO(closes_without_libc),
             SCENARIO(reuses_as_pipe), SCENARIO(reuses_as_stdout), SCENARIO(disables_counters),
             SCENARIO(disables_without_libc), SCENARIO(changes_folder), SCENARIO(changes_root),
             SCENARIO(drops_privileges), SCENARIO(forbids_growth), SCENARIO(allows_only_exit),
             SCENARIO(kills_for_counters), SCENARIO(refuses_counters))
