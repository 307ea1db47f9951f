#include "core/event_sysfs.h"

#include "core/event_generic.h"
#include "core/files.h"
#include "core/spelling.h"
#include "core/sys.h"

#include <linux/perf_event.h>
#include <string.h>
#include <unistd.h>

enum { PATH_SIZE = 512 };

static int read_number(const char *folder, const char *name, uint64_t *number)
{
    TEXT_ON_STACK(content, 32);
    int error = file_read_at(&content, folder, name);
    return error ? error : span_number(span_of(content.data), 10, number) ? 0 : -EINVAL;
}

struct core_search {
    struct core_pmus *found;
    const char *devices;
};

static void consider_core_pmu(const char *name, void *context)
{
    struct core_search *search = context;
    struct core_pmus *found = search->found;
    TEXT_ON_STACK(folder, PATH_SIZE);
    TEXT_ON_STACK(cpus, 8);
    text_add_all(&folder, search->devices, name);
    uint64_t type;
    if (found->count == CORE_PMU_LIMIT || file_read_at(&cpus, folder.data, "/cpus") != 0 ||
        cpus.length == 0 || read_number(folder.data, "/type", &type) != 0)
        return;
    struct core_pmu *slot = &found->pmus[found->count++];
    for (; slot > found->pmus && strcmp(slot[-1].name, name) > 0; slot--)
        slot[0] = slot[-1];
    struct text copy = text_over(slot->name, sizeof slot->name);
    text_add(&copy, name);
    slot->type = (uint32_t)type;
}

void event_find_core_pmus(struct core_pmus *found, const char *sysfs)
{
    TEXT_ON_STACK(devices, PATH_SIZE);
    text_add_all(&devices, sysfs, PMU_FOLDER);
    found->count = 0;
    folder_each(devices.data, consider_core_pmu, &(struct core_search){found, devices.data});
}

static void offer_name(const char *name, void *spelling)
{
    spelling_offer(spelling, span_of(name));
}

static void offer_folder(struct spelling *spelling, const char *parent, const char *child)
{
    TEXT_ON_STACK(folder, PATH_SIZE);
    text_add_all(&folder, parent, child);
    folder_each(folder.data, offer_name, spelling);
}

static uint64_t *config_word(struct event_code *code, struct span name)
{
    return span_is(name, "config")    ? &code->config[0]
           : span_is(name, "config1") ? &code->config[1]
           : span_is(name, "config2") ? &code->config[2]
                                      : NULL;
}

/* Spreads the value over the bits that a format like "config:0-7,32-35" names. */
static bool deposit(struct event_code *code, struct span format, uint64_t value)
{
    uint64_t *word = config_word(code, span_take(&format, ':'));
    uint64_t first, last;
    while (word && range_list_next(&format, &first, &last)) {
        for (uint64_t bit = first; bit <= last && bit < 64; bit++, value >>= 1)
            *word = (*word & ~(1ULL << bit)) | (value & 1) << bit;
    }
    return word && value == 0;
}

struct term_parse {
    const char *folder; /* the PMU's */
    struct event_code *code;
    struct span *label;
    struct text *why;
};

static bool set_field(const struct term_parse *parse, const char *name, struct span value_text)
{
    uint64_t value = 1;
    if (value_text.length > 0 && !span_number(value_text, 0, &value)) {
        text_add_all(parse->why, "the term '", name, "' needs a number");
        return false;
    }
    uint64_t *word = config_word(parse->code, span_of(name));
    if (word) {
        *word = value;
        return true;
    }
    TEXT_ON_STACK(format, 64);
    if (file_read_at(&format, parse->folder, "/format/", name) != 0) {
        struct spelling spelling = {.typed = span_of(name)};
        offer_folder(&spelling, parse->folder, "/format");
        offer_folder(&spelling, parse->folder, "/events");
        text_add_all(parse->why, "this PMU has no term '", name, "'");
        spelling_suggest(&spelling, parse->why);
        return false;
    }
    if (deposit(parse->code, span_of(format.data), value))
        return true;
    text_add_all(parse->why, "the value of '", name, "' does not fit its bits, ", format.data);
    return false;
}

