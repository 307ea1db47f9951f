/* fixed_work THREADS MILLIONS: each thread takes that many steps. Prints the seconds that took. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_THREADS = 1024 };

static void *work(void *steps)
{
    unsigned long state = 1;
    for (long left = *(long *)steps; left > 0; left--)
        state = (state ^ state >> 7) * 0x9E3779B97F4A7C15;
    return (void *)state;
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    long count = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    if (count < 1 || count > MOST_THREADS)
        return 2;
    long steps = strtol(argv[2], NULL, 10) * 1000000;
    pthread_t threads[MOST_THREADS];
    double start = seconds();
    for (long i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, work, &steps) != 0)
            return 1;
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    printf("%.6f\n", seconds() - start);
    return 0;
}
