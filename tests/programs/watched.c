/* watched COUNT: writes that many times to the address 0x10000000. */
#include "pages.h"

int main(int argc, char **argv)
{
    void *wanted = (void *)0x10000000; // NOLINT(performance-no-int-to-ptr)
    volatile int *word =
        mmap(wanted, sizeof *word, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE | MAP_POPULATE, -1, 0);
    require(word == wanted, "mmap");
    for (int left = argc > 1 ? atoi(argv[1]) : 0; left > 0; left--)
        *word = left;
    return 0;
}
