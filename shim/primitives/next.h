/* The functions that our hooks stand in front of: libc's, or another preload's. */
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <pthread.h>
#include <pty.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wordexp.h>

/* Every use must also be in exports.map. */
#define EXPORTED __attribute__((visibility("default")))

// clang-format off
#define NEXT_FUNCTIONS(X) \
    X(_exit) X(quick_exit) X(abort) X(daemon) X(fork) X(_Fork) X(forkpty) \
    X(execve) X(execv) X(execvp) X(execvpe) X(fexecve) X(execveat) \
    X(posix_spawn) X(posix_spawnp) X(system) X(popen) X(wordexp) \
    X(sigaction) X(signal) X(sysv_signal) X(sigaltstack) \
    X(close) X(dup) X(dup2) X(dup3) X(fcntl) X(close_range) X(closefrom) \
    X(fcntl64) X(readdir) X(readdir64) \
    X(stat) X(stat64) X(fstat) X(fstat64) X(fstatat) X(fstatat64) \
    X(setuid) X(setgid) X(seteuid) X(setegid) X(setreuid) X(setregid) X(setresuid) X(setresgid) \
    X(setgroups) X(initgroups) \
    X(setenv) X(putenv) X(unsetenv) X(clearenv) \
    X(pthread_create) X(pthread_setname_np) X(prctl) X(unshare) X(setns) X(syscall)
// clang-format on

/* A member is NULL where libc is too old to have the function. */
struct next_functions {
#define NEXT_MEMBER(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
    NEXT_FUNCTIONS(NEXT_MEMBER)
    sighandler_t (*sigset)(int, sighandler_t);
};

/* Another preload may hook only the variant that the host called; musl has no "64" ones. */
#define NEXT_64(name) \
    (next()->name##64 ? next()->name##64 : (__typeof__(name##64) *)(void *)next()->name)

/* The constructor calls it first, since dlsym() is not safe in signal handlers or after vfork. */
const struct next_functions *next(void);
