#include "core/events/event_name.h"

#include "core/events/event_advice.h"
#include "core/events/event_generic.h"
#include "core/events/event_native.h"
#include "core/events/event_topdown.h"
#include "core/events/event_tracepoint.h"

#include <string.h>

struct alias_search {
    const char *sysfs;
    struct span alias;
    struct text *pmu;
    bool is_core;
};

/* Of several PMUs, the CPU's own is meant; failing that, the first by name. */
static void match_alias(const char *pmu, const char *alias, void *context)
{
    struct alias_search *search = context;
    if (!span_is(search->alias, alias))
        return;
    bool is_core = event_pmu_is_core(search->sysfs, span_of(pmu));
    if (search->pmu->length == 0 || is_core > search->is_core ||
        (is_core == search->is_core && strcmp(pmu, search->pmu->data) < 0)) {
        text_truncate(search->pmu, 0);
        text_add(search->pmu, pmu);
        search->is_core = is_core;
    }
}

static bool encode_alias(struct event_lookup *lookup, struct span alias,
                         struct event_meaning *meaning)
{
    TEXT_ON_STACK(pmu, 64);
    TEXT_ON_STACK(unheard, 1);
    struct alias_search search = {lookup->sources->sysfs, alias, &pmu, false};
    if (!span_has(alias, ':'))
        event_alias_each(search.sysfs, match_alias, &search);
    if (pmu.length == 0 || event_pmu_encode(lookup->sources->sysfs, span_of(pmu.data), alias,
                                            &meaning->code, &unheard) != EVENT_FINE)
        return false;
    meaning->alias = alias;
    return true;
}

/* Arm's manuals write in capitals what its driver has in small letters. */
static bool encode_alias_in_any_case(struct event_lookup *lookup, struct span name,
                                     struct event_meaning *meaning)
{
    struct text lower = arena_text(lookup->sources->arena);
    for (size_t i = 0; i < name.length; i++)
        text_add_char(&lower, ascii_lower(name.start[i]));
    return encode_alias(lookup, span_of(arena_keep(lookup->sources->arena, &lower)), meaning);
}

/* A tracepoint's own name may look like modifiers, as "keep" does. */
static enum event_problem encode_tracepoint(const char *sysfs, struct span bare,
                                            struct event_code *code)
{
    struct span whole = span_of(code->name);
    struct span rest = whole;
    struct span system = span_take(&rest, ':');
    struct span name = {whole.start, system.length + 1 + span_take(&rest, ':').length};
    bool is_possible = span_has(whole, ':') && !span_has(whole, '|') && bare.length <= name.length;
    for (size_t i = 0; i < system.length; i++)
        is_possible &= ascii_lower(system.start[i]) == system.start[i];
    struct event_code found = {.name = code->name};
    enum event_problem problem =
        is_possible ? event_tracepoint_encode(sysfs, name, &found) : EVENT_MISTYPED;
    if (problem != EVENT_FINE)
        return span_has(bare, ':') ? problem : EVENT_MISTYPED;
    event_without_modifiers(span_from(whole, name.length), &found.flags);
    *code = found;
    return EVENT_FINE;
}

/* A name that only sysfs, tracefs or libpfm4 can know. `bare` lacks its modifiers. */
static enum event_problem look_up(struct event_lookup *lookup, struct span bare,
                                  struct event_meaning *meaning, struct text *why)
{
    struct event_code *code = &meaning->code;
    enum event_problem as_tracepoint = encode_tracepoint(lookup->sources->sysfs, bare, code);
    if (as_tracepoint == EVENT_FINE || encode_alias(lookup, bare, meaning))
        return EVENT_FINE;
    /* A config with the topdown preset may serve other machines too. */
    if (event_topdown_is_name(bare))
        return encode_alias_in_any_case(lookup, bare, meaning) ? EVENT_FINE : EVENT_NOT_IMPLEMENTED;
    TEXT_ON_STACK(native_why, 256);
    enum event_problem problem = event_native_encode(code->name, code, &native_why);
    if (problem == EVENT_FINE || encode_alias_in_any_case(lookup, bare, meaning))
        return EVENT_FINE;

