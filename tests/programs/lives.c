/* lives MODE [WAY] [PROGRAM]: takes 1,000 faults, and then ends or starts PROGRAM in one way. */
#include "pages.h"

#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

#define IS(word) (strcmp(way, word) == 0)
#define CHILD_PAGES "2000"

static void take_last_pages(void)
{
    touch_pages(500);
}

static void end_by(const char *way)
{
    atexit(take_last_pages);
    at_quick_exit(take_last_pages);
    if (IS("return"))
        return;
    if (IS("exit"))
        exit(7);
    if (IS("quick_exit"))
        quick_exit(7);
    take_last_pages();
    if (IS("_exit"))
        _exit(7);
    if (IS("_Exit"))
        _Exit(7);
}

static void exec_by(const char *way, char *program)
{
    char *argv[] = {program, CHILD_PAGES, NULL};
    if (IS("execl"))
        execl(program, program, CHILD_PAGES, NULL);
    else if (IS("execle"))
        execle(program, program, CHILD_PAGES, NULL, environ);
    else if (IS("execlp"))
        execlp(program, program, CHILD_PAGES, NULL);
    else if (IS("execv"))
        execv(program, argv);
    else if (IS("execve"))
        execve(program, argv, environ);
    else if (IS("execvp"))
        execvp(program, argv);
    else if (IS("execvpe"))
        execvpe(program, argv, environ);
    else if (IS("fexecve"))
        fexecve(open(program, O_RDONLY), argv, environ);
    else if (IS("execveat"))
        execveat(AT_FDCWD, program, argv, environ, 0);
}

static void exec_after_vfork(char **argv)
{
    if (vfork() == 0) { // NOLINT(clang-analyzer-security.insecureAPI.vfork)
        execv(argv[0], argv);
        _exit(99);
    }
}

static void start_by(const char *way, char *program)
{
    char *argv[] = {program, CHILD_PAGES, NULL};
    char command[4096];
    snprintf(command, sizeof command, "exec '%s' " CHILD_PAGES, program);
    pid_t child;
    if (IS("fork") && fork() == 0) {
        execv(program, argv);
    } else if (IS("vfork")) {
        exec_after_vfork(argv);
    } else if (IS("posix_spawn")) {
        posix_spawn(&child, program, NULL, NULL, argv, environ);
    } else if (IS("posix_spawnp")) {
        posix_spawnp(&child, program, NULL, NULL, argv, environ);
    } else if (IS("system")) {
        require(system(command) == 0, "system"); // NOLINT(cert-env33-c)
    } else if (IS("popen")) {
        require(pclose(popen(command, "r")) == 0, "popen"); // NOLINT(cert-env33-c)
    }
    wait(NULL);
}

static void fork_only(void)
{
    if (fork() == 0) {
        touch_pages(2000);
        exit(0);
    }
    wait(NULL);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    touch_pages(1000);
    if (strcmp(mode, "end") == 0 && argc > 2) {
        end_by(argv[2]);
        return 7;
    }
    if (strcmp(mode, "exec") == 0 && argc > 3)
        exec_by(argv[2], argv[3]);
    else if (strcmp(mode, "start") == 0 && argc > 3)
        start_by(argv[2], argv[3]);
    else if (strcmp(mode, "fork") == 0)
        fork_only();
    else
        return 98;
    take_last_pages();
    return 0;
}