static bool apply_terms(const struct term_parse *parse, struct span terms, bool in_alias)
{
    while (terms.length > 0) {
        struct span value = span_take(&terms, ',');
        TEXT_ON_STACK(name, 128);
        text_add_span(&name, span_trim(span_take(&value, '=')));
        value = span_trim(value);
        TEXT_ON_STACK(alias, 256);
        struct event_code known = {0};
        bool bare = value.length == 0 && !in_alias;
        if (!in_alias && strcmp(name.data, "name") == 0) {
            *parse->label = value;
        } else if (bare && file_read_at(&alias, parse->folder, "/events/", name.data) == 0) {
            if (!apply_terms(parse, span_of(alias.data), true))
                return false;
        } else if (bare && event_raw_encode(span_of(name.data), &known)) {
            parse->code->config[0] = known.config[0];
        } else if (!span_is(value, "?") && !set_field(parse, name.data, value)) {
            return false;
        }
    }
    return true;
}

enum event_problem event_pmu_encode(const char *sysfs, struct span pmu, struct span terms,
                                    struct event_code *code, struct span *label, struct text *why)
{
    TEXT_ON_STACK(folder, PATH_SIZE);
    text_add_all(&folder, sysfs, PMU_FOLDER);
    text_add_span(&folder, pmu);
    uint64_t type;
    if (read_number(folder.data, "/type", &type) != 0)
        return EVENT_NO_SUCH_PMU;
    code->type = (uint32_t)type;
    struct term_parse parse = {folder.data, code, label, why};
    return apply_terms(&parse, terms, false) ? EVENT_FINE : EVENT_MISTYPED;
}

enum event_problem event_find_tracepoints(const char *sysfs, struct text *folder)
{
    static const char mounts[][32] = {"/kernel/tracing/events/", "/kernel/debug/tracing/events/"};
    enum event_problem problem = EVENT_NO_TRACEFS;
    size_t start = folder->length;
    for (size_t i = 0; i < COUNT_OF(mounts); i++) {
        text_truncate(folder, start);
        text_add_all(folder, sysfs, mounts[i]);
        long result = sys_call(SYS_faccessat, AT_FDCWD, folder->data, X_OK);
        if (result == 0)
            return EVENT_FINE;
        if (result == -EACCES)
            problem = EVENT_TRACEFS_FORBIDDEN;
    }
    return problem;
}

enum event_problem event_tracepoint_encode(const char *sysfs, struct span name,
                                           struct event_code *code, struct text *why)
{
    TEXT_ON_STACK(folder, PATH_SIZE);
    enum event_problem problem = event_find_tracepoints(sysfs, &folder);
    if (problem != EVENT_FINE)
        return problem;
    struct span system = span_take(&name, ':');
    size_t events_end = folder.length;
    text_add_span(&folder, system);
    size_t system_end = folder.length;
    text_add_char(&folder, '/');
    text_add_span(&folder, name);

    int error = read_number(folder.data, "/id", &code->config[0]);
    if (error == -EACCES)
        return EVENT_TRACEFS_FORBIDDEN;
    if (error) {
        struct spelling spelling = {.typed = name};
        text_truncate(&folder, system_end);
        if (folder_each(folder.data, offer_name, &spelling) != 0) {
            spelling.typed = system;
            text_truncate(&folder, events_end);
            folder_each(folder.data, offer_name, &spelling);
        }
        text_add(why, "there is no such tracepoint");
        spelling_suggest(&spelling, why);
        return EVENT_MISTYPED;
    }
    code->type = PERF_TYPE_TRACEPOINT;
    /* System call tracepoints fire with the user's registers; all others with the kernel's. */
    if (!span_is(system, "syscalls"))
        code->flags |= EVENT_KERNEL_ONLY;
    return EVENT_FINE;
}
