/* The constructor: from the environment and the config to a process that is being counted. */
#include "core/base/environment.h"
#include "core/base/files.h"
#include "core/base/sys.h"
#include "core/config/file_pattern.h"
#include "core/config/settings_sources.h"
#include "core/events/events.h"
#include "core/events/sample_event.h"
#include "core/record/left_out.h"
#include "core/record/simulation.h"
#include "pacing/pacing.h"
#include "primitives/loaded_objects.h"
#include "primitives/placement.h"
#include "primitives/signal_mask.h"
#include "process/libc_handlers.h"
#include "process/process.h"
#include "process/sanitizers.h"
#include "recording/child_environment.h"
#include "recording/children.h"
#include "recording/record_file.h"
#include "recording/self.h"
#include "sampling/run_coverage.h"
#include "sampling/sampler.h"
#include "signals/fatal_signals.h"
#include "simulation/entry.h"

#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* musl lacks it, and passes its constructors no arguments. */
extern const char *gnu_get_libc_version(void) __attribute__((weak));

/* The linker's marks in our own image. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char _etext[] __attribute__((visibility("hidden")));
extern const char _end[] __attribute__((visibility("hidden")));

enum { SMALLEST_PAGE = 4096, CACHE_LINE = 64 };

/* Most of our code runs once, so each of its lines would be a cache miss of its own. */
static void prefetch_code(void)
{
    for (const char *page = __ehdr_start; page < _etext; page += SMALLEST_PAGE) {
        /* A prefetch alone maps no page. */
        (void)*(const volatile char *)page;
        for (size_t offset = CACHE_LINE; offset < SMALLEST_PAGE; offset += CACHE_LINE)
            __builtin_prefetch(page + offset, 0, 2);
    }
}

static const char *find_library(void)
{
    const char *name = loaded_objects_own()->l_name;
    struct text path = arena_text(&self.arena);
    if (name[0] == '/' || path_add_absolute(&path, name) != 0)
        return name;
    return arena_keep(&self.arena, &path);
}

/* What exec was given: a script's own name, and not the interpreter's or a made-up argv[0]. */
static const char *find_path(char *const *argv)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return children_program_path((const char *)getauxval(AT_EXECFN), argv);
}

static bool has_changed(const struct settings *before, enum setting setting)
{
    return strcmp(settings_get(before, setting), settings_get(&self.settings, setting)) != 0;
}

/* False in a program that we must leave alone. */
static bool load_settings(char *const *envp, struct text *why)
{
    struct settings *settings = &self.settings;
    settings->arena = &self.arena;
    const char *handed = environment_get(envp, HANDOFF_VARIABLE);
    if (handed)
        handoff_decode(handed, &self.handoff, settings);
    if (self.handoff.simulated && simulation_is_launcher(envp))
        return false;
    if (self.handoff.sandboxed)
        return true;
    const struct settings handed_down = *settings;
    settings_load(settings, &(struct settings_sources){envp, .installation = self.library}, why);
    if (has_changed(&handed_down, SETTING_EVENTS) ||
        handed_down.values[SETTING_PRESETS] != settings->values[SETTING_PRESETS])
        self.handoff.plan = NULL;
    if (has_changed(&handed_down, SETTING_DIR))
        self.handoff.topology = self.handoff.sampler = self.handoff.paced = self.handoff.simulated =
            0;
    if (strcmp(sample_event_chosen(&handed_down), sample_event_chosen(settings)) != 0 ||
        has_changed(&handed_down, SETTING_SAMPLE_RATE) || has_changed(&handed_down, SETTING_STACKS))
        self.handoff.sampler = 0;
    return true;
}

static void plan_events(struct text *why)
{
    struct handoff *handoff = &self.handoff;
    if (self.simulated) {
        simulation_plan(&self.plan, handoff->simulated);
        return;
    }
    if (handoff->plan && handoff->machine == self.machine.fingerprint) {
        event_plan_decode(&self.plan, handoff->plan, &self.arena);
        return;
    }
    struct event_sources sources = {&self.arena, settings_get(&self.settings, SETTING_PRESETS),
                                    "/sys"};
    TEXT_ON_STACK(unheard, 1);
    events_resolve(&self.plan, settings_get(&self.settings, SETTING_EVENTS), &sources,
                   why->length ? &unheard : why);
    handoff->plan = self.plan.looked_up ? event_plan_encode(&self.plan, &self.arena) : NULL;
    handoff->machine = self.machine.fingerprint;
}

static void describe_program(const char *path, char *const *argv, char *const *envp)
{
    const char *exe = path_base_name(path);
    struct text text = arena_text(&self.arena);
    TEXT_ON_STACK(unheard, 1);
    file_pattern_prepare(&text, settings_get(&self.settings, SETTING_FILE),
                         &(struct pattern_values){exe, self.machine.host, envp}, &unheard);
    self.file_pattern = arena_keep(&self.arena, &text);

    text = arena_text(&self.arena);
    line_add_program(&text, &self.machine, exe, path, argv, &self.settings);
    line_add_left_out(&text, self.handoff.left_out, &self.settings);
    self.handoff.left_out = NULL;
    self.program = arena_keep(&self.arena, &text);

    text = arena_text(&self.arena);
    text.size = RECORD_MOST_VARIABLE_BYTES;
    line_add_variables(&text, envp, &self.settings);
    self.variables = arena_keep(&self.arena, &text);
}

