/* outcome COMMAND...: runs it with default signals, then prints how it ended. A shell's status does
 * not tell a signal from an exit, nor show a core dump. */
#include "scenarios.h"

#include <signal.h>

static pid_t child;

static void give_up(int number)
{
    (void)number;
    kill(child, SIGKILL);
    _exit(97);
}

int main(int argc, char **argv)
{
    (void)argc;
    arguments = argv + 1;
    child = fork();
    if (child == 0) {
        for (int number = 1; number < NSIG; number++)
            signal(number, SIG_DFL);
        closefrom(3);
        execvp(arguments[0], arguments);
        _exit(127);
    }
    signal(SIGALRM, give_up);
    alarm(120);
    print_outcome(child);
    return 0;
}
