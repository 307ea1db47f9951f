/* What programs do that a thread of ours, or a wait of ours, could disturb. */
#include "scenarios.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <grp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>

enum { NOBODY = 65534, FORKS = 30, CROWD = 1000 };

static void counts_its_threads(void)
{
    struct stat by_path, by_descriptor, below_proc;
    DIR *folder = opendir("/proc/self/task");
    require(folder && stat("/proc/self/task", &by_path) == 0 &&
                fstat(dirfd(folder), &by_descriptor) == 0 &&
                fstatat(open("/proc", O_DIRECTORY), "self/task/", &below_proc, 0) == 0,
            "stat");
    int entries = 0;
    while (readdir(folder))
        entries++;
    closedir(folder);
    printf("%d %d %d %d\n", (int)by_path.st_nlink, (int)by_descriptor.st_nlink,
           (int)below_proc.st_nlink, entries);
}

static void unshares_by_syscall(void)
{
    printf("%ld\n", syscall(SYS_unshare, CLONE_NEWUSER));
}

static volatile sig_atomic_t forks;

static void fork_and_wait(int number)
{
    (void)number;
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    waitpid(child, NULL, 0);
    forks++;
}

/* The blocks are too large for the cache that malloc() uses without its lock. */
static void forks_in_handler(void)
{
    signal(SIGALRM, fork_and_wait);
    for (sig_atomic_t before; (before = forks) < FORKS;) {
        ualarm(500, 0);
        while (forks == before) {
            void *volatile block = malloc(5000);
            free(block);
        }
    }
}

static pthread_barrier_t barrier;

static void *meet(void *unused)
{
    pthread_barrier_wait(&barrier);
    return unused;
}

/* Its argument, if any, is the number of threads. */
static void ends_threads_together(void)
{
    static pthread_t threads[CROWD];
    unsigned count = arguments[0] ? (unsigned)strtoul(arguments[0], NULL, 10) : CROWD;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 * 1024UL);
    pthread_barrier_init(&barrier, NULL, count + 1);
    for (unsigned i = 0; i < count; i++)
        require(pthread_create(&threads[i], &small, meet, NULL) == 0, "pthread_create");
    usleep(50000);
    meet(NULL);
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

/* Of every thread that the kernel has. */
static void print_identities(void)
{
    char command[128];
    snprintf(command, sizeof command,
             "grep -hE '^(Uid|Gid|Groups):' /proc/%d/task/*/status | sort | uniq -c", getpid());
    require(system(command) == 0, command);
}

static void changes_identity(void)
{
    unsetenv("LD_PRELOAD");
    require(seteuid(1) == 0 && seteuid(0) == 0 && initgroups("root", 7) == 0 &&
                setregid(8, 8) == 0 && setuid(NOBODY) == 0,
            "setuid");
    print_identities();
}

static void changes_identity_past_hooks(void)
{
    unsetenv("LD_PRELOAD");
    int (*set_user)(uid_t) = dlsym(dlopen("libc.so.6", RTLD_NOW), "setuid");
    require(set_user(NOBODY) == 0, "setuid");
    struct stat tasks = {0};
    for (int tries = 0; tries < 1000 && tasks.st_nlink != 3; tries++) {
        usleep(10000);
        syscall(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &tasks, 0);
    }
    print_identities();
}

RUN_SCENARIO(SCENARIO(counts_its_threads), SCENARIO(unshares_by_syscall),
             SCENARIO(forks_in_handler), SCENARIO(ends_threads_together),
             SCENARIO(changes_identity), SCENARIO(changes_identity_past_hooks))
