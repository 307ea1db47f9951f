#include "simulate/launcher.h"

#include "collect/child.h"
#include "core/base/files.h"
#include "core/config/settings_sources.h"
#include "core/record/left_out.h"
#include "core/record/record_lines.h"
#include "core/record/simulation.h"
#include "machine/preloadable.h"
#include "simulate/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define DUMP_OPTION "--callgrind-out-file="
#define LOG_OPTION "--log-fd="

enum { LINE_SIZE = 128 * 1024 };

struct launcher {
    const char *own_path;
    char *workspace;
    char **command; /* the program's path, and its arguments */
    char **environment;
    /* From Valgrind, about the program that made the exec. 0, NULL and -1 if it was native. */
    uint64_t previous;
    char **previous_note;
    int previous_log;
    struct handoff handoff;
    struct settings handed, settings; /* as they came, and with the program's own variables */
};

bool launcher_is_called(char *const *argv)
{
    return argv[0] && g_strcmp0(argv[1], SIMULATION_FIRST_OPTION) == 0;
}

static void read_arguments(struct launcher *launcher, char *const *argv)
{
    for (argv++; *argv && g_str_has_prefix(*argv, "--"); argv++) {
        if (g_str_has_prefix(*argv, DUMP_OPTION))
            launcher->previous = g_ascii_strtoull(path_base_name(*argv), NULL, 16);
        if (g_str_has_prefix(*argv, LOG_OPTION))
            launcher->previous_log = (int)g_ascii_strtoull(*argv + strlen(LOG_OPTION), NULL, 10);
    }
    if (!*argv || !strstr(launcher->own_path, SIMULATION_WORKSPACE))
        fail(SIMULATION_FIRST_OPTION " is not for users; try pretally run --simulate -- COMMAND");
    launcher->previous_note = workspace_read_launch(launcher->workspace, launcher->previous);
    launcher->command = g_strdupv((char **)argv);
    /* Valgrind would search PATH for a bare name, and /proc/self/exe is now we. */
    if (!strchr(argv[0], '/'))
        launcher->command[0] = g_strconcat("./", argv[0], NULL);
    else if (launcher->previous_note && strcmp(argv[0], "/proc/self/exe") == 0)
        launcher->command[0] = launcher->previous_note[LAUNCHED_PATH];
}

/* Returns whether the program belongs to the simulation. One with another run or folder does not.
 */
static bool read_settings(struct launcher *launcher)
{
    static char memory[SETTINGS_ARENA_SIZE];
    static struct arena arena = {memory, memory + sizeof memory};
    const char *handed = g_environ_getenv(launcher->environment, HANDOFF_VARIABLE);
    if (!handed && launcher->previous_note)
        handed = launcher->previous_note[LAUNCHED_HANDOFF];
    launcher->handed.arena = &arena;
    if (handed)
        handoff_decode(handed, &launcher->handoff, &launcher->handed);
    launcher->settings = launcher->handed;
    TEXT_ON_STACK(unheard, 1);
    settings_load(&launcher->settings, &(struct settings_sources){.envp = launcher->environment},
                  &unheard);
    TEXT_ON_STACK(workspace, 2 * SETTING_LONGEST_VALUE);
    simulation_add_workspace(&workspace, &launcher->handoff, &launcher->settings);
    return strcmp(workspace.data, launcher->workspace) == 0;
}

/* Callgrind makes no last dump at an exec. A vfork's child has no file, and gets none. */
static void end_previous(struct launcher *launcher, enum record_place place)
{
    struct handoff *handoff = &launcher->handoff;
    g_autofree char *path = workspace_last_dump(launcher->workspace, launcher->previous, getpid());
    FILE *dump = launcher->previous_note ? fopen(path, "r+e") : NULL;
    if (!dump)
        return;
    TEXT_ON_STACK(line, RECORD_SHORT_LINE_SIZE);
    struct reading_line reading = {.reason = REASON_EXEC,
                                   .time_us = (uint64_t)g_get_monotonic_time(),
                                   .target = path_base_name(launcher->command[0]),
                                   .target_place = place};
    static const struct event_plan no_events;
    line_add_reading(&line, &reading, &(struct counter_set){.plan = &no_events});
    fprintf(dump, "desc: Trigger: " TRIGGER_OF_LAUNCHER "%sevents: Ir\ntotals: 0\n", line.data);
    fclose(dump);
    if (launcher->previous_note[LAUNCHED_START][0] && handoff->pid != (uint64_t)getpid()) {
        handoff->parent = handoff->id;
        handoff->id = launch_fork_id(launcher->previous, getpid());
        handoff->pid = (uint64_t)getpid();
        handoff->next_program = 1;
        handoff->record = NULL;
    }
}

