#include "collect/setup.h"

#include "collect/run_hook.h"
#include "core/base/files.h"
#include "core/config/settings_sources.h"
#include "support/messages.h"
#include "table/metrics.h"

#include <stdlib.h>

const struct option_spec setup_options[] = {
    {"dir", 'o', "DIR", "the folder for the records (pretally.out)", SETTING_DIR},
    {"output", 0, "DIR", NULL, SETTING_DIR},
    {"config", 'c', "FILE", "read this config", SETUP_CONFIG_TAG},
    {"events", 'e', "EVENTS", "what to count: perf's names, libpfm4's names, presets",
     SETTING_EVENTS},
    {"split", 0, "cpu|thread", "keep counts apart for each CPU or thread", SETTING_SPLIT},
    {"interval", 'I', "MS", "take a reading every MS milliseconds", SETTING_INTERVAL},
    {"sample", 0, "[EVENT]", "also sample, for --by symbol and --by line", SETTING_SAMPLE},
    {"sample-rate", 0, "HZ", "samples in a second of a thread's work (1000)", SETTING_SAMPLE_RATE},
    {"stacks", 0, NULL, "sample, and record the callers of each sample", SETTING_STACKS},
    {"file", 0, "PATTERN", "the name of each process's file (%e.%h.%p.jsonl)", SETTING_FILE},
    {"label", 0, "TEXT", "free text for --by label", SETTING_LABEL},
    {"test", 0, "NAME", "the test that this work belongs to", SETTING_TEST},
    {"include", 0, "GLOBS", "count only the programs with these names", SETTING_INCLUDE},
    {"exclude", 0, "GLOBS", "leave out the programs with these names", SETTING_EXCLUDE},
    {"follow", 0, NULL, "also count children that are started without LD_PRELOAD", SETTING_FOLLOW},
    {0},
};

void setup_take_option(const struct option_spec *option, const char *value, void *context)
{
    struct setup_flags *flags = context;
    if (option->tag == SETUP_CONFIG_TAG) {
        flags->config = value;
        return;
    }
    bool is_list = option->tag == SETTING_EVENTS || option->tag == SETTING_INCLUDE ||
                   option->tag == SETTING_EXCLUDE;
    if (value && !value[0] && setting_definitions[option->tag].fallback)
        fail("--%s is empty; give it a value, or leave it out", option->name);
    if (!is_list)
        g_clear_pointer(&flags->values[option->tag], g_free);
    option_append(&flags->values[option->tag], value ? value : "on");
}

char *setup_find_file(const char *installed, const char *built)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ? program : "/");
    g_autofree char *prefix = g_path_get_dirname(folder);
    g_autofree char *beside = g_build_filename(folder, built, NULL);
    g_autofree char *below = g_build_filename(prefix, installed, NULL);
    if (g_file_test(beside, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&beside);
    return g_file_test(below, G_FILE_TEST_EXISTS) ? g_steal_pointer(&below) : NULL;
}

struct setup *setup_load(const struct setup_flags *flags, GError **error)
{
    if (g_strcmp0(flags->values[SETTING_STACKS], "on") == 0 &&
        g_strcmp0(flags->values[SETTING_SAMPLE], "off") == 0)
        fail("--stacks needs samples\nleave out --sample=off");
    struct setup *setup = g_malloc0(sizeof *setup + SETTINGS_ARENA_SIZE);
    setup->arena = (struct arena){(char *)(setup + 1), (char *)(setup + 1) + SETTINGS_ARENA_SIZE};
    setup->settings.arena = &setup->arena;
    setup->library = setup_find_file("lib/" LIBRARY_NAME, LIBRARY_NAME);
    setup->environment = g_environ_unsetenv(g_get_environ(), HANDOFF_VARIABLE);
    for (size_t i = 0; i < SETTING_COUNT; i++)
        if (flags->values[i])
            setup->environment =
                g_environ_unsetenv(setup->environment, setting_definitions[i].variable);

