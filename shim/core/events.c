#include "core/events.h"

#include "core/event_generic.h"
#include "core/event_native.h"
#include "core/event_sysfs.h"
#include "core/settings.h"
#include "core/spelling.h"

#include <linux/perf_event.h>
#include <string.h>

/* Presets may name presets: these bounds stop one that names itself. */
enum { DEEPEST_NESTING = 8, MOST_ITEMS = 4096 };

struct resolver {
    struct event_plan *plan;
    const struct event_sources *sources;
    const char *builtin_presets;
    struct core_pmus cores;
    bool cores_known;
    size_t event_count;
    size_t items_seen;
    uint8_t group_count;
    struct text *why;
    bool failed;
};

/* What a group or a preset imposes on its members. */
struct scope {
    struct span modifiers;
    uint8_t group;
    int depth;
};

static void fail(struct resolver *resolver, const char *lead, struct span name, const char *rest)
{
    if (resolver->failed)
        return;
    resolver->failed = true;
    text_add_all(resolver->why, lead, " '");
    text_add_bytes(resolver->why, name.start, name.length < 120 ? name.length : 120);
    text_add_all(resolver->why, "'", rest);
}

struct span events_take_item(struct span *list)
{
    int braces = 0;
    bool in_terms = false;
    bool after_colon = false; /* as in mem:0x10/8, whose slash opens nothing */
    size_t length = 0;
    for (; length < list->length; length++) {
        char character = list->start[length];
        if (character == '/' && (in_terms || !after_colon))
            in_terms = !in_terms;
        if (in_terms)
            continue;
        braces += (character == '{') - (character == '}');
        if (character == ',' && braces <= 0)
            break;
        after_colon = character == ':' || (after_colon && character != ',');
    }
    struct span item = span_trim((struct span){list->start, length});
    *list = span_from(*list, length + 1);
    return item;
}

/* Removes a final ":uk" from the name, and returns its letters. */
static struct span take_modifiers(struct span *name, uint16_t *flags)
{
    size_t start = name->length;
    while (start > 0 && name->start[start - 1] != ':')
        start--;
    struct span letters = span_from(*name, start);
    if (start == 0 || !event_modifiers_parse(letters, flags))
        return span_of("");
    name->length = start - 1;
    return letters;
}

static const char *builtin_presets(struct resolver *resolver)
{
    if (!resolver->builtin_presets)
        resolver->builtin_presets = events_builtin_presets(resolver->sources->arena);
    return resolver->builtin_presets;
}

static bool find_preset(const char *table, struct span name, struct span *list)
{
    bool found = false;
    struct span key, value;
    for (struct span rest = span_of(table); settings_table_next(&rest, &key, &value);) {
        TEXT_ON_STACK(word, EVENT_LONGEST_NAME + 1);
        text_add_span(&word, key);
        if (span_is_caseless(name, word.data)) {
            *list = value;
            found = true;
        }
    }
    return found;
}

static void offer_generic(const char *name, void *spelling)
{
    spelling_offer(spelling, span_of(name));
}

static void offer_native(const struct native_event *event, void *spelling)
{
    if (!event->mask)
        spelling_offer(spelling, span_of(event->name));
}

static void suggest_event(struct resolver *resolver, struct span name, struct text *why)
{
    struct spelling spelling = {.typed = span_take(&name, ':')};
    event_generic_each(offer_generic, &spelling);
    const char *tables[] = {resolver->sources->presets, builtin_presets(resolver)};
    for (size_t i = 0; i < 2; i++) {
        struct span key, value;
        for (struct span rest = span_of(tables[i]); settings_table_next(&rest, &key, &value);)
            spelling_offer(&spelling, key);
    }
    event_native_each(offer_native, &spelling);
    text_add(why, "there is no such event");
    spelling_suggest(&spelling, why);
}

static bool looks_like_tracepoint(struct span name)
{
    struct span rest = name;
    struct span system = span_take(&rest, ':');
    for (size_t i = 0; i < system.length; i++)
        if (ascii_lower(system.start[i]) != system.start[i])
            return false;
    return rest.length > 0 && !span_has(rest, ':') && !span_has(name, '/');
}

