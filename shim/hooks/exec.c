/* The ways to start a program. glibc's variants do not call the public execve(), so each has a
 * hook. vfork() has none: a wrapper would corrupt the stack that its child shares. */
#include "core/base/files.h"
#include "core/base/sys.h"
#include "counting/readings.h"
#include "primitives/next.h"
#include "recording/child_environment.h"
#include "recording/children.h"
#include "recording/launches.h"
#include "recording/self.h"
#include "simulation/entry.h"

#include <stdarg.h>
#include <string.h>

struct exec_call {
    enum { BY_PATH, BY_SEARCH, BY_DESCRIPTOR, BY_FOLDER } kind;
    const char *path;
    char *const *argv;
    bool own_environ; /* the caller named no environment */
    int fd;
    int flags;
};

/* The name that the new program will give itself. It sees a path below a descriptor in /dev/fd. */
static const char *exe_of(const struct exec_call *call)
{
    bool below_descriptor =
        call->kind == BY_FOLDER && call->fd != AT_FDCWD && call->path && call->path[0] != '/';
    return path_base_name(children_program_path(below_descriptor ? NULL : call->path, call->argv));
}

static int exec_program(const struct program_start *start, void *unused)
{
    (void)unused;
    return (start->searches ? NEXT(execvpe) : NEXT(execve))(start->path, start->argv, start->envp);
}

static int call_next_exec(const struct exec_call *call, char *const *envp)
{
    if (simulation_is_bypassed() && (call->kind == BY_PATH || call->kind == BY_SEARCH))
        return simulation_start(
            (struct program_start){call->path, call->argv, envp, call->kind == BY_SEARCH},
            exec_program, NULL);
    /* Another preload may hook only the variant that the host called. */
    bool as_called = call->own_environ && envp == environ;
    switch (call->kind) {
    case BY_PATH:
        return as_called ? NEXT(execv)(call->path, call->argv)
                         : NEXT(execve)(call->path, call->argv, envp);
    case BY_SEARCH:
        return as_called ? NEXT(execvp)(call->path, call->argv)
                         : NEXT(execvpe)(call->path, call->argv, envp);
    case BY_DESCRIPTOR:
        return NEXT(fexecve)(call->fd, call->argv, envp);
    default:
        if (NEXT(execveat))
            return NEXT(execveat)(call->fd, call->path, call->argv, envp, call->flags);
        errno = (int)-sys_call(SYS_execveat, call->fd, call->path, call->argv, envp, call->flags);
        return -1;
    }
}

static bool is_missing(const struct exec_call *call)
{
    return call->kind == BY_PATH && sys_call(SYS_faccessat, AT_FDCWD, call->path, F_OK) == -ENOENT;
}

/* In a process without a record, such as the child of a vfork. The line must be written before the
 * exec, and so is taken back if that fails; the misses of a search of PATH need neither. */
static int note_and_exec(const struct exec_call *call, char *const *envp, struct spawn_line spawn)
{
    bool is_noted = children_is_noted(spawn.place) && !is_missing(call);
    if (is_noted)
        children_note(&spawn);
    readings_note_failed_child(0);
    int result = call_next_exec(call, envp);
    readings_note_failed_child(spawn.pid);
    spawn.error = errno;
    if (is_noted)
        children_note(&spawn);
    return result;
}

static int read_and_exec(char *const *envp, void *context)
{
    static uint64_t last_failed;
    const struct exec_call *call = context;
    const char *exe = exe_of(call);
    enum record_place place = children_record_place(exe, envp);
    if (!self.pid && !children_is_noted(place))
        return call_next_exec(call, envp);
    if (launches_are_described() && place != RECORD_EXCLUDED && !is_missing(call))
        launches_describe(&(struct launch_call){LAUNCH_BY_EXEC, exe, call->argv, .envp = envp});
    pid_t pid = sys_getpid();
    if (pid != self.pid)
        return note_and_exec(call, envp, (struct spawn_line){pid, exe, .place = place});
    /* Shells try each folder of PATH in turn: one pair of readings stands for all the misses. */
    if (last_failed == span_hash(span_of(exe)) && is_missing(call))
        return call_next_exec(call, envp);
    readings_take(
        (struct reading_line){.reason = REASON_EXEC, .target = exe, .target_place = place});
    int result = call_next_exec(call, envp);
    readings_take(
        (struct reading_line){.reason = REASON_FAILED_EXEC, .code = errno, .target = exe});
    last_failed = span_hash(span_of(exe));
    return result;
}

static int exec_with(char *const *envp, struct exec_call call)
{
    /* So the next preload gets the variant that the host called. After a vfork, a loan would
     * outlast the exec. */
    if (!call.own_environ || !self_is_recorded())
        return child_environment_launch(envp, read_and_exec, &call);
    child_environment_lend();
    bool was_lent = environ != envp;
    int result = child_environment_launch(environ, read_and_exec, &call);
    child_environment_return();
    return was_lent && errno == E2BIG ? read_and_exec(environ, &call) : result;
}

