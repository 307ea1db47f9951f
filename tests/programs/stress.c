/* stress COUNT SEED: starts COUNT short processes from several threads, in several ways, while
 * other threads come and go. It kills some of them at random, and prints how many ended how. */
#include "pages.h"

#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/wait.h>

enum { STARTERS = 4, LONGEST_DELAY_US = 1500 };

static char *own_path;
static atomic_int left, exited, terminated, killed;

static void *nothing(void *unused)
{
    return unused;
}

static void start_and_join_thread(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, nothing, NULL) == 0)
        pthread_join(thread, NULL);
}

static void *churn(void *unused)
{
    while (left > 0) {
        start_and_join_thread();
        usleep(500);
    }
    return unused;
}

static pid_t start_child(int way)
{
    char *const argv[] = {own_path, NULL};
    pid_t child = -1;
    if (way == 0) {
        posix_spawn(&child, own_path, NULL, NULL, argv, environ);
        return child;
    }
    child = way == 1 ? vfork() : fork(); // NOLINT(*fork)
    if (child != 0)
        return child;
    if (way <= 2) // NOLINT(*fork)
        execv(own_path, argv);
    if (way == 3)
        start_and_join_thread();
    if (way == 4)
        exit(0);
    _exit(0);
}

static void *start_children(void *seed)
{
    while (atomic_fetch_sub(&left, 1) > 0) {
        pid_t child = start_child(rand_r(seed) % 6);
        require(child > 0, "starting a child");
        int fate = rand_r(seed) % 10;
        if (fate < 2) {
            usleep((unsigned)rand_r(seed) % LONGEST_DELAY_US);
            kill(child, fate ? SIGTERM : SIGKILL);
        }
        int status;
        require(waitpid(child, &status, 0) == child, "waitpid");
        if (status != 0 && (fate >= 2 || status != (fate ? SIGTERM : SIGKILL))) {
            fprintf(stderr, "child %d ended with the wait status %d\n", child, status);
            _exit(1);
        }
        ++*(status == 0 ? &exited : fate ? &terminated : &killed);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        start_and_join_thread();
        return 0;
    }
    own_path = argv[0];
    left = atoi(argv[1]);
    pthread_t threads[STARTERS];
    unsigned seeds[STARTERS];
    for (unsigned i = 0; i < STARTERS; i++) {
        seeds[i] = (unsigned)atoi(argv[2]) * STARTERS + i;
        require(pthread_create(&threads[i], NULL, start_children, &seeds[i]) == 0, "a thread");
    }
    churn(NULL);
    for (size_t i = 0; i < STARTERS; i++)
        pthread_join(threads[i], NULL);
    printf("%d %d %d\n", exited, terminated, killed);
    return 0;
}