/* A name that only tracefs or libpfm4 can know. `bare` lacks the modifiers that `full` has. */
static enum event_problem look_up(struct resolver *resolver, const char *full, struct span bare,
                                  struct event_code *code, struct text *why)
{
    struct span rest = bare;
    if (event_generic_encode(span_take(&rest, ':'), &(struct event_code){0}) &&
        !span_has(rest, '=')) {
        text_add(why, "unknown modifier; use u for user space or k for the kernel");
        return EVENT_MISTYPED;
    }
    TEXT_ON_STACK(tracepoint_why, 200);
    enum event_problem as_tracepoint = EVENT_MISTYPED;
    if (looks_like_tracepoint(bare))
        as_tracepoint =
            event_tracepoint_encode(resolver->sources->sysfs, bare, code, &tracepoint_why);
    if (as_tracepoint == EVENT_FINE)
        return EVENT_FINE;

    enum event_problem problem = event_native_encode(full, code, why);
    if (problem == EVENT_FINE || (why->length > 0 && tracepoint_why.length == 0))
        return problem;
    if (as_tracepoint != EVENT_MISTYPED)
        return as_tracepoint;
    text_truncate(why, 0);
    text_add(why, tracepoint_why.data);
    if (why->length == 0)
        suggest_event(resolver, bare, why);
    if (problem == EVENT_NO_LIBPFM)
        text_add(why, " (the CPU's own names need libpfm4, which did not load)");
    return problem;
}

static enum event_problem encode_with_terms(struct resolver *resolver, struct span name,
                                            struct event_code *code, struct text *why)
{
    struct span pmu = span_take(&name, '/');
    bool closed = span_has(name, '/');
    struct span terms = span_take(&name, '/');
    if (!closed || (name.length > 0 && !event_modifiers_parse(name, &code->flags))) {
        text_add(why, "write it as pmu/term=1,term=2/, then any modifiers");
        return EVENT_MISTYPED;
    }
    struct span label = {0};
    enum event_problem problem =
        event_pmu_encode(resolver->sources->sysfs, pmu, terms, code, &label, why);
    if (label.length > 0)
        code->name = arena_copy(resolver->sources->arena, label);
    return problem;
}

static enum event_problem encode(struct resolver *resolver, struct event_code *code,
                                 struct text *why)
{
    struct span name = span_of(code->name);
    take_modifiers(&name, &code->flags);
    if (event_generic_encode(name, code) || event_raw_encode(name, code))
        return EVENT_FINE;
    if (span_skip(&name, "mem:")) {
        if (event_breakpoint_encode(name, code))
            return EVENT_FINE;
        text_add(why, "write it as mem:ADDRESS[/LENGTH][:rwx]");
        return EVENT_MISTYPED;
    }
    resolver->plan->looked_up = true;
    if (span_has(name, '/'))
        return encode_with_terms(resolver, name, code, why);
    return look_up(resolver, code->name, name, code, why);
}

/* The kernel binds a hardware event to one core type, so a hybrid CPU needs one for each. */
static void add_for_each_core_type(struct resolver *resolver, struct event_code code)
{
    struct event_plan *plan = resolver->plan;
    bool generic = code.type == PERF_TYPE_HARDWARE || code.type == PERF_TYPE_HW_CACHE;
    bool on_core = code.problem == EVENT_FINE &&
                   (generic || code.type == PERF_TYPE_RAW || code.type >= PERF_TYPE_MAX);
    if (on_core && !resolver->cores_known) {
        event_find_core_pmus(&resolver->cores, resolver->sources->sysfs);
        resolver->cores_known = plan->looked_up = true;
    }
    struct span name = span_of(code.name);
    bool raw = event_raw_encode(span_take(&name, ':'), &(struct event_code){0});
    size_t first = plan->count;
    for (size_t i = 0; on_core && resolver->cores.count > 1 && i < resolver->cores.count; i++) {
        const struct core_pmu *core = &resolver->cores.pmus[i];
        struct event_code part = code;
        if (generic)
            part.config[0] |= (uint64_t)core->type << PERF_PMU_TYPE_SHIFT;
        else if (raw)
            part.type = core->type;
        else if (code.type == core->type)
            part.flags |= EVENT_ONE_CORE_TYPE;
        else
            continue;
        part.pmu = arena_copy(resolver->sources->arena, span_of(core->name));
        plan->codes[plan->count++] = part;
    }
    if (plan->count == first)
        plan->codes[plan->count++] = code;
}

