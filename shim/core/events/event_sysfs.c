#include "core/events/event_sysfs.h"

#include "core/base/files.h"
#include "core/base/spelling.h"
#include "core/base/sys.h"
#include "core/events/event_generic.h"
#include "core/events/event_native.h"

#include <linux/perf_event.h>
#include <string.h>

int sysfs_read_number(const char *folder, const char *name, uint64_t *number)
{
    TEXT_ON_STACK(content, 32);
    int error = file_read_at(&content, folder, name);
    return error ? error : span_number(span_of(content.data), 10, number) ? 0 : -EINVAL;
}

static bool has_file(const char *folder, const char *name)
{
    TEXT_ON_STACK(content, 2);
    return file_read_at(&content, folder, name) == 0;
}

struct core_search {
    struct core_pmus *found;
    const char *devices;
};

static void consider_core_pmu(const char *name, void *context)
{
    struct core_search *search = context;
    struct core_pmus *found = search->found;
    TEXT_ON_STACK(folder, SYSFS_PATH_SIZE);
    TEXT_ON_STACK(cpus, 8);
    text_add_all(&folder, search->devices, name);
    uint64_t type;
    if (found->count == CORE_PMU_LIMIT || file_read_at(&cpus, folder.data, "/cpus") != 0 ||
        cpus.length == 0 || sysfs_read_number(folder.data, "/type", &type) != 0)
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
    TEXT_ON_STACK(devices, SYSFS_PATH_SIZE);
    text_add_all(&devices, sysfs, PMU_FOLDER);
    found->count = 0;
    /* A server has a hundred other PMUs to look through. */
    if (!has_file(devices.data, "cpu/type"))
        folder_each(devices.data, consider_core_pmu, &(struct core_search){found, devices.data});
}

bool event_pmu_is_core(const char *sysfs, struct span pmu)
{
    TEXT_ON_STACK(folder, SYSFS_PATH_SIZE);
    text_add_all(&folder, sysfs, PMU_FOLDER);
    text_add_span(&folder, pmu);
    return span_is(pmu, "cpu") || has_file(folder.data, "/cpus");
}

static void offer_name(const char *name, void *spelling)
{
    spelling_offer(spelling, span_of(name));
}

static void offer_folder(struct spelling *spelling, const char *parent, const char *child)
{
    TEXT_ON_STACK(folder, SYSFS_PATH_SIZE);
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
    bool is_core;
    struct event_code *code;
    struct text *why;
};

