#include "doctor/known_work.h"

#include <glib.h>
#include <sched.h>
#include <time.h>

void known_work_spin(void *work)
{
    unsigned long turns = 5000000;
    ((struct known_work *)work)->turns += turns;
#if defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(turns) : : "cc");
#else
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#endif
}

/* The first and the last, which on a hybrid CPU are of different types. */
size_t known_work_choose_cpus(int cpus[KNOWN_THREADS])
{
    cpu_set_t allowed = {0};
    sched_getaffinity(0, sizeof allowed, &allowed);
    size_t count = 0;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &allowed))
            continue;
        count = MIN(count + 1, KNOWN_THREADS);
        cpus[count - 1] = (int)cpu;
    }
    return count;
}

struct leg {
    struct known_work *work;
    cpu_set_t cpu;
};

static double seconds_of(int (*ask)(clockid_t, struct timespec *), clockid_t clock)
{
    struct timespec time = {0};
    ask(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static gpointer run_leg(gpointer data)
{
    struct leg *leg = data;
    sched_setaffinity(0, sizeof leg->cpu, &leg->cpu);
    double length = leg->work->ticks * seconds_of(clock_getres, CLOCK_MONOTONIC_COARSE);
    while (seconds_of(clock_gettime, CLOCK_THREAD_CPUTIME_ID) < length)
        known_work_spin(leg->work);
    return NULL;
}

void known_work_in_threads(void *work)
{
    int cpus[KNOWN_THREADS];
    size_t count = known_work_choose_cpus(cpus);
    for (size_t i = 0; i < KNOWN_THREADS; i++) {
        struct leg leg = {.work = work};
        if (count > 0)
            CPU_SET((size_t)cpus[i % count], &leg.cpu);
        g_thread_join(g_thread_new("spin", run_leg, &leg));
    }
}

void known_work_stumble(void *unused)
{
    (void)unused;
    enum { SIZE = 16 << 20, STEPS = 200000 };
    g_autofree guint8 *memory = g_malloc0(SIZE);
    volatile guint8 *bytes = memory;
    guint32 random = 1;
    for (int i = 0; i < STEPS; i++) {
        random = random * 1664525 + 1013904223;
        if (random >> 31)
            bytes[random % SIZE]++;
    }
}
