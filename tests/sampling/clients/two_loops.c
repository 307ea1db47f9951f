/* For lli: 75% of the time on one line, and 25% on another. */
#include "../../programs/hot.h"

static void large(void)
{
    SPIN_FOR_MS(600); /* the large line */
}

static void small(void)
{
    SPIN_FOR_MS(200); /* the small line */
}

int main(void)
{
    large();
    small();
    return 0;
}
