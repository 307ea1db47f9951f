/* threaded MODE: threads that take known numbers of faults, and that end in various ways. */
#include "pages.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <threads.h>
#include <time.h>

static sem_t done;

static pthread_t start(void *(*routine)(void *))
{
    pthread_t thread;
    require(pthread_create(&thread, NULL, routine, NULL) == 0, "pthread_create");
    return thread;
}

static void sleep_ms(long count)
{
    require(nanosleep(&(struct timespec){0, count * 1000000}, NULL) == 0, "nanosleep");
}

static void *end_early(void *unused)
{
    prctl(PR_SET_NAME, "ended");
    touch_pages(2000);
    return unused;
}

static void *stay(void *unused)
{
    touch_pages(3000);
    sem_post(&done);
    pause();
    return unused;
}

static void named(void)
{
    pthread_join(start(end_early), NULL);
    pthread_setname_np(start(stay), "live");
    sem_wait(&done);
    touch_pages(1000);
}

static void *take_ten(void *unused)
{
    touch_pages(10);
    return unused;
}

static void churn(void)
{
    for (int i = 0; i < 500; i++) {
        pthread_t thread = start(take_ten);
        int fd = open("/dev/null", O_RDONLY);
        printf("%d\n", fd);
        close(fd);
        pthread_join(thread, NULL);
    }
}

static void *wait_with_ten(void *unused)
{
    touch_pages(10);
    sem_post(&done);
    pause();
    return unused;
}

static void crowd(void)
{
    for (int i = 0; i < 300; i++) {
        start(wait_with_ten);
        sem_wait(&done);
    }
}

static void *fork_and_wait(void *unused)
{
    pid_t child = fork();
    if (child == 0) {
        touch_pages(4000);
        sleep_ms(50);
        _exit(0);
    }
    waitpid(child, NULL, 0);
    return unused;
}

static void forking(void)
{
    pthread_join(start(fork_and_wait), NULL);
}

static void *outlive(void *unused)
{
    sleep_ms(50);
    touch_pages(1000);
    printf("flushed at exit\n");
    return unused;
}

static void main_exits(void)
{
    start(outlive);
    pthread_exit(NULL);
}

static void raw_exit(void)
{
    syscall(SYS_exit, 7);
}

static void phases(void)
{
    touch_pages(1000);
    sleep_ms(300);
    touch_pages(2000);
}

static void *sleep_briefly(void *unused)
{
    prctl(PR_SET_NAME, "late");
    sleep_ms(50);
    return unused;
}

/* Prints how many nanoseconds the thread can have lived at most. */
static void born_late(void)
{
    struct timespec before, after;
    sleep_ms(300);
    clock_gettime(CLOCK_MONOTONIC, &before);
    pthread_join(start(sleep_briefly), NULL);
    clock_gettime(CLOCK_MONOTONIC, &after);
    printf("%ld\n", (after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec - before.tv_nsec);
    sleep_ms(100);
}

static int work_in_c11(void *unused)
{
    end_early(unused);
    return -7;
}

static void c11(void)
{
    thrd_t thread;
    int result = 0;
    require(thrd_create(&thread, work_in_c11, NULL) == thrd_success &&
                thrd_join(thread, &result) == thrd_success && result == -7,
            "thrd_create");
}

static void hang(void)
{
    touch_pages(1000);
    pause();
}

/* 1,000 faults on the first CPU that it may use, and 3,000 on the second. */
static void hop(void)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (size_t cpu = 0, pages = 1000; cpu < CPU_SETSIZE && pages <= 3000; cpu++) {
        if (!CPU_ISSET(cpu, &allowed))
            continue;
        cpu_set_t only;
        CPU_ZERO(&only);
        CPU_SET(cpu, &only);
        require(sched_setaffinity(0, sizeof only, &only) == 0, "sched_setaffinity");
        touch_pages(pages);
        pages += 2000;
    }
}

static sem_t cue;

static void *await_cue(void *unused)
{
    prctl(PR_SET_NAME, "cued");
    printf("%ld\n", syscall(SYS_gettid));
    fflush(stdout);
    sem_wait(&cue);
    return stay(unused);
}

/* Prints its second thread's id. At a line on stdin, the first thread takes 1,000 faults, the
 * second 3,000 and a new one 2,000. It then prints a line, and ends at the next that it reads. */
static void on_cue(void)
{
    start(await_cue);
    getchar();
    touch_pages(1000);
    sem_post(&cue);
    sem_wait(&done);
    pthread_join(start(end_early), NULL);
    puts("done");
    fflush(stdout);
    getchar();
}

// clang-format off
#define MODE(name) {#name, name}
// clang-format on

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {MODE(named),      MODE(churn),     MODE(crowd),  MODE(forking),
                 MODE(main_exits), MODE(raw_exit),  MODE(phases), MODE(hang),
                 MODE(hop),        MODE(born_late), MODE(c11),    MODE(on_cue)};
    sem_init(&done, 0, 0);
    sem_init(&cue, 0, 0);
    for (size_t i = 0; argc == 2 && i < sizeof modes / sizeof modes[0]; i++) {
        if (strcmp(argv[1], modes[i].name) == 0) {
            modes[i].run();
            return 0;
        }
    }
    return 2;
}
