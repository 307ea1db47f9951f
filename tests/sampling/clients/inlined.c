/* All of the work is in code that is inlined twice over, from two lines. */
#include "../../programs/hot.h"

static inline __attribute__((always_inline)) void inner(int milliseconds)
{
    SPIN_FOR_MS(milliseconds); /* the inner line */
}

static inline __attribute__((always_inline)) void middle(int milliseconds)
{
    inner(milliseconds); /* the middle line */
}

int main(void)
{
    middle(20); /* the first call */
    middle(21); /* the second call */
}
