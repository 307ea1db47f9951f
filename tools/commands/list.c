#include "collect/setup.h"
#include "commands/command.h"
#include "core/events/event_native.h"
#include "core/events/event_tracepoint.h"
#include "machine/catalogue.h"
#include "machine/probe.h"
#include "render/grid.h"
#include "render/json.h"

#include <fnmatch.h>

enum { NAME_WIDTH = 36, VERDICT_WIDTH = 13 };
enum { AVAILABLE = SETUP_FIRST_FREE_TAG, FORMAT, NAMES };

static const struct option_spec list_options[] = {
    {"available", 'a', NULL, "only the events that open here", AVAILABLE},
    {"config", 'c', "FILE", "read this config, for its presets", SETUP_CONFIG_TAG},
    {"format", 0, "text|json", "a table (the default), or JSON", FORMAT},
    {"names", 0, NULL, "only the names, one a line", NAMES},
    {0},
};

static const struct usage_spec usage = {
    "pretally list [OPTION]... [PATTERN]",
    "Shows the events and presets, what they count, and which of them open here for you.\n"
    "PATTERN is part of a name or a description, a glob on the name, or a kind: preset, software,\n"
    "hardware, cache, pmu, native or tracepoint. Status 1 means that nothing matches.",
    "  pretally list --available\n"
    "  pretally list tlb\n"
    "  pretally list 'sched:*'\n",
    (const struct option_spec *const[]){list_options, NULL},
    .stops_at_operand = false,
};

static const struct {
    const char *word, *heading;
} kinds[EVENT_KIND_COUNT] = {
    [EVENTS_PRESET] = {"preset", "Presets"},
    [EVENTS_SOFTWARE] = {"software", "Software events"},
    [EVENTS_HARDWARE] = {"hardware", "Hardware events"},
    [EVENTS_CACHE] = {"cache", "Cache events"},
    [EVENTS_PMU] = {"pmu", "Events that the kernel's PMUs name"},
    [EVENTS_NATIVE] = {"native", "This CPU's own events, from libpfm4"},
    [EVENTS_TRACEPOINT] = {"tracepoint", "Tracepoints"},
};

struct list_flags {
    struct setup_flags setup;
    const char *format;
    bool only_available;
};

static void take_option(const struct option_spec *option, const char *value, void *context)
{
    static const char *const formats[] = {"text", "json", NULL};
    struct list_flags *flags = context;
    if (option->tag == AVAILABLE)
        flags->only_available = true;
    else if (option->tag == NAMES)
        flags->format = "names";
    else if (option->tag != FORMAT)
        setup_take_option(option, value, &flags->setup);
    else if (g_strv_contains(formats, value))
        flags->format = value;
    else
        fail("unknown format '%s'%s", value, suggestion(value, formats));
}

static bool matches(const struct catalogue_entry *entry, const char *pattern)
{
    if (strpbrk(pattern, "*?["))
        return fnmatch(pattern, entry->name, FNM_CASEFOLD) == 0;
    return g_ascii_strcasecmp(pattern, kinds[entry->kind].word) == 0 ||
           strcasestr(entry->name, pattern) || strcasestr(entry->description, pattern) ||
           (entry->alias && strcasestr(entry->alias, pattern));
}

struct verdict {
    const char *words; /* NULL before it is known */
    const char *why;
    bool opens; /* for a preset, if any member does */
};

static struct verdict try_preset(const char *name, const char *presets)
{
    g_autoptr(GArray) probes = probe_list(name, presets, NULL);
    guint open = 0;
    for (guint i = 0; i < probes->len; i++)
        open += g_array_index(probes, struct probe, i).error == 0;
    g_autofree char *share = g_strdup_printf("%u of %u", open, probes->len);
    return (struct verdict){open > 0 && open == probes->len ? "yes" : g_intern_string(share), NULL,
                            open > 0};
}

static struct verdict try_event(const char *name)
{
    struct probe probe = probe_event(name);
    if (probe.problem == EVENT_MISTYPED)
        return (struct verdict){"incomplete", "it needs a mask or a term", false};
    if (probe.error)
        return (struct verdict){record_status_names[probe.outcome.status], probe.outcome.reason,
                                false};
    return (struct verdict){probe.user_only ? "user only" : "yes", NULL, true};
}

/* Closing a tracepoint takes 60 ms, so one answers for all that need the same permission. */
static struct verdict try_entry(const struct catalogue_entry *entry, const char *presets)
{
    static struct verdict of_system_calls, of_others;
    if (entry->kind != EVENTS_TRACEPOINT)
        return entry->kind == EVENTS_PRESET ? try_preset(entry->name, presets)
                                            : try_event(entry->name);
    struct verdict *known =
        g_str_has_prefix(entry->name, "syscalls:") ? &of_system_calls : &of_others;
    if (!known->words)
        *known = try_event(entry->name);
    return *known;
}

struct listing {
    const struct catalogue_entry *last; /* that was shown */
    bool any_closed;
    json_t *events;
};