static bool already_planned(const struct event_plan *plan, const char *name)
{
    for (size_t i = 0; i < plan->count; i++)
        if (strcmp(plan->codes[i].name, name) == 0)
            return true;
    return false;
}

static void add_event(struct resolver *resolver, struct span item, struct scope scope)
{
    struct text name = arena_text(resolver->sources->arena);
    text_add_span(&name, item);
    if (scope.modifiers.length > 0) {
        uint16_t unused = 0;
        if (take_modifiers(&item, &unused).length == 0)
            text_add_char(&name, ':');
        text_add_span(&name, scope.modifiers);
    }
    if (name.length > EVENT_LONGEST_NAME) {
        fail(resolver, "event", item, ": the name is longer than 255 bytes; is a comma missing?");
        return;
    }
    if (already_planned(resolver->plan, name.data))
        return;
    if (resolver->event_count == EVENTS_LIMIT) {
        fail(resolver, "more than 64 events, from", item, " on; count them in several runs");
        return;
    }
    struct event_code code = {.name = arena_keep(resolver->sources->arena, &name),
                              .group = scope.group};
    TEXT_ON_STACK(detail, 256);
    code.problem = encode(resolver, &code, &detail);
    if (code.problem == EVENT_MISTYPED || code.problem == EVENT_NO_LIBPFM) {
        TEXT_ON_STACK(rest, 260);
        text_add_all(&rest, ": ", detail.data);
        fail(resolver, "event", item, rest.data);
    }
    if (code.name != name.data && already_planned(resolver->plan, code.name)) {
        fail(resolver, "event", item, ": another event has that name; choose a different one");
        return;
    }
    resolver->event_count++;
    add_for_each_core_type(resolver, code);
}

static void add_list(struct resolver *resolver, struct span list, struct scope scope);

static void add_item(struct resolver *resolver, struct span item, struct scope scope)
{
    struct span bare = item;
    uint16_t unused = 0;
    struct span modifiers = take_modifiers(&bare, &unused);
    struct scope inner = {modifiers.length ? modifiers : scope.modifiers, scope.group,
                          scope.depth + 1};
    struct span members;
    if (span_skip(&bare, "{")) {
        if (scope.group || bare.length == 0 || bare.start[bare.length - 1] != '}') {
            fail(resolver, "group", item, ": write it as {event,event}, with no group inside");
            return;
        }
        inner.group = ++resolver->group_count;
        add_list(resolver, (struct span){bare.start, bare.length - 1}, inner);
    } else if (!event_generic_encode(bare, &(struct event_code){0}) &&
               (find_preset(resolver->sources->presets, bare, &members) ||
                find_preset(builtin_presets(resolver), bare, &members))) {
        add_list(resolver, members, inner);
    } else {
        add_event(resolver, item, scope);
    }
}

static void add_list(struct resolver *resolver, struct span list, struct scope scope)
{
    while (list.length > 0) {
        struct span item = events_take_item(&list);
        if (scope.depth > DEEPEST_NESTING || ++resolver->items_seen > MOST_ITEMS) {
            fail(resolver, "preset", item, " is part of a cycle; a preset cannot name itself");
            return;
        }
        if (item.length > 0)
            add_item(resolver, item, scope);
    }
}

bool events_resolve(struct event_plan *plan, const char *list, const struct event_sources *sources,
                    struct text *why)
{
    plan->count = 0;
    plan->looked_up = false;
    struct resolver resolver = {.plan = plan, .sources = sources, .why = why};
    add_list(&resolver, span_of(list), (struct scope){.modifiers = span_of("")});
    if (plan->count == 0)
        fail(&resolver, "the list", span_of(list), " names no event; try task-clock");
    return !resolver.failed;
}
