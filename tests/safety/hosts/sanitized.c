/* A host for the sanitizers. It starts a thread and a child, then commits the fault that is named.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef OWN_OPTIONS
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "exitcode=42";
}
#endif

static char *volatile memory;
static volatile int shared;

static void *touch_shared(void *unused)
{
    shared++;
    return unused;
}

int main(int argc, char **argv)
{
    const char *fault = argc > 1 ? argv[1] : "";
    pthread_t thread;
    pthread_create(&thread, NULL, touch_shared, NULL);
    if (strcmp(fault, "race") == 0) {
        while (!shared)
            continue;
        touch_shared(NULL);
    }
    pthread_join(thread, NULL);
    if (fork() == 0)
        _exit(0);
    wait(NULL);
    puts("ran");
    fflush(stdout);

    memory = malloc(4);
    if (strcmp(fault, "overflow") == 0)
        memory[4] = 1;
    if (strcmp(fault, "term") == 0)
        raise(SIGTERM);
    free(memory);
    return 3;
}
