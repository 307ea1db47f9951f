/* host_sandbox WAY POLICY ENDING...: installs a seccomp filter between two bouts of work, and then
 * does what programs do. */
#include "../../programs/scenarios.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

static uid_t user;

static bool is(const char *word, const char *wanted)
{
    return word && strcmp(word, wanted) == 0;
}

/* What the endings and the loader need. */
static scmp_filter_ctx allow_list(uint32_t otherwise)
{
    char names[] = "read write openat close newfstatat fstat pread64 access faccessat mmap munmap "
                   "mprotect madvise brk arch_prctl set_tid_address set_robust_list rseq prlimit64 "
                   "getrandom clone wait4 execve setitimer clock_nanosleep rt_sigaction setuid "
                   "getpid exit_group";
    scmp_filter_ctx filter = seccomp_init(otherwise);
    for (char *rest = names, *name; (name = strsep(&rest, " "));)
        seccomp_rule_add(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(name), 0);
    return filter;
}

static scmp_filter_ctx make_filter(const char *policy)
{
    user = getuid();
    if (is(policy, "kills") || is(policy, "traps"))
        return allow_list(is(policy, "kills") ? SCMP_ACT_KILL_PROCESS : SCMP_ACT_TRAP);
    if (is(policy, "refuses_most"))
        return allow_list(SCMP_ACT_ERRNO(EPERM));
    if (is(policy, "refuses_limits")) {
        scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
        const int calls[] = {SYS_ioctl, SYS_prlimit64, SYS_getrusage, SYS_clock_gettime};
        for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
            seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), calls[i], 0);
        return filter;
    }
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    const uint32_t kills = SCMP_ACT_KILL_PROCESS;
    if (is(policy, "refuses")) {
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SYS_clock_nanosleep, 0);
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SYS_getppid, 0);
    } else if (is(policy, "refuses_ioctl") || is(policy, "refuses_checks")) {
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SYS_ioctl, 0);
        if (is(policy, "refuses_checks"))
            seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SYS_fstat, 1,
                             SCMP_A0(SCMP_CMP_GT, STDERR_FILENO));
    } else if (is(policy, "kills_others")) {
        seccomp_rule_add(filter, kills, SYS_mount, 0);
        seccomp_rule_add(filter, kills, SYS_ioctl, 1,
                         SCMP_A1(SCMP_CMP_MASKED_EQ, UINT32_MAX, TIOCSTI));
        seccomp_rule_add(
            filter, kills, SYS_mmap, 1,
            SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_WRITE | PROT_EXEC, PROT_WRITE | PROT_EXEC));
    } else if (is(policy, "kills_by_descriptor")) {
        seccomp_rule_add(filter, kills, SYS_write, 1, SCMP_A0(SCMP_CMP_GT, STDERR_FILENO));
    } else {
        require(seccomp_rule_add(filter, kills, seccomp_syscall_resolve_name(policy), 0) == 0,
                policy);
    }
    return filter;
}

static struct sock_fprog compile(const char *policy)
{
    static struct sock_filter rules[BPF_MAXINSNS];
    int fd = memfd_create("filter", 0);
    require(seccomp_export_bpf(make_filter(policy), fd) == 0, "seccomp_export_bpf");
    size_t size = (size_t)pread(fd, rules, sizeof rules, 0);
    close(fd);
    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0, "no_new_privs");
    return (struct sock_fprog){(unsigned short)(size / sizeof *rules), rules};
}

/* Puts `fd` at our numbers, behind libc's back. */
static void replace_counters(int fd)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    for (int number = 512; number < 4096; number++) {
        char path[32], target[32] = "";
        snprintf(path, sizeof path, "/proc/self/fd/%d", number);
        if (readlink(path, target, sizeof target - 1) > 0 && strstr(target, "perf_event"))
            require(syscall(SYS_dup3, fd, number, 0) == number, "dup3");
    }
}

static void go_on(void)
{
    touch_pages(SCENARIO_FAULTS);
    usleep(10000);
    struct stat status;
    require(stat("/proc/self/task", &status) == 0 && setuid(user) == 0, "stat and setuid");
    setenv("PRETALLY_TEST", "sandboxed", 1);
    puts("went on");
    if (is(arguments[1], "forks")) {
        pid_t child = fork();
        if (child == 0)
            exit(5);
        print_outcome(child);
    } else if (is(arguments[1], "execs")) {
        execv(arguments[2], arguments + 2);
    } else if (is(arguments[1], "alarm")) {
        signal(SIGALRM, SIG_DFL);
        ualarm(1, 0);
        sleep(20);
    } else if (is(arguments[1], "eventfd")) {
        eventfd_t value = 0;
        int fd = eventfd(7, EFD_NONBLOCK);
        replace_counters(fd);
        setenv("PRETALLY_TEST", "replaced", 1);
        eventfd_read(fd, &value);
        printf("%d\n", (int)value);
    } else if (is(arguments[1], "inotify")) {
        replace_counters(inotify_init());
    }
}

static void by_libseccomp(void)
{
    scmp_filter_ctx filter = make_filter(arguments[0]);
    seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, 1);
    require(seccomp_load(filter) == 0, "seccomp_load");
    go_on();
}

static void by_prctl(void)
{
    struct sock_fprog program = compile(arguments[0]);
    require(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0, "prctl");
    go_on();
}

static void by_syscall(void)
{
    struct sock_fprog program = compile(arguments[0]);
    require(syscall(SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0, "syscall");
    go_on();
}

/* As bubblewrap does. */
static void in_bare_clone(void)
{
    pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (child == 0)
        by_prctl();
    else
        print_outcome(child);
}

static void in_vain(void)
{
    struct sock_fprog program = compile(arguments[0]);
    require(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 1U << 30, &program) == -1, "failing");
    printf("%s\n", strerror(errno));
    go_on();
}

static void strictly(void)
{
    require(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0, "prctl");
    puts("went on");
    syscall(SYS_exit, 6);
}

RUN_SCENARIO(SCENARIO(by_libseccomp), SCENARIO(by_prctl), SCENARIO(by_syscall),
             SCENARIO(in_bare_clone), SCENARIO(in_vain), SCENARIO(strictly))
