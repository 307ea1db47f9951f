/* Another preload, which stands in front of some of the functions that the shim does. */
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

int execvp(const char *file, char *const argv[])
{
    dprintf(STDERR_FILENO, "neighbour: execvp %s\n", file);
    return NEXT(execvp)(file, argv);
}

int dup2(int from, int to)
{
    dprintf(STDERR_FILENO, "neighbour: dup2 %d %d\n", from, to);
    return NEXT(dup2)(from, to);
}

int sigaction(int number, const struct sigaction *wanted, struct sigaction *old)
{
    if (wanted)
        dprintf(STDERR_FILENO, "neighbour: sigaction %d\n", number);
    return NEXT(sigaction)(number, wanted, old);
}

void _exit(int status)
{
    dprintf(STDERR_FILENO, "neighbour: _exit %d\n", status);
    NEXT(_exit)(status);
    __builtin_unreachable();
}

__attribute__((constructor)) static void on_load(void)
{
    close(dup(STDOUT_FILENO));
    signal(SIGUSR2, SIG_IGN);
}
