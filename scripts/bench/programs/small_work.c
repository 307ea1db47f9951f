/* small_work TEST: a few million instructions of ordinary work, as a program or through run_test().
 * The build gives each test its extra steps, as the list PLANTED. */
#include <stdio.h>
#include <stdlib.h>

#ifndef PLANTED
#define PLANTED 0
#endif

enum { VALUES = 500, USUAL_STEPS = 20000 };

static const long planted[] = {PLANTED};

static int compare_values(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

__attribute__((noipa)) static unsigned sort_and_print(int test)
{
    size_t count = VALUES + 50 * (size_t)test;
    int *values = malloc(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (int)(i * 7919 % 10007);
    qsort(values, count, sizeof *values, compare_values);
    unsigned length = 0;
    for (size_t i = 0; i < count; i++) {
        char text[16];
        length += (unsigned)snprintf(text, sizeof text, "%d", values[i]);
    }
    free(values);
    return length;
}

#define STEPPER(name, factor)                               \
    __attribute__((noipa)) static unsigned name(long steps) \
    {                                                       \
        unsigned state = 1;                                 \
        while (steps-- > 0)                                 \
            state = (state ^ state >> 7) * (factor) + 1;    \
        return state;                                       \
    }

STEPPER(grown, 2654435761U)
STEPPER(added, 2246822519U)

/* An even test's extra steps go to a function that it already runs, and an odd one's to a new one.
 */
__attribute__((noipa)) static unsigned take_steps(int test)
{
    unsigned result = grown(USUAL_STEPS + (test % 2 ? 0 : planted[test]));
    return test % 2 && planted[test] ? result + added(planted[test]) : result;
}

/* Callgrind takes a function that ctypes calls for a part of libffi, so this one is never a named
 * caller. */
unsigned run_test(int test)
{
    return sort_and_print(test) + take_steps(test);
}

int main(int argc, char **argv)
{
    return argc != 2 || run_test((int)strtol(argv[1], NULL, 10)) == 0;
}
