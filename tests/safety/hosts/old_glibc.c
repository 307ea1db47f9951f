/* What a program can do only on a glibc from before 2.33. Built with -DPLUGIN, it is the plugin
 * that brings libpthread and libutil to a host that started without them. */
#include "../../programs/scenarios.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <pty.h>
#include <sys/stat.h>
#include <threads.h>

#ifdef PLUGIN

static void *work(void *unused)
{
    require(pthread_setname_np(pthread_self(), "late") == 0, "pthread_setname_np");
    touch_pages(2000);
    return unused;
}

static int work_as_c11(void *unused)
{
    return work(unused) != NULL;
}

void plugin_main(void)
{
    pthread_t thread;
    thrd_t c11_thread;
    require(pthread_create(&thread, NULL, work, NULL) == 0, "pthread_create");
    pthread_join(thread, NULL);
    require(thrd_create(&c11_thread, work_as_c11, NULL) == thrd_success, "thrd_create");
    thrd_join(c11_thread, NULL);
    int terminal;
    pid_t child = forkpty(&terminal, NULL, NULL, NULL);
    if (child == 0)
        _exit(7);
    print_outcome(child);
}

#else

static void plugin(void)
{
    void *library = dlopen(arguments[0], RTLD_NOW);
    require(library != NULL, "dlopen");
    ((void (*)(void))dlsym(library, "plugin_main"))();
}

/* As Java does. */
static void looks_for_newer_functions(void)
{
    struct stat status;
    __typeof__(fstatat) *newer = dlsym(RTLD_DEFAULT, "fstatat64");
    newer = newer ? newer : fstatat;
    printf("%d", newer(AT_FDCWD, "/", &status, 0) == 0 && S_ISDIR(status.st_mode));
    printf(" %d", newer(AT_FDCWD, "/missing", &status, 0));
    printf(" %m\n");
}

static void looks_at_itself(void)
{
    struct stat status;
    require(stat("/proc/self/task", &status) == 0, "stat");
    printf("%d threads", (int)status.st_nlink - 2);
    int high = 0;
    for (int fd = 100; fd < 4096; fd++)
        high += fstat(fd, &status) == 0;
    printf(", %d high descriptors\n", high);
}

RUN_SCENARIO(SCENARIO(plugin), SCENARIO(looks_for_newer_functions), SCENARIO(looks_at_itself))

#endif