    TEXT_ON_STACK(why, 2 * SETTING_LONGEST_VALUE);
    struct settings_sources sources = {setup->environment, flags->config, setup->library};
    bool good = settings_load(&setup->settings, &sources, &why);
    for (size_t i = 0; good && i < SETTING_COUNT; i++) {
        text_truncate(&why, 0);
        text_add_all(&why, "--", setting_definitions[i].key, ": ");
        g_strdelimit(why.data, "_", '-');
        good = !flags->values[i] ||
               settings_set(&setup->settings, (enum setting)i, span_of(flags->values[i]), &why);
    }
    if (!good)
        refuse(error, "%s", why.data);
    else
        metrics_check(settings_get(&setup->settings, SETTING_METRICS), error);
    return setup;
}

static void require_library(const char *library)
{
    if (!library)
        fail("cannot find " LIBRARY_NAME " beside this program, or in ../lib\n"
             "run make, or install pretally again");
    if (strpbrk(library, " :"))
        fail("LD_PRELOAD cannot name %s, since it holds a space or a colon\n"
             "install pretally elsewhere: make install PREFIX=...",
             library);
}

struct setup *setup_for_run(const struct setup_flags *flags)
{
    g_autoptr(GError) error = NULL;
    struct setup *setup = setup_load(flags, &error);
    fail_on(error);
    require_library(setup->library);
    int no_folder = settings_anchor_dir(&setup->settings, setup->environment);
    if (no_folder)
        fail("cannot find the working directory: %s; name the folder with an absolute path",
             error_words(no_folder));

    setup->simulation = flags->simulation;
    for (size_t i = 0; i < REGISTRY_SIZE(run_hook); i++)
        if (REGISTRY_AT(run_hook, i)->adapt)
            REGISTRY_AT(run_hook, i)->adapt(setup);
    TEXT_ON_STACK(why, 1024);
    struct event_sources sources = {&setup->arena, settings_get(&setup->settings, SETTING_PRESETS),
                                    "/sys"};
    if (!events_resolve(&setup->plan, settings_get(&setup->settings, SETTING_EVENTS), &sources,
                        &why))
        fail("%s%s", why.data,
             strstr(why.data, "`pretally list") ? "" : "\n`pretally list` shows the events");
    machine_identify(&setup->machine);
    setup->handoff.machine = setup->machine.fingerprint;
    if (setup->plan.looked_up)
        setup->handoff.plan = event_plan_encode(&setup->plan, &setup->arena);
    for (size_t i = 0; i < REGISTRY_SIZE(run_hook); i++)
        if (REGISTRY_AT(run_hook, i)->check)
            REGISTRY_AT(run_hook, i)->check(setup);
    return setup;
}

/* Ours goes last, since some must be first; and a second copy would count everything twice. */
static char *preload_variable(const struct setup *setup)
{
    const char *given = g_environ_getenv(setup->environment, "LD_PRELOAD");
    g_auto(GStrv) others = g_strsplit_set(given ? given : "", " :", -1);
    GString *entry = g_string_new("LD_PRELOAD=");
    for (char **other = others; *other; other++)
        if ((*other)[0] && strcmp(path_base_name(*other), LIBRARY_NAME) != 0)
            g_string_append_printf(entry, "%s:", *other);
    return g_string_free(g_string_append(entry, setup->library), FALSE);
}

char **setup_variables(const struct setup *setup)
{
    g_autofree char *buffer = g_malloc(SETTINGS_ARENA_SIZE);
    struct text run = text_over(buffer, SETTINGS_ARENA_SIZE);
    text_add(&run, HANDOFF_VARIABLE "=");
    handoff_encode(&run, &setup->handoff, &setup->settings);
    GPtrArray *variables = g_ptr_array_new();
    g_ptr_array_add(variables, preload_variable(setup));
    g_ptr_array_add(variables, g_strdup(run.data));
    for (size_t i = 0; i < REGISTRY_SIZE(run_hook); i++)
        if (REGISTRY_AT(run_hook, i)->add_variables)
            REGISTRY_AT(run_hook, i)->add_variables(setup, variables);
    g_ptr_array_add(variables, NULL);
    return (char **)g_ptr_array_free(variables, FALSE);
}

char **setup_environment(const struct setup *setup)
{
    char **environment = g_strdupv(setup->environment);
    g_auto(GStrv) variables = setup_variables(setup);
    for (char **entry = variables; *entry; entry++) {
        g_auto(GStrv) parts = g_strsplit(*entry, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }
    return environment;
}