    if (event_advise_on_form(bare, why))
        return EVENT_MISTYPED;
    if (native_why.length > 0) {
        text_add(why, native_why.data);
        return problem;
    }
    if (as_tracepoint != EVENT_MISTYPED)
        return as_tracepoint;
    text_add(why, "there is no such event");
    event_advise_nearest(lookup, bare, why);
    if (problem == EVENT_NO_LIBPFM)
        text_add_all(why, " (the CPU's own names need libpfm4, which did not load",
                     event_native_lacks_libdl() ? ": add libdl.so.2 to LD_PRELOAD)" : ")");
    else if (span_has(bare, '_') && !event_native_cpu())
        text_add(why, " (libpfm4 does not know this CPU: use raw codes for its own events)");
    return problem;
}

/* The value of a "name=" term, without any quotes; or `start` is NULL. */
static struct span find_label(struct span terms)
{
    struct span label = {0};
    while (terms.length > 0) {
        struct span value = span_take(&terms, ',');
        if (span_is(span_trim(span_take(&value, '=')), "name"))
            label = span_trim(value);
    }
    if (label.length >= 2 && label.start[0] == '\'' && label.start[label.length - 1] == '\'')
        return (struct span){label.start + 1, label.length - 2};
    return label;
}

static bool all_passive(struct span terms)
{
    while (terms.length > 0)
        if (!event_term_is_passive(span_take(&terms, ',')))
            return false;
    return true;
}

static bool encode_without_lookup(struct span name, struct event_meaning *meaning)
{
    if (event_generic_encode(name, &meaning->code))
        return true;
    meaning->is_raw = event_raw_encode(name, &meaning->code);
    return meaning->is_raw;
}

/* "pmu/event=1,name=x/u", or "cycles/name=x/u". */
static enum event_problem encode_with_terms(struct event_lookup *lookup, struct span name,
                                            struct event_meaning *meaning, struct text *why)
{
    struct event_code *code = &meaning->code;
    struct span head = span_take(&name, '/');
    bool closed = span_has(name, '/');
    struct span terms = span_take(&name, '/');
    if (!closed || head.length == 0 ||
        (name.length > 0 && !event_modifiers_parse(name, &code->flags))) {
        text_add(why, "write it as pmu/term=1,term=2/, then any modifiers");
        return EVENT_MISTYPED;
    }
    struct span label = find_label(terms);
    if (label.start && (label.length == 0 || span_has(label, '|'))) {
        text_add(why, "name= needs a name, without '|'");
        return EVENT_MISTYPED;
    }
    if (label.start)
        code->name = arena_copy(lookup->sources->arena, label);
    if (!encode_without_lookup(head, meaning)) {
        meaning->pmu = head;
        return event_pmu_encode(lookup->sources->sysfs, head, terms, code, why);
    }
    if (all_passive(terms))
        return EVENT_FINE;
    text_add(why, "these terms need a PMU, as in cpu/event=0x3c,cmask=1/");
    return EVENT_MISTYPED;
}

static enum event_problem encode(struct event_lookup *lookup, struct event_meaning *meaning,
                                 struct text *why)
{
    struct span name = event_without_modifiers(span_of(meaning->code.name), &meaning->code.flags);
    if (encode_without_lookup(name, meaning))
        return EVENT_FINE;
    if (span_skip(&name, "mem:")) {
        if (event_breakpoint_encode(name, &meaning->code))
            return EVENT_FINE;
        text_add(why, "write it as mem:ADDRESS[/LENGTH][:rwx]");
        return EVENT_MISTYPED;
    }
    lookup->used = true;
    return span_has(name, '/') ? encode_with_terms(lookup, name, meaning, why)
                               : look_up(lookup, name, meaning, why);
}

struct event_meaning event_name_encode(struct event_lookup *lookup, const char *name,
                                       struct text *why)
{
    struct event_meaning meaning = {.code.name = name};
    meaning.code.problem = encode(lookup, &meaning, why);
    return meaning;
}
