/* switches VARIABLE COUNT: changes the variable so often, and prints the seconds for one change. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"tests/test_parser.py::test_empty_input (setup)",
                                        "tests/test_parser.py::test_empty_input (call)"};
    long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    double started = now();
    for (long i = 0; i < count; i++)
        if (setenv(argv[1], names[i % 2], 1) != 0)
            return 1;
    printf("%.9f\n", (now() - started) / (double)count);
    return count <= 0;
}