EXPORTED int execve(const char *path, char *const argv[], char *const envp[])
{
    return exec_with(envp, (struct exec_call){BY_PATH, path, .argv = argv});
}

EXPORTED int execv(const char *path, char *const argv[])
{
    return exec_with(environ, (struct exec_call){BY_PATH, path, argv, .own_environ = true});
}

EXPORTED int execvpe(const char *file, char *const argv[], char *const envp[])
{
    return exec_with(envp, (struct exec_call){BY_SEARCH, file, .argv = argv});
}

EXPORTED int execvp(const char *file, char *const argv[])
{
    return exec_with(environ, (struct exec_call){BY_SEARCH, file, argv, .own_environ = true});
}

EXPORTED int fexecve(int fd, char *const argv[], char *const envp[])
{
    return exec_with(envp, (struct exec_call){BY_DESCRIPTOR, .argv = argv, .fd = fd});
}

EXPORTED int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags)
{
    return exec_with(envp, (struct exec_call){BY_FOLDER, path, argv, .fd = fd, .flags = flags});
}

static int exec_list(struct exec_call call, const char *first, va_list rest)
{
    size_t count = 0;
    va_list counting;
    va_copy(counting, rest);
    for (const char *argument = first; argument; argument = va_arg(counting, const char *))
        count++;
    va_end(counting);
    char *argv[count + 1];
    argv[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        argv[i] = va_arg(rest, char *);
    call.argv = argv;
    return exec_with(call.own_environ ? environ : va_arg(rest, char *const *), call);
}

#define EXEC_LIST_HOOK(name, call_kind, uses_environ)                             \
    EXPORTED int name(const char *path, const char *first, ...)                   \
    {                                                                             \
        va_list rest;                                                             \
        va_start(rest, first);                                                    \
        struct exec_call call = {call_kind, path, .own_environ = (uses_environ)}; \
        int result = exec_list(call, first, rest);                                \
        va_end(rest);                                                             \
        return result;                                                            \
    }

EXEC_LIST_HOOK(execl, BY_PATH, true)
EXEC_LIST_HOOK(execlp, BY_SEARCH, true)
EXEC_LIST_HOOK(execle, BY_PATH, false)

struct spawn_call {
    __typeof__(posix_spawn) *spawn;
    pid_t *pid;
    const char *path;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
    char *const *argv;
    bool searches;
};

static int spawn_program(const struct program_start *start, void *context)
{
    const struct spawn_call *call = context;
    return call->spawn(call->pid, start->path, call->actions, call->attributes, start->argv,
                       start->envp);
}

static int spawn_and_note(char *const *envp, void *context)
{
    struct spawn_call *call = context;
    const char *exe = path_base_name(children_program_path(call->path, call->argv));
    enum record_place place = children_record_place(exe, envp);
    if (launches_are_described() && place != RECORD_EXCLUDED)
        launches_describe(&(struct launch_call){LAUNCH_BY_SPAWN, exe, call->argv, envp,
                                                .may_change_folder = call->actions != NULL});
    struct program_start start = {call->path, call->argv, envp, call->searches};
    int error = simulation_is_bypassed() ? simulation_start(start, spawn_program, call)
                                         : spawn_program(&start, call);
    if (error)
        return error;
    children_note(&(struct spawn_line){*call->pid, exe, .place = place});
    return 0;
}

#define SPAWN_HOOK(name, searches)                                                                 \
    EXPORTED int name(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,     \
                      const posix_spawnattr_t *attributes, char *const argv[], char *const envp[]) \
    {                                                                                              \
        pid_t unwanted;                                                                            \
        struct spawn_call call = {                                                                 \
            NEXT(name), pid ? pid : &unwanted, path, actions, attributes, argv, searches};         \
        return child_environment_launch(envp, spawn_and_note, &call);                              \
    }

SPAWN_HOOK(posix_spawn, false)
SPAWN_HOOK(posix_spawnp, true)

EXPORTED int system(const char *command)
{
    children_note_shell();
    child_environment_lend();
    int status = NEXT(system)(command);
    child_environment_return();
    return status;
}

EXPORTED FILE *popen(const char *command, const char *mode)
{
    child_environment_lend();
    FILE *stream = NEXT(popen)(command, mode);
    child_environment_return();
    if (stream)
        children_note_shell();
    return stream;
}

EXPORTED int wordexp(const char *words, wordexp_t *expansion, int flags)
{
    if (flags & WRDE_NOCMD || !(strstr(words, "$(") || strchr(words, '`')))
        return NEXT(wordexp)(words, expansion, flags);
    child_environment_lend();
    int result = NEXT(wordexp)(words, expansion, flags);
    child_environment_return();
    return result;
}
