/* hot STEP...: spends CPU time in known functions. The steps:
 *   first=MS, second=MS   in that function
 *   threads=MS            in each of three threads at once, which are named worker
 *   library=PATH          100 ms in a copy of libhot.so, which is then closed
 *   pages=N               takes N faults in fault_in()
 *   churn=N               starts N threads that do nothing
 *   test=NAME             sets PRETALLY_TEST
 *   fork, exec            the child, or the next program, takes the steps that are left
 *   kill                  dies of SIGKILL */
#include "hot.h"
#include "pages.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#define KEPT_APART __attribute__((noinline, noipa))

enum { THREADS = 3, LIBRARY_MS = 100 };

KEPT_APART static void first(long milliseconds)
{
    SPIN_FOR_MS(milliseconds); /* the first line */
}

KEPT_APART static void second(long milliseconds)
{
    SPIN_FOR_MS(milliseconds); /* the second line */
}

KEPT_APART static void *in_thread(void *milliseconds)
{
    pthread_setname_np(pthread_self(), "worker");
    SPIN_FOR_MS(*(long *)milliseconds);
    return NULL;
}

KEPT_APART __attribute__((flatten)) static void fault_in(long pages)
{
    touch_pages((size_t)pages);
}

static void *do_nothing(void *unused)
{
    return unused;
}

static void run_threads(int count, void *(*routine)(void *), long *argument)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < count; i++)
        require(pthread_create(&threads[i], NULL, routine, argument) == 0, "pthread_create");
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void run_library(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    require(library != NULL, path);
    ((void (*)(long))dlsym(library, "in_library"))(LIBRARY_MS);
    dlclose(library);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        /* `run` reads a static program's arguments while it runs. */
        char *value = strdupa(argv[i]);
        const char *step = strsep(&value, "=");
        long number = value ? strtol(value, NULL, 10) : 0;
        if (strcmp(step, "first") == 0) {
            first(number);
        } else if (strcmp(step, "second") == 0) {
            second(number);
        } else if (strcmp(step, "threads") == 0) {
            run_threads(THREADS, in_thread, &number);
        } else if (strcmp(step, "library") == 0) {
            run_library(value);
        } else if (strcmp(step, "pages") == 0) {
            fault_in(number);
        } else if (strcmp(step, "churn") == 0) {
            while (number-- > 0)
                run_threads(1, do_nothing, NULL);
        } else if (strcmp(step, "test") == 0 && value) {
            setenv("PRETALLY_TEST", value, 1);
        } else if (strcmp(step, "fork") == 0) {
            if (fork() != 0)
                return wait(NULL) < 0;
        } else if (strcmp(step, "exec") == 0) {
            argv[i] = argv[0];
            require(execvp(argv[0], argv + i) == 0, "exec");
        } else {
            require(strcmp(step, "kill") == 0 && raise(SIGKILL) == 0, step);
        }
    }
    return 0;
}
