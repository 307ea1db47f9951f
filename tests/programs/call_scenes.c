/* call_scenes EXTRA: four tests in one process, each with EXTRA more turns somewhere in its calls.
 */
#include <stdlib.h>

#define APART __attribute__((noinline))

static volatile long sink;

static inline __attribute__((always_inline)) void turn(long turns)
{
    while (turns-- > 0)
        sink = turns;
}

APART static void leaf(long turns)
{
    turn(turns);
}

APART static void middle(long own, long below)
{
    turn(own);
    leaf(below);
    sink = 0;
}

APART static void large(long own, long below)
{
    middle(own + 20000, below + 100000);
    sink = 1;
}

APART static void small(long own, long below)
{
    middle(own + 100, below + 100);
    sink = 2;
}

static void value(long depth, long turns);

APART static void list(long depth, long turns)
{
    value(depth - 1, turns);
    sink = 3;
}

APART static void value(long depth, long turns)
{
    turn(turns);
    if (depth > 0)
        list(depth, turns);
    sink = 4;
}

APART static void parse(long turns)
{
    value(5, turns + 100);
    sink = 5;
}

int main(int argc, char **argv)
{
    long extra = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    setenv("PRETALLY_TEST", "by the smaller caller", 1);
    large(0, 0);
    small(extra, 0);
    setenv("PRETALLY_TEST", "by both alike", 1);
    large(0, extra);
    small(0, extra);
    setenv("PRETALLY_TEST", "crossed", 1);
    large(extra, 0);
    small(0, 5 * extra);
    setenv("PRETALLY_TEST", "in a recursion", 1);
    parse(extra);
    unsetenv("PRETALLY_TEST");
    return 0;
}
