/* check NAME: runs one test of the library, and ends with status 0 if it passes. */
#include "numbers.h"

#include <string.h>

int main(int argc, char **argv)
{
    const char *name = argc == 2 ? argv[1] : "";
    if (strcmp(name, "primes") == 0)
        return count_primes(500000) != 41538;
    if (strcmp(name, "divisors") == 0)
        return count_divisors(4001) != 33805;
    if (strcmp(name, "collatz") == 0)
        return count_collatz_steps(100001) != 10753840;
    return 2;
}
