/* planted_work NAME KIND STEPS GROWN ADDED: four functions share STEPS steps of one kind of work.
 * GROWN more are done by one of them, and ADDED by a function that otherwise never runs. Prints the
 * CPU seconds that this took. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { TABLE_WORDS = 4 << 17, SORTED = 256, SIDE = 24, PASSES = 8 };

static uint64_t table[TABLE_WORDS], state = 1;

#define INLINED static inline __attribute__((always_inline))

INLINED uint64_t draw(void)
{
    state = state * 6364136223846793005 + 1442695040888963407;
    return state >> 33;
}

INLINED void hash(void)
{
    for (int i = 0; i < 10000; i++)
        state = (state ^ state >> 7) * 0x9E3779B97F4A7C15 + 1;
}

INLINED void sort(void)
{
    for (int i = 0; i < SORTED; i++) {
        uint64_t value = draw();
        int place = i;
        for (; place > 0 && table[place - 1] > value; place--)
            table[place] = table[place - 1];
        table[place] = value;
    }
}

INLINED void multiply(void)
{
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            for (int i = 0; i < SIDE; i++)
                table[SIDE * row + column] += table[SIDE * row + i] * table[SIDE * i + column] + 1;
}

/* Each read waits for the one before it. */
INLINED void chase(void)
{
    for (int i = 0; i < 1000; i++)
        state += table[draw() % TABLE_WORDS];
}

INLINED void work(const char *kind, long steps)
{
    for (; steps > 0; steps--) {
        if (kind[0] == 'h')
            hash();
        else if (kind[0] == 's')
            sort();
        else if (kind[0] == 'm')
            multiply();
        else
            chase();
    }
}

/* Aligned alike, so that a step costs the same in each. */
#define WORKER(name)                                                                     \
    __attribute__((noipa, aligned(4096))) static void name(const char *kind, long steps) \
    {                                                                                    \
        work(kind, steps);                                                               \
    }

WORKER(first)
WORKER(second)
WORKER(third)
WORKER(grown)
WORKER(added)

int main(int argc, char **argv)
{
    if (argc != 6)
        return 2;
    const char *kind = argv[2];
    long share = strtol(argv[3], NULL, 10) / (4L * PASSES);
    if (kind[0] == 'c')
        memset(table, 1, sizeof table);
    clock_t start = clock();
    for (int pass = 0; pass < PASSES; pass++) {
        first(kind, share);
        second(kind, share);
        grown(kind, share + (strtol(argv[4], NULL, 10) + pass) / PASSES);
        added(kind, (strtol(argv[5], NULL, 10) + pass) / PASSES);
        third(kind, share);
    }
    printf("%.6f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    return 0;
}
