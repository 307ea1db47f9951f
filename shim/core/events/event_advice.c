#include "core/events/event_advice.h"

#include "core/base/spelling.h"
#include "core/config/settings.h"
#include "core/events/event_abbreviation.h"
#include "core/events/event_generic.h"
#include "core/events/event_native.h"
#include "core/events/event_tracepoint.h"

#include <linux/perf_event.h>

bool event_advise_on_form(struct span name, struct text *why)
{
    struct span rest = name;
    struct event_code generic = {0};
    /* A cache's name, like L1D, may also be a native event that takes masks. */
    bool is_generic =
        event_generic_encode(span_take(&rest, ':'), &generic) && generic.type != PERF_TYPE_HW_CACHE;
    if (span_has(name, ' ') || span_has(name, ';'))
        text_add(why, "put commas between events");
    else if (is_generic)
        text_add(why, "unknown modifier; use u for user space or k for the kernel");
    else if (span_is(name, "duration_time") || span_is(name, "user_time") ||
             span_is(name, "system_time"))
        text_add(why, "leave it out; every record has wall_ns, user_ns and system_ns");
    else
        return false;
    return true;
}

static void offer_names(const char *names, void *spelling)
{
    spelling_offer_choices(spelling, names);
}

static void offer_alias(const char *pmu, const char *alias, void *spelling)
{
    (void)pmu;
    spelling_offer(spelling, span_of(alias));
}

static void offer_native(const struct native_event *event, void *spelling)
{
    TEXT_ON_STACK(name, SPELLING_LONGEST_WORD + 1);
    text_add_all(&name, event->name, event->mask ? ":" : NULL, event->mask);
    spelling_offer(spelling, span_of(name.data));
}

struct expansion {
    struct span name;
    struct text found;
    bool is_ambiguous;
};

static void try_expansion(const struct native_event *event, void *context)
{
    struct expansion *expansion = context;
    TEXT_ON_STACK(full, SPELLING_LONGEST_WORD + 1);
    text_add_all(&full, event->name, event->mask ? ":" : NULL, event->mask);
    if (!event_name_abbreviates(expansion->name, span_of(full.data)))
        return;
    expansion->is_ambiguous |= expansion->found.length > 0;
    text_add(&expansion->found, full.data);
}

static void advise_on_vendor_name(struct span name, struct text *why)
{
    TEXT_ON_STACK(found, SPELLING_LONGEST_WORD + 1);
    struct expansion expansion = {name, found, false};
    event_native_each(try_expansion, &expansion);
    if (expansion.found.length > 0 && !expansion.is_ambiguous)
        text_add_all(why, "; did you mean '", found.data, "', as libpfm4 names it?");
    else if (event_native_cpu())
        text_add(why, "; `pretally list native` shows this CPU's own events, which libpfm4 may "
                      "name otherwise than perf");
    else
        text_add(why, "; `pretally list` shows the events");
}

void event_advise_nearest(struct event_lookup *lookup, struct span name, struct text *why)
{
    struct spelling spelling = {.typed = name};
    event_generic_each(offer_names, &spelling);
    const char *tables[] = {lookup->sources->presets, event_lookup_presets(lookup)};
    for (size_t i = 0; i < 2; i++) {
        struct span key, value;
        for (struct span rest = span_of(tables[i]); settings_table_next(&rest, &key, &value);)
            spelling_offer(&spelling, key);
    }
    event_native_each(offer_native, &spelling);
    event_alias_each(lookup->sources->sysfs, offer_alias, &spelling);
    if (span_has(name, ':') || span_has(name, '_'))
        event_tracepoint_each(lookup->sources->sysfs, span_of("*:*"), offer_names, &spelling);
    if (spelling_is_a_slip(&spelling))
        spelling_suggest(&spelling, why);
    else if (span_has(name, '_'))
        advise_on_vendor_name(name, why);
    else
        text_add(why, "; `pretally list` shows the events");
}
