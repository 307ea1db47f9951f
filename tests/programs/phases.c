/* phases STEP VALUE [STEP VALUE]...: changes its environment between pieces of work.
 * The steps: setenv, default and putenv NAME=value; unsetenv NAME; clearenv -; and pages, thread,
 * fork, spawn and exec COUNT, which take that many page faults in as many ways. */
#include "pages.h"

#include <errno.h>
#include <pthread.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

static void *touch(void *count)
{
    touch_pages(strtoul(count, NULL, 10));
    return NULL;
}

static void set(char *entry, int replace)
{
    const char *name = strsep(&entry, "=");
    errno = EDOM;
    require(setenv(name, entry, replace) == 0 && errno == EDOM, "setenv");
}

static void take_step(char *self, const char *step, char *value)
{
    char *again[] = {self, "pages", value, NULL};
    pthread_t thread;
    pid_t child;
    if (strcmp(step, "setenv") == 0 || strcmp(step, "default") == 0)
        set(value, step[0] == 's');
    else if (strcmp(step, "putenv") == 0)
        require(putenv(value) == 0, step);
    else if (strcmp(step, "unsetenv") == 0)
        require(unsetenv(value) == 0, step);
    else if (strcmp(step, "clearenv") == 0)
        require(clearenv() == 0, step);
    else if (strcmp(step, "thread") == 0)
        require(!pthread_create(&thread, NULL, touch, value) && !pthread_join(thread, NULL), step);
    else if (strcmp(step, "spawn") == 0)
        require(posix_spawn(&child, self, NULL, NULL, again, environ) == 0, step);
    else if (strcmp(step, "exec") == 0)
        require(execv(self, again) == 0, step);
    else if (strcmp(step, "fork") != 0)
        touch(value);
    else if (fork() == 0)
        exit(touch(value) != NULL);
}

/* Children are waited for only at the end, so they overlap the later steps. */
int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2)
        take_step(argv[0], argv[i], argv[i + 1]);
    while (wait(NULL) > 0)
        continue;
    return 0;
}
