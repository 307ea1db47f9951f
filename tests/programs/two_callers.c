/* two_callers LEFT RIGHT: spin() retires that many instructions for each of its two callers. */
#include <stdlib.h>

__attribute__((noinline)) static void spin(unsigned long count)
{
    unsigned long turns = count / 2;
#if defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(turns) : : "cc");
#else
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#endif
}

/* Their results differ, so that the compiler keeps both, and neither ends in a jump. */
__attribute__((noinline)) static int left(const char *count)
{
    spin(strtoul(count, NULL, 10));
    return count[0];
}

__attribute__((noinline)) static int right(const char *count)
{
    spin(strtoul(count, NULL, 10));
    return count[1];
}

int main(int argc, char **argv)
{
    return argc != 3 || left(argv[1]) + right(argv[2]) == 0;
}
