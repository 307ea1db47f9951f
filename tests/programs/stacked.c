/* stacked SCENE=MILLISECONDS...: spends CPU time at the end of known chains of calls. */
#include "hot.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALLED __attribute__((noinline))
/* After a call, so that it does not become a jump. */
#define STAY() __asm__ volatile("" ::: "memory")

enum { DEPTH = 150, LARGE_FRAME_BYTES = 100000 };

static long milliseconds;

CALLED void spin(void)
{
    SPIN_FOR_MS(milliseconds);
}

CALLED void left(void)
{
    spin();
    STAY();
}

CALLED void right(void)
{
    spin();
    spin();
    spin();
    STAY();
}

CALLED int compare(const void *one, const void *other)
{
    spin();
    return one != other;
}

CALLED void sorting(void)
{
    qsort((int[]){2, 1}, 2, sizeof(int), compare);
    STAY();
}

CALLED void on_signal(int number)
{
    (void)number;
    spin(); // NOLINT(bugprone-signal-handler,cert-sig30-c)
    STAY();
}

CALLED void signalled(void)
{
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    STAY();
}

CALLED void *in_thread(void *nothing)
{
    spin();
    STAY();
    return nothing;
}

CALLED void threaded(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
}

CALLED void forked(void)
{
    if (fork() == 0) {
        spin();
        _exit(0);
    }
    wait(NULL);
}

CALLED void opened(void)
{
    void *library = dlopen("libhot.so", RTLD_NOW);
    if (!library)
        exit(1);
    ((void (*)(long))dlsym(library, "in_library"))(milliseconds);
    dlclose(library);
}

CALLED void descend(int depth) // NOLINT(misc-no-recursion)
{
    if (depth == DEPTH)
        spin();
    else
        descend(depth + 1);
    STAY();
}

CALLED void deep(void)
{
    descend(1);
    STAY();
}

CALLED void bulky(void)
{
    char room[LARGE_FRAME_BYTES];
    __asm__ volatile("" : : "r"(room) : "memory");
    spin();
    STAY();
}

/* Its frame is found by an expression, and not by a register and an offset. */
CALLED void realigned(void)
{
    _Alignas(128) char aligned[128];
    char sized[milliseconds];
    __asm__ volatile("" : : "r"(aligned), "r"(sized) : "memory");
    spin();
    STAY();
}

static inline __attribute__((always_inline)) void inlined(void)
{
    spin();
}

CALLED void inlining(void)
{
    inlined();
    STAY();
}

CALLED void timing(void)
{
    struct timespec now;
    for (long end = thread_time_us() + 1000 * milliseconds; thread_time_us() < end;)
        for (int i = 0; i < 1000; i++)
            clock_gettime(CLOCK_MONOTONIC, &now);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"left", left},           {"right", right},       {"sorting", sorting},
                  {"signalled", signalled}, {"threaded", threaded}, {"forked", forked},
                  {"opened", opened},       {"deep", deep},         {"bulky", bulky},
                  {"realigned", realigned}, {"inlining", inlining}, {"timing", timing}};
    for (int i = 1; i < argc; i++) {
        const char *name = strsep(&argv[i], "=");
        milliseconds = argv[i] ? strtol(argv[i], NULL, 10) : 0;
        size_t scene = 0;
        while (scene < sizeof scenes / sizeof *scenes && strcmp(scenes[scene].name, name) != 0)
            scene++;
        if (milliseconds < 1 || scene == sizeof scenes / sizeof *scenes)
            return 2;
        setenv("PRETALLY_TEST", name, 1);
        scenes[scene].play();
    }
    return 0;
}