static bool set_field(const struct term_parse *parse, const char *name, struct span value_text)
{
    uint64_t value;
    if (!span_number(value_text, 0, &value)) {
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

bool event_term_is_passive(struct span term)
{
    static const char passive[][12] = {"name",       "period",     "freq",      "time",
                                       "call-graph", "stack-size", "max-stack", "metric-id"};
    struct span key = span_trim(span_take(&term, '='));
    for (size_t i = 0; i < COUNT_OF(passive); i++)
        if (span_is(key, passive[i]))
            return true;
    return key.length == 0;
}

/* As in cpu/r1a8/, cpu_core/cycles/ and cpu/inst_retired.any/. */
static bool apply_event(const struct term_parse *parse, const char *name)
{
    struct event_code *code = parse->code;
    struct event_code known = {0};
    TEXT_ON_STACK(unheard, 1);
    if (event_raw_encode(span_of(name), &known)) {
        known.type = code->type;
    } else if (event_generic_encode(span_of(name), &known)) {
        if (known.type == PERF_TYPE_SOFTWARE ? known.type != code->type : !parse->is_core)
            return false;
    } else if (!parse->is_core || event_native_encode(name, &known, &unheard) != EVENT_FINE ||
               known.type != code->type) {
        return false;
    }
    code->type = known.type;
    for (size_t i = 0; i < COUNT_OF(code->config); i++)
        code->config[i] |= known.config[i];
    return true;
}

static bool apply_terms(const struct term_parse *parse, struct span terms, bool in_alias);

/* A word alone is an event, or else a field that it sets to 1. */
static bool apply_word(const struct term_parse *parse, const char *word)
{
    TEXT_ON_STACK(content, 256);
    if (file_read_at(&content, parse->folder, "/events/", word) == 0)
        return apply_terms(parse, span_of(content.data), true);
    bool is_field = file_read_at(&content, parse->folder, "/format/", word) == 0;
    return (!is_field && apply_event(parse, word)) || set_field(parse, word, span_of("1"));
}

static bool apply_terms(const struct term_parse *parse, struct span terms, bool in_alias)
{
    bool good = true;
    while (good && terms.length > 0) {
        struct span term = span_take(&terms, ',');
        struct span value = term;
        TEXT_ON_STACK(name, 128);
        text_add_span(&name, span_trim(span_take(&value, '=')));
        value = span_has(term, '=') ? span_trim(value) : span_of("1");
        if (event_term_is_passive(term) || (in_alias && span_is(value, "?")))
            continue;
        good = in_alias || span_has(term, '=') ? set_field(parse, name.data, value)
                                               : apply_word(parse, name.data);
    }
    return good;
}

/* A PMU that is only missing here is no mistake: the same config may serve other machines. */
static enum event_problem explain_missing_pmu(const char *sysfs, struct span pmu, struct text *why)
{
    struct spelling spelling = {.typed = pmu};
    offer_folder(&spelling, sysfs, PMU_FOLDER);
    spelling_offer_choices(&spelling, "cpu|cpu_core|cpu_atom");
    size_t slips = pmu.length > 4 ? 2 : 1;
    if (spelling.distance == 0 || spelling.distance > slips)
        return EVENT_NO_SUCH_PMU;
    text_add(why, "there is no such PMU");
    spelling_suggest(&spelling, why);
    return EVENT_MISTYPED;
}

enum event_problem event_pmu_encode(const char *sysfs, struct span pmu, struct span terms,
                                    struct event_code *code, struct text *why)
{
    TEXT_ON_STACK(folder, SYSFS_PATH_SIZE);
    text_add_all(&folder, sysfs, PMU_FOLDER);
    text_add_span(&folder, pmu);
    uint64_t type;
    if (sysfs_read_number(folder.data, "/type", &type) != 0)
        return explain_missing_pmu(sysfs, pmu, why);
    code->type = (uint32_t)type;
    bool is_core = event_pmu_is_core(sysfs, pmu);
    if (!is_core && has_file(folder.data, "/cpumask"))
        code->flags |= EVENT_UNCORE;
    if (type == PERF_TYPE_TRACEPOINT)
        code->flags |= EVENT_KERNEL_ONLY;
    struct term_parse parse = {folder.data, is_core, code, why};
    return apply_terms(&parse, terms, false) ? EVENT_FINE : EVENT_MISTYPED;
}

struct alias_walk {
    const char *sysfs;
    const char *pmu;
    void (*visit)(const char *pmu, const char *alias, void *context);
    void *context;
};

/* Names with a dot, like "energy-pkg.unit", describe an event. */
static void visit_alias(const char *name, void *context)
{
    const struct alias_walk *walk = context;
    if (!strchr(name, '.'))
        walk->visit(walk->pmu, name, walk->context);
}

static void visit_pmu(const char *name, void *context)
{
    struct alias_walk *walk = context;
    TEXT_ON_STACK(folder, SYSFS_PATH_SIZE);
    text_add_all(&folder, walk->sysfs, PMU_FOLDER, name, "/events");
    walk->pmu = name;
    folder_each(folder.data, visit_alias, walk);
}

void event_alias_each(const char *sysfs,
                      void (*visit)(const char *pmu, const char *alias, void *context),
                      void *context)
{
    TEXT_ON_STACK(devices, SYSFS_PATH_SIZE);
    text_add_all(&devices, sysfs, PMU_FOLDER);
    folder_each(devices.data, visit_pmu, &(struct alias_walk){sysfs, NULL, visit, context});
}
