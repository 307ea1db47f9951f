/* instructions COUNT [threads|fork|exec|cpu1|relay|signal]: retires that many instructions in a
 * loop, and again in each of three threads, in a child, or after an exec; or twice more on CPU 1;
 * or in three threads on CPU 0 and then three on CPU 1; or it then dies of SIGTERM. COUNT's length
 * alone changes other work. */
#include "pages.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

enum { THREADS = 3 };

/* Two instructions a turn, and one turn more, so that 0 takes the same path. */
static void *spin(void *count)
{
    unsigned long turns = *(unsigned long *)count / 2 + 1;
#if defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(turns) : : "cc");
#else
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#endif
    return NULL;
}

/* strtoul() takes a path that depends on the digits. */
static unsigned long parse(const char *digits)
{
    unsigned long number = 0;
    while (*digits)
        number = number * 10 + (unsigned long)(*digits++ - '0');
    return number;
}

/* One at a time, so that no lock is ever contended. */
static void spin_in_threads(unsigned long count)
{
    for (int i = 0; i < THREADS; i++) {
        pthread_t thread;
        require(pthread_create(&thread, NULL, spin, &count) == 0, "pthread_create");
        pthread_join(thread, NULL);
    }
}

static void move_to(size_t cpu)
{
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    require(sched_setaffinity(0, sizeof only, &only) == 0, "sched_setaffinity");
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 0;
    unsigned long count = parse(argv[1]);
    const char *again = argc > 2 ? argv[2] : "";
    spin(&count);
    if (strcmp(again, "threads") == 0) {
        spin_in_threads(count);
    } else if (strcmp(again, "fork") == 0) {
        if (fork() == 0)
            spin(&count);
        else
            require(wait(NULL) > 0, "wait");
    } else if (strcmp(again, "exec") == 0) {
        require(execlp(argv[0], argv[0], argv[1], NULL) == 0, "exec");
    } else if (strcmp(again, "cpu1") == 0) {
        move_to(1);
        count *= 2;
        spin(&count);
    } else if (strcmp(again, "relay") == 0) {
        for (size_t cpu = 0; cpu < 2; cpu++) {
            move_to(cpu);
            spin_in_threads(count);
        }
    } else if (strcmp(again, "signal") == 0) {
        raise(SIGTERM);
    }
    return 0;
}