/* Some versions of Valgrind leave it open. The program may have put its own file there since. */
static void close_previous_log(const struct launcher *launcher, const char *path)
{
    struct stat log, found;
    if (stat(path, &log) == 0 && fstat(launcher->previous_log, &found) == 0 &&
        log.st_dev == found.st_dev && log.st_ino == found.st_ino)
        close(launcher->previous_log);
}

/* Out of the way of the numbers that the program is going to get. */
static int open_log(const char *path)
{
    enum { LEAST_NUMBER = 400 };
    int opened = open(path, O_RDWR | O_APPEND | O_CREAT, 0666);
    if (opened < 0)
        return -1;
    flock(opened, LOCK_SH);
    int moved = fcntl(opened, F_DUPFD, LEAST_NUMBER);
    if (moved >= 0)
        close(opened);
    return moved >= 0 ? moved : opened;
}

/* It takes the program's place in the handoff, as the shim would have. */
static char *describe_start(struct launcher *launcher)
{
    struct handoff *handoff = &launcher->handoff;
    if (handoff->pid != (uint64_t)getpid()) {
        handoff->parent = handoff->id;
        handoff->id = machine_new_id();
        handoff->next_program = 0;
        handoff->record = NULL;
    }
    handoff->pid = handoff->counted_outside = (uint64_t)getpid();
    struct machine machine;
    machine_identify(&machine);
    TEXT_ON_STACK(program, LINE_SIZE);
    line_add_program(&program, &machine, path_base_name(launcher->command[0]), launcher->command[0],
                     launcher->command, &launcher->settings);
    line_add_left_out(&program, g_steal_pointer(&handoff->left_out), &launcher->settings);
    TEXT_ON_STACK(variables, RECORD_MOST_VARIABLE_BYTES);
    line_add_variables(&variables, launcher->environment, &launcher->settings);
    struct start_line start = {{handoff->id, handoff->next_program++},
                               handoff->parent,
                               handoff->run,
                               handoff->repeat,
                               getpid(),
                               getppid(),
                               "outside",
                               program.data,
                               variables.data,
                               .date_us = (uint64_t)g_get_real_time(),
                               .time_us = (uint64_t)g_get_monotonic_time()};
    for (size_t i = 0; i < USAGE_FIELD_COUNT; i++)
        start.usage.fields[i] = RECORD_UNKNOWN;
    static struct event_plan plan;
    simulation_plan(&plan, handoff->simulated);
    struct counter storage[SIMULATED_EVENT_COUNT];
    struct counter_set counters;
    counters_decline(&counters, storage, &plan, 0);
    TEXT_ON_STACK(line, 2 * LINE_SIZE);
    line_add_start(&line, &start, &counters);
    return g_strdup(line.data);
}

static size_t size_on_stack(char *const *words)
{
    size_t size = 0;
    for (; *words; words++)
        size += strlen(*words) + 1 + sizeof *words;
    return size;
}

/* libc's string functions do other work at other alignments. So the variable is padded until the
 * stack starts at the same place in a page, whatever the arguments and the environment. The
 * program's path lies there twice. */
static void hand_over(struct launcher *launcher)
{
    enum { PAGE = 4096 };
    g_autofree char *buffer = g_malloc(SETTINGS_ARENA_SIZE);
    struct text value = text_over(buffer, SETTINGS_ARENA_SIZE);
    handoff_encode(&value, &launcher->handoff, &launcher->handed);
    char **environment = g_environ_unsetenv(launcher->environment, HANDOFF_VARIABLE);
    size_t size = size_on_stack(launcher->command) + strlen(launcher->command[0]) +
                  size_on_stack(environment) + value.length;
    simulation_add_padding(&value, -size % PAGE);
    launcher->environment = g_environ_setenv(environment, HANDOFF_VARIABLE, value.data, TRUE);
}

static void add_words(GPtrArray *list, char *const *words)
{
    for (; *words; words++)
        g_ptr_array_add(list, *words);
}

