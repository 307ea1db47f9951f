/* A preload whose dup2() is an indirect function: the loader calls a function that chooses it. */
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static int announce(int from, int to)
{
    dprintf(STDERR_FILENO, "chosen: dup2 %d %d\n", from, to);
    return (int)syscall(SYS_dup3, from, to, 0);
}

__attribute__((used)) static __typeof__(dup2) *choose(void)
{
    return announce;
}

__typeof__(dup2) dup2 __attribute__((ifunc("choose")));