static void write_text(const struct listing *listing, const struct catalogue_entry *entry,
                       struct verdict verdict)
{
    if (!listing->last || listing->last->kind != entry->kind) {
        g_autofree char *heading =
            g_strdup_printf("%-*s  %s", NAME_WIDTH + 2, kinds[entry->kind].heading, "opens here");
        fputs(listing->last ? "\n" : "", stdout);
        write_styled_line(stdout, heading, STYLE_STRONG);
    }
    g_autofree char *names =
        g_strconcat(entry->name, entry->alias ? ", " : NULL, entry->alias, NULL);
    bool fits = strlen(names) <= NAME_WIDTH;
    g_autofree char *alone = g_strconcat("  ", names, NULL);
    g_autofree char *line = g_strdup_printf("  %-*s  %-*s  %s", NAME_WIDTH, fits ? names : "",
                                            VERDICT_WIDTH, verdict.words, entry->description);
    if (!fits)
        write_styled_line(stdout, alone, STYLE_PLAIN);
    write_styled_line(stdout, g_strchomp(line), STYLE_PLAIN);
}

static void show(struct listing *listing, const char *format, const struct catalogue_entry *entry,
                 struct verdict verdict)
{
    g_autofree char *name = record_spelling(entry->name);
    g_autofree char *description = record_spelling(entry->description);
    if (strcmp(format, "text") == 0)
        write_text(listing, entry, verdict);
    else if (strcmp(format, "names") == 0)
        write_styled_line(stdout, entry->name, STYLE_PLAIN);
    else
        json_array_append_new(listing->events,
                              json_pack("{s:s, s:s*, s:s, s:s, s:b, s:s, s:s*}", "name", name,
                                        "alias", entry->alias, "kind", kinds[entry->kind].word,
                                        "description", description, "opens", verdict.opens, "here",
                                        verdict.words, "why", verdict.why));
    listing->last = entry;
    listing->any_closed |= !verdict.opens;
}

/* What no list could show. */
static const char *hidden_events(const char *pattern)
{
    TEXT_ON_STACK(folder, 256);
    bool wants_tracepoints = strchr(pattern, ':') || strcmp(pattern, "tracepoint") == 0;
    if (wants_tracepoints && event_find_tracepoints("/sys", &folder) != EVENT_FINE)
        return "Tracepoints are not listed: /sys/kernel/tracing is not mounted, or not readable.";
    if (event_native_cpu())
        return NULL;
    return event_native_load() ? "This CPU's own events are not listed: libpfm4 does not know it."
                               : "This CPU's own events are not listed: libpfm4 did not load.";
}

static void write_footer(const struct listing *listing, const char *pattern)
{
    if (!pattern[0])
        puts("\nAlso: raw codes (r1a8), pmu/term=1,term=2/, mem:ADDRESS[/LENGTH][:rwx], {groups},\n"
             "and tracepoints, which `pretally list tracepoint` shows.");
    if (!pattern[0] && hidden_events(pattern))
        puts(hidden_events(pattern));
    if (listing->any_closed)
        printf("%s`pretally doctor -e EVENT` says why one does not open, and what to do.\n",
               pattern[0] ? "\n" : "");
}

static void explain_nothing(const GArray *entries, const char *pattern, bool any_match)
{
    g_autofree const char **names = g_new0(const char *, entries->len + 1);
    for (guint i = 0; i < entries->len; i++)
        names[i] = g_array_index(entries, struct catalogue_entry, i).name;
    g_autofree char *nearest = strpbrk(pattern, ":*?[") ? g_strdup("") : suggestion(pattern, names);
    const char *hidden = hidden_events(pattern);
    if (any_match)
        notice("none of these events opens here; `pretally doctor` says why");
    else
        notice("no event matches '%s'%s%s%s", pattern, nearest, hidden ? "\n" : "",
               hidden ? hidden : "");
}

static int list(char **argv)
{
    struct list_flags flags = {.format = "text"};
    char **operands = options_parse(&usage, argv, take_option, &flags);
    if (operands[0] && operands[1])
        fail("list takes one pattern, and '%s' is a second; quote a glob to keep it from the shell",
             operands[1]);
    const char *pattern = operands[0] ? operands[0] : "";
    g_autoptr(GError) error = NULL;
    struct setup *setup = setup_load(&flags.setup, &error);
    fail_on(error);
    const char *presets = settings_get(&setup->settings, SETTING_PRESETS);
    g_autoptr(GArray) entries = catalogue_build(presets, pattern[0]);

    struct listing listing = {.events = json_array()};
    bool needs_trial = flags.only_available || strcmp(flags.format, "names") != 0;
    bool any_match = false;
    for (guint i = 0; i < entries->len; i++) {
        const struct catalogue_entry *entry = &g_array_index(entries, struct catalogue_entry, i);
        if (!matches(entry, pattern))
            continue;
        any_match = true;
        struct verdict verdict = needs_trial ? try_entry(entry, presets) : (struct verdict){0};
        if (verdict.opens || !flags.only_available)
            show(&listing, flags.format, entry, verdict);
    }
    if (strcmp(flags.format, "json") == 0) {
        json_write_new(stdout, json_pack("{s:i, s:o}", "version", 1, "events", listing.events));
        putchar('\n');
    } else if (listing.last && strcmp(flags.format, "text") == 0) {
        write_footer(&listing, pattern);
    }
    if (!listing.last)
        explain_nothing(entries, pattern, any_match);
    return listing.last ? 0 : EXIT_GAP;
}

static const struct command list_command = {"list", "show the events, and which of them open here",
                                            80, list};
REGISTER(command, list_command);
