#include "simulation/entry.h"

#include "core/base/environment.h"
#include "core/base/files.h"
#include "core/base/sys.h"
#include "core/record/simulation.h"
#include "recording/children.h"
#include "simulation/client_request.h"

#include <limits.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *own_path(void)
{
    return (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
}

static void add_launcher(struct text *path)
{
    simulation_add_workspace(path, &self.handoff, &self.settings);
    text_add(path, SIMULATION_LAUNCHER);
}

bool simulation_is_launcher(char *const *envp)
{
    TEXT_ON_STACK(launcher, PATH_MAX);
    add_launcher(&launcher);
    return !client_request(REQUEST_IS_ON_VALGRIND, NULL) &&
           (environment_get(envp, VALGRIND_LAUNCHER_VARIABLE) ||
            span_is(span_of(own_path()), launcher.data));
}

static bool can_run(const char *path)
{
    struct stat status = {0};
    return sys_call(SYS_newfstatat, AT_FDCWD, path, &status, 0) == 0 && S_ISREG(status.st_mode) &&
           sys_call(SYS_faccessat, AT_FDCWD, path, X_OK) == 0;
}

/* False if there is no launcher, as after the run's end. */
static bool call_launcher(const struct program_start *start, program_starter *starter,
                          void *context, int *result)
{
    TEXT_ON_STACK(launcher, PATH_MAX);
    add_launcher(&launcher);
    if (!can_run(launcher.data))
        return false;
    size_t count = 0;
    while (start->argv[0] && start->argv[count + 1])
        count++;
    const char *head[] = {launcher.data, SIMULATION_FIRST_OPTION, "--", start->path};
    char *argv[COUNT_OF(head) + count + 1];
    memcpy(argv, head, sizeof head);
    memcpy(argv + COUNT_OF(head), start->argv + 1, count * sizeof *argv);
    argv[COUNT_OF(head) + count] = NULL;
    *result = starter(&(struct program_start){launcher.data, argv, .envp = start->envp}, context);
    return true;
}

static bool find_program(struct text *path, const struct program_start *start)
{
    bool searches = start->searches && !strchr(start->path, '/');
    struct span folders = span_of(searches ? environment_get(environ, "PATH") : NULL);
    do {
        text_truncate(path, 0);
        text_add_span(path, span_take(&folders, ':'));
        text_add_all(path, path->length ? "/" : "", start->path);
        if (can_run(path->data))
            return true;
    } while (folders.length > 0);
    return false;
}

int simulation_start(struct program_start start, program_starter *starter, void *context)
{
    TEXT_ON_STACK(path, PATH_MAX);
    /* A path such as /proc/self/exe would mean something else in the launcher. */
    bool is_wanted = start.path && start.argv &&
                     children_program_path(start.path, start.argv) == start.path &&
                     children_record_place(path_base_name(start.path), start.envp) == RECORD_HERE &&
                     find_program(&path, &start);
    int result = 0;
    if (is_wanted &&
        call_launcher(&(struct program_start){path.data, start.argv, .envp = start.envp}, starter,
                      context, &result))
        return result;
    return starter(&start, context);
}

static int exec_directly(const struct program_start *start, void *unused)
{
    (void)unused;
    return (int)sys_call(SYS_execve, start->path, start->argv, start->envp);
}

/* The kernel has put a script's interpreter, and perhaps an option, before its path. */
static char *const *arguments_as_given(const char *path, char *const *argv)
{
    TEXT_ON_STACK(head, 3);
    if (file_read(&head, path) != 0 || strcmp(head.data, "#!") != 0)
        return argv;
    char *const *given = argv;
    while (*given && strcmp(*given, path) != 0)
        given++;
    return *given ? given : argv;
}

static void start_again(char *const *argv, char *const *envp)
{
    char binary[PATH_MAX] = "";
    const char *path = own_path();
    if (children_program_path(path, argv) != path) {
        sys_call(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", binary, sizeof binary - 1);
        path = binary;
    }
    if (can_run(path))
        call_launcher(&(struct program_start){path, arguments_as_given(path, argv), .envp = envp},
                      exec_directly, NULL, &(int){0});
}

bool simulation_enter(char *const *argv, char *const *envp)
{
    self.simulated = client_request(REQUEST_IS_ON_VALGRIND, NULL);
    /* The launcher names a process that it has failed to simulate. */
    if (!self.simulated && argv && self.handoff.counted_outside != (uint64_t)sys_getpid())
        start_again(argv, envp);
    /* Callgrind has no such readings, and could not run our thread. */
    static const enum setting ruled_out[] = {SETTING_SPLIT, SETTING_INTERVAL, SETTING_SAMPLE,
                                             SETTING_STACKS};
    for (size_t i = 0; i < COUNT_OF(ruled_out); i++)
        self.settings.values[ruled_out[i]] = NULL;
    return self.simulated;
}