static bool takes_shim(const struct launcher *launcher)
{
    const char *preloads = g_environ_getenv(launcher->environment, "LD_PRELOAD");
    return preloads && strstr(preloads, LIBRARY_NAME) &&
           preload_obstacle_of(launcher->command[0]) == PRELOAD_WORKS;
}

/* Returns only if it cannot be done. */
static void exec_simulated(struct launcher *launcher, const char *log_path)
{
    /* The shim turns it on, once the loader has done its work. */
    static char *const shim_options[] = {"--instr-atstart=no", NULL};
    /* Without the shim, these keep the work before an exec, and keep a parent's from its child. */
    static char *const shimless_options[] = {
        "--dump-before=execve*",      "--dump-before=fork",     "--dump-before=fork@*",
        "--dump-before=_Fork*",       "--dump-before=vfork*",   "--dump-before=posix_spawn",
        "--dump-before=posix_spawnp", "--dump-before=__spawni", NULL};
    char **valgrind = workspace_read_command(launcher->workspace);
    bool has_shim = takes_shim(launcher);
    launcher->handoff.counted_outside = 0;
    /* Under Valgrind, the shim would find the CPU model that Valgrind pretends to be. */
    static struct machine machine;
    machine_identify(&machine);
    launcher->handoff.cpu_model = machine.cpu_model;
    launcher->handoff.machine = machine.fingerprint;
    char *start = has_shim ? "" : describe_start(launcher);
    launcher->environment = g_environ_unsetenv(launcher->environment, VALGRIND_LAUNCHER_VARIABLE);
    hand_over(launcher);
    uint64_t launch = machine_new_id();
    char *note[] = {launcher->command[0],
                    (char *)g_environ_getenv(launcher->environment, HANDOFF_VARIABLE), start, NULL};
    int log = valgrind && workspace_write_launch(launcher->workspace, launch, note, NULL)
                  ? open_log(log_path)
                  : -1;
    if (log < 0)
        return;
    GString *folder = g_string_new(launcher->workspace);
    g_string_replace(folder, "%", "%%", 0);
    GPtrArray *argv = g_ptr_array_new();
    add_words(argv, valgrind);
    add_words(argv, has_shim ? shim_options : shimless_options);
    add_words(argv, (char *[]){g_strdup_printf(DUMP_OPTION "%s/" WORKSPACE_DUMPS "/%" PRIx64 ".%%p",
                                               folder->str, launch),
                               g_strdup_printf(LOG_OPTION "%d", log), "--", NULL});
    add_words(argv, launcher->command);
    g_ptr_array_add(argv, NULL);
    /* Valgrind's own launcher adds the variable again, but the first one holds. */
    execve(valgrind[0], (char **)argv->pdata,
           g_environ_setenv(g_strdupv(launcher->environment), VALGRIND_LAUNCHER_VARIABLE,
                            launcher->own_path, TRUE));
    close(log);
}

void launcher_run(char *const *argv)
{
    const char *own_path = (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
    static struct launcher launcher;
    launcher = (struct launcher){own_path, g_path_get_dirname(own_path),
                                 .environment = g_get_environ(), .previous_log = -1};
    read_arguments(&launcher, argv);
    const char *path = launcher.command[0];
    bool is_ours = read_settings(&launcher);
    /* A native caller has asked the filter already. */
    bool is_admitted =
        is_ours && (!launcher.previous ||
                    settings_admit(&launcher.settings, path_base_name(path), launcher.environment));
    end_previous(&launcher, is_admitted ? RECORD_HERE
                            : is_ours   ? RECORD_EXCLUDED
                                        : RECORD_ELSEWHERE);
    char *log_path = g_build_filename(launcher.workspace, WORKSPACE_LOG, NULL);
    close_previous_log(&launcher, log_path);
    if (is_admitted && preload_obstacle_of(path) != PRELOAD_PRIVILEGED)
        exec_simulated(&launcher, log_path);
    if (is_ours) {
        /* Otherwise its shim would call us again. */
        launcher.handoff.counted_outside = is_admitted ? (uint64_t)getpid() : 0;
        hand_over(&launcher);
    }
    execvpe(path, launcher.command, launcher.environment);
    int error = errno;
    notice("cannot run %s: %s", path, g_strerror(error));
    _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE);
}
