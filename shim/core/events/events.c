#include "core/events/events.h"

#include "core/config/settings.h"
#include "core/events/event_generic.h"
#include "core/events/event_hybrid.h"
#include "core/events/event_topdown.h"
#include "core/events/event_tracepoint.h"

#include <string.h>

/* Presets may name presets: these bounds stop those that name each other. */
enum { DEEPEST_NESTING = 8, MOST_ITEMS = 4096 };

struct resolver {
    struct event_plan *plan;
    struct event_lookup lookup;
    size_t event_count;
    size_t items_seen;
    struct text *why;
    bool failed;
};

/* What a group or a preset imposes on its members. */
struct scope {
    struct span modifiers; /* with their colon */
    struct span preset;    /* the user's, whose definition this is */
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

static bool same_word(struct span left, struct span right)
{
    for (size_t i = 0; i < left.length && i < right.length; i++)
        if (ascii_lower(left.start[i]) != ascii_lower(right.start[i]))
            return false;
    return left.length == right.length;
}

/* The last definition holds. */
static bool find_preset(const char *table, struct span name, struct span *list)
{
    bool found = false;
    struct span key, value;
    for (struct span rest = span_of(table); settings_table_next(&rest, &key, &value);) {
        if (same_word(name, key)) {
            *list = value;
            found = true;
        }
    }
    return found;
}

/* In that group, or with 0, anywhere. */
static bool already_planned(const struct event_plan *plan, const char *name, uint8_t group)
{
    for (const struct event_code *code = plan->codes; code < plan->codes + plan->count; code++)
        if (strcmp(code->name, name) == 0 && (!group || code->group == group))
            return true;
    return false;
}

/* A group needs a counter of its own for an event that is counted outside it as well. That one is
 * named "cycles#2", since counts of one name are added up. NULL if the group has one by now. */
static const char *name_copy(const struct resolver *resolver, const char *name, uint8_t group)
{
    struct arena *arena = resolver->lookup.sources->arena;
    for (uint64_t number = 2;; number++) {
        struct text copy = arena_text(arena);
        text_add_all(&copy, name, EVENT_COPY_MARK);
        text_add_decimal(&copy, number);
        if (already_planned(resolver->plan, copy.data, group))
            return NULL;
        if (!already_planned(resolver->plan, copy.data, 0))
            return arena_keep(arena, &copy);
    }
}

static bool ends_with(struct span name, struct span ending)
{
    return name.length >= ending.length &&
           memcmp(name.start + name.length - ending.length, ending.start, ending.length) == 0;
}

static bool has_room(struct resolver *resolver, struct span item)
{
    if (resolver->event_count == EVENTS_LIMIT)
        fail(resolver, "more than 64 events, from", item, " on; count them in several runs");
    return resolver->event_count < EVENTS_LIMIT;
}

/* Groups are numbered from 1. One without members leaves its number to the next. */
static uint8_t new_group(const struct event_plan *plan)
{
    uint8_t last = 0;
    for (const struct event_code *code = plan->codes; code < plan->codes + plan->count; code++)
        last = code->group > last ? code->group : last;
    return last + 1;
}

static void add_event(struct resolver *resolver, struct span item, struct scope scope);

/* Returns the group for one of Intel's top-down events, after adding its leader if need be. */
static uint8_t lead_with_slots(struct resolver *resolver, const struct event_meaning *meaning,
                               struct scope scope)
{
    struct event_plan *plan = resolver->plan;
    const uint16_t levels = EVENT_NO_USER | EVENT_NO_KERNEL;
    for (struct event_code *code = plan->codes; code < plan->codes + plan->count; code++) {
        if (scope.group && code->group == scope.group)
            return scope.group;
        if (scope.group || !event_topdown_is_leader(code) ||
            (code->flags & levels) != (meaning->code.flags & levels))
            continue;
        if (!code->group)
            code->group = new_group(plan);
        return code->group;
    }
    if (!scope.group)
        scope.group = new_group(plan);
    uint16_t left_out = meaning->code.flags & levels;
    scope.modifiers = span_of(left_out == EVENT_NO_KERNEL ? ":u" : left_out ? ":k" : "");
    add_event(resolver, span_of(TOPDOWN_LEADER), scope);
    return scope.group;
}

static void add_event(struct resolver *resolver, struct span item, struct scope scope)
{
    struct arena *arena = resolver->lookup.sources->arena;
    struct text name = arena_text(arena);
    text_add_span(&name, item);
    if (!ends_with(item, scope.modifiers))
        text_add_span(&name, scope.modifiers);
    if (name.length > EVENT_LONGEST_NAME) {
        fail(resolver, "event", item, ": the name is longer than 255 bytes; is a comma missing?");
        return;
    }
    if (already_planned(resolver->plan, name.data, scope.group))
        return;
    bool is_copy = already_planned(resolver->plan, name.data, 0);
    if (!has_room(resolver, item))
        return;
    TEXT_ON_STACK(detail, 320);
    text_add(&detail, ": ");
    struct event_meaning meaning =
        event_name_encode(&resolver->lookup, arena_keep(arena, &name), &detail);
    if (meaning.code.problem == EVENT_MISTYPED || meaning.code.problem == EVENT_NO_LIBPFM)
        fail(resolver, "event", item, detail.data);
    if (meaning.code.name != name.data && already_planned(resolver->plan, meaning.code.name, 0)) {
        fail(resolver, "event", item, ": another event has that name; choose a different one");
        return;
    }
    if (is_copy && !(meaning.code.name = name_copy(resolver, name.data, scope.group)))
        return;
    const char *sysfs = resolver->lookup.sources->sysfs;
    meaning.code.group = event_topdown_needs_leader(sysfs, meaning.alias, &meaning.code)
                             ? lead_with_slots(resolver, &meaning, scope)
                             : scope.group;
    if (!has_room(resolver, item))
        return;
    resolver->event_count++;
    event_plan_add(resolver->plan, &meaning, &resolver->lookup);
}

struct wildcard {
    struct resolver *resolver;
    struct span modifiers;
    struct scope scope;
    bool matched;
};

static void add_match(const char *tracepoint, void *context)
{
    struct wildcard *wildcard = context;
    TEXT_ON_STACK(name, EVENT_LONGEST_NAME + 2);
    text_add(&name, tracepoint);
    text_add_span(&name, wildcard->modifiers);
    add_event(wildcard->resolver, span_of(name.data), wildcard->scope);
    wildcard->matched = true;
}

static bool add_wildcard(struct resolver *resolver, struct span bare, struct span modifiers,
                         struct scope scope)
{
    struct wildcard wildcard = {resolver, modifiers, scope, false};
    if (span_has(bare, ':') && (span_has(bare, '*') || span_has(bare, '?') || span_has(bare, '[')))
        event_tracepoint_each(resolver->lookup.sources->sysfs, bare, add_match, &wildcard);
    return wildcard.matched;
}

static void add_list(struct resolver *resolver, struct span list, struct scope scope);

/* perf lets a group have a name, which means nothing here. */
static void add_group(struct resolver *resolver, struct span item, struct scope inner)
{
    struct span members = item;
    span_take(&members, '{');
    if (inner.group || !ends_with(members, span_of("}"))) {
        fail(resolver, "group", item, ": write it as {event,event}, with no group inside");
        return;
    }
    inner.group = new_group(resolver->plan);
    add_list(resolver, (struct span){members.start, members.length - 1}, inner);
}

/* Inside its own definition, a name means what it did before: "cache = cache, LLC-loads". */
static bool find_users_preset(const struct resolver *resolver, struct span name, struct scope scope,
                              struct span *members)
{
    return !same_word(name, scope.preset) &&
           find_preset(resolver->lookup.sources->presets, name, members);
}

static void add_item(struct resolver *resolver, struct span item, struct scope scope)
{
    struct span bare = event_without_modifiers(item, &(uint16_t){0});
    struct span modifiers = span_from(item, bare.length);
    struct scope inner = scope;
    inner.depth++;
    if (modifiers.length > 0)
        inner.modifiers = modifiers;
    struct span members;
    if (span_has(bare, '{')) {
        add_group(resolver, bare, inner);
    } else if (find_users_preset(resolver, bare, scope, &members)) {
        inner.preset = bare;
        add_list(resolver, members, inner);
    } else if (!event_generic_encode(bare, &(struct event_code){0}) &&
               find_preset(event_lookup_presets(&resolver->lookup), bare, &members)) {
        add_list(resolver, members, inner);
    } else if (!add_wildcard(resolver, bare, modifiers, scope)) {
        add_event(resolver, item, scope);
    }
}

static void add_list(struct resolver *resolver, struct span list, struct scope scope)
{
    while (list.length > 0) {
        struct span item = events_take_item(&list);
        if (scope.depth > DEEPEST_NESTING || ++resolver->items_seen > MOST_ITEMS) {
            fail(resolver, "preset", scope.preset,
                 ": presets name each other in a circle, or more than 8 deep");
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
    struct resolver resolver = {.plan = plan, .lookup.sources = sources, .why = why};
    add_list(&resolver, span_of(list),
             (struct scope){.modifiers = span_of(""), .preset = span_of("")});
    plan->looked_up = resolver.lookup.used;
    if (plan->count == 0)
        fail(&resolver, "the list", span_of(list), " names no event; try task-clock");
    return !resolver.failed;
}
