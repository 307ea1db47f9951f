/* The functions that our hooks stand in front of: libc's, or another preload's. */
#pragma once

#include "primitives/loaded_objects.h"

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
#include <threads.h>
#include <unistd.h>
#include <wordexp.h>

/* Every use must also be in exports.map. */
#define EXPORTED __attribute__((visibility("default")))

// clang-format off
#define NEXT_FUNCTIONS(X) \
    X(_exit) X(quick_exit) X(abort) X(daemon) X(fork) X(_Fork) X(forkpty) \
    X(execve) X(execv) X(execvp) X(execvpe) X(fexecve) X(execveat) \
    X(posix_spawn) X(posix_spawnp) X(system) X(popen) X(wordexp) \
    X(sigaction) X(signal) X(sysv_signal) X(sigset) X(sigaltstack) \
    X(close) X(dup) X(dup2) X(dup3) X(fcntl) X(close_range) X(closefrom) \
    X(fcntl64) X(readdir) X(readdir64) \
    X(stat) X(stat64) X(fstat) X(fstat64) X(fstatat) X(fstatat64) \
    X(setuid) X(setgid) X(seteuid) X(setegid) X(setreuid) X(setregid) X(setresuid) X(setresgid) \
    X(setgroups) X(initgroups) \
    X(setenv) X(putenv) X(unsetenv) X(clearenv) \
    X(pthread_create) X(thrd_create) X(pthread_setname_np) \
    X(prctl) X(unshare) X(setns) X(syscall)

/* Only programs that were built before glibc 2.33 call these. */
#define NEXT_OLD_FUNCTIONS(X) \
    X(__xstat) X(__xstat64) X(__fxstat) X(__fxstat64) X(__fxstatat) X(__fxstatat64)
// clang-format on

#define NEXT_ENUMERATOR(name) NEXT_FUNCTION_##name,
enum next_function {
    NEXT_FUNCTIONS(NEXT_ENUMERATOR) NEXT_OLD_FUNCTIONS(NEXT_ENUMERATOR) NEXT_COUNT,
    NEXT_FIRST_OLD = NEXT_FUNCTION___xstat,
};

/* Looked up at its first use, since most processes need few. It is safe wherever a hook may run,
 * and NULL where libc is too old to have the function. */
void *next_function(enum next_function function);
#define NEXT(name) ((__typeof__(name) *)next_function(NEXT_FUNCTION_##name))

/* For what glibc kept in libpthread and libutil before 2.34. A plugin can bring those at any time,
 * and until then this is NULL. It is not for signal handlers. */
#define NEXT_LATE(name) \
    (NEXT(name) ? NEXT(name) : (__typeof__(name) *)loaded_objects_late_function(#name))

/* Another preload may hook only the variant that the host called; musl has no "64" ones. */
#define NEXT_64(name) (NEXT(name##64) ? NEXT(name##64) : (__typeof__(name##64) *)(void *)NEXT(name))

/* Before a fork: or else each child would fault in libc's symbol table again. */
void next_find_all(void);