/* Our line must not kill the host, whatever its stderr is. */
static void warn(const char *message)
{
    struct text line = arena_text(&self.arena);
    text_add(&line, "pretally: ");
    for (; *message; message++)
        text_add_char(&line, (char)((unsigned char)*message < ' ' ? '?' : *message));
    text_add_char(&line, '\n');
    uint64_t mask = signal_mask_block_all();
    long result = sys_call(SYS_write, STDERR_FILENO, line.data, line.length);
    if (result == -EPIPE || result == -EFBIG) {
        uint64_t raised = 1UL << ((result == -EPIPE ? SIGPIPE : SIGXFSZ) - 1);
        sys_call(SYS_rt_sigtimedwait, &raised, NULL, &(struct timespec){0}, sizeof raised);
    }
    signal_mask_restore(mask);
}

static void start(char **argv, char **envp)
{
    static char memory[SETTINGS_ARENA_SIZE] PLACED_LAST;
    prefetch_code();
    sys_exempt_from_race_checks(__ehdr_start, (uintptr_t)_end - (uintptr_t)__ehdr_start);
    libc_handlers_register();
    sanitizers_start();
    /* From the start of a page, a usual process needs only that one. */
    self.arena =
        (struct arena){memory + (-(uintptr_t)memory % SMALLEST_PAGE), memory + sizeof memory};
    self.library = find_library();
    TEXT_ON_STACK(why, 1024);
    if (!load_settings(envp, &why))
        return;
    bool is_first = self.handoff.run == 0;
    if (is_first)
        self.handoff.run = machine_new_id();
    int error = settings_anchor_dir(&self.settings, envp);
    const char *path = find_path(argv);
    self.admitted = !error && !self.handoff.sandboxed &&
                    settings_admit(&self.settings, path_base_name(path), envp);
    if (!self.admitted && !self.handoff.sandboxed && argv && settings_have_filter(&self.settings))
        self.handoff.left_out = left_out_extend(self.handoff.left_out, path_base_name(path), argv,
                                                envp, &self.settings);
    if (self.admitted && self.handoff.simulated)
        self.admitted = simulation_enter(argv, envp);
    if (self.admitted) {
        machine_recognise(&self.machine, self.handoff.cpu_model, self.handoff.machine);
        self.handoff.cpu_model = self.machine.cpu_model;
        run_coverage_check();
        plan_events(&why);
        sampler_prepare(&why);
        describe_program(path, argv, envp);
        record_file_prepare();
    }
    self.problem = why.length ? arena_copy(&self.arena, span_of(why.data)) : NULL;
    /* getenv() and setenv() compare our variable, with other instructions at other places in a
     * page. */
    if (self.simulated && arena_take(&self.arena, 0))
        arena_take(&self.arena, -(uintptr_t)self.arena.next % SMALLEST_PAGE);
    child_environment_prepare(envp);
    self.loaded = true;

    bool speaks = is_first && !settings_on(&self.settings, SETTING_QUIET);
    if (speaks && self.problem)
        warn(self.problem);
    uint64_t pid = self.admitted ? (uint64_t)sys_getpid() : 0;
    if (self.admitted) {
        /* A signal waits until there is a record to end. */
        uint64_t mask = signal_mask_block_all();
        fatal_signals_arm();
        if (pid != self.handoff.counted_outside)
            error = process_start(pid == self.handoff.pid);
        if (error)
            run_coverage_tell_unrecorded();
        signal_mask_restore(mask);
        pacing_wait_for_twin();
    }
    bool is_a_limit = error == -EMFILE || error == -ENFILE || error == -ENOMEM;
    if (speaks && !self.problem && error && !is_a_limit) {
        text_add_all(&why, "cannot write records to ", settings_get(&self.settings, SETTING_DIR),
                     ": ", error_words(error), "; set PRETALLY_DIR to a writable folder");
        warn(why.data);
    }
}

/* With -z initfirst this runs before libc has set `environ`, and before any other constructor. */
static void on_load(int argc, char **argv, char **envp)
{
    (void)argc;
    int host_errno = errno;
    /* Loading libpfm4 calls the host's malloc, which may read its settings. */
    if (gnu_get_libc_version && !environ)
        environ = envp;
    loaded_objects_own();
    if (!getauxval(AT_SECURE))
        start(gnu_get_libc_version ? argv : NULL, environ);
    errno = host_errno;
}

/* Not the constructor attribute: under -flto, gcc merges constructors and drops their arguments. */
__attribute__((section(".init_array"), used)) static __typeof__(on_load) *constructor = on_load;
