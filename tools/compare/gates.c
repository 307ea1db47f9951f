#include "compare/gates.h"

#include "core/events/events.h"
#include "support/messages.h"
#include "table/keys/test_key.h"

#include <math.h>

#define ALL_OTHERS "default"

static const double USUAL_THRESHOLD = 0.02;
/* Of a near-deterministic count, what varies with its size. */
static const double VARYING_SHARE = 0.001;
/* An allocator takes and returns memory a megabyte or so at a time, in whichever test is running.
 */
static const double HEAP_FAULTS = 100, MOST_MOVED_FAULTS = 512;
static const double TINY_FAULTS = 16, TINY_BYTES = 65536, TINY_CPU_NS = 1e6, TINY_WALL_NS = 1e7;

/* The steadiest first. A tier is judged only if the two sides share nothing from an earlier one. */
static const struct steadiness {
    const char *name;
    int tier;
    double per_process; /* the deviation that a random address layout causes; 0 if it is noisy */
    double per_fault;   /* roughly what one page fault adds */
} steadiness[] = {
    {"instructions", 0, 10000, 5000}, {"branches", 0, 2000, 1000}, {"page-faults", 0, 1.5, 1},
    {"minor-faults", 0, 1.5, 1},      {"cycles", .tier = 1},       {"task-clock", .tier = 2},
    {"cpu-clock", .tier = 3},         {NULL, .tier = 4},
};

/* What is judged beside the steadiest events when -e names none. A threshold for all events never
 * takes one of these below its least. */
static const struct time_gate {
    const char *name;
    enum { NEVER, WITHOUT_INSTRUCTIONS, ALWAYS } when;
    double least_threshold, least_rise_ns;
    const char *stand_in; /* for records that lack it */
    double most_slowdown;
} time_gates[METHOD_COUNT][2] = {
    [METHOD_SEPARATE] = {{"cpu_ns", WITHOUT_INSTRUCTIONS, 0.3, 1e6, "task-clock", 2},
                         {"wall_ns", ALWAYS, 1, .least_rise_ns = 5e7, .most_slowdown = 4}},
    /* A test takes twice as long beside its twin as alone, so only more than that is its own. */
    [METHOD_PAIRED] = {{"cpu_ns", ALWAYS, 0, 2e5, "task-clock"},
                       {"wall_ns", ALWAYS, 1, .least_rise_ns = 5e7}},
};

/* Whatever its modifiers. */
static const struct steadiness *steadiness_of(const struct measure *measure)
{
    g_autofree char *bare = g_strndup(measure->name, strcspn(measure->name, ":"));
    if (measure->kind == OF_USAGE)
        g_strdelimit(bare, "_", '-');
    const struct steadiness *entry = steadiness;
    while (entry->name && !event_names_agree(entry->name, bare))
        entry++;
    return entry;
}

double usual_deviation(const struct measure *measure, const struct table *table,
                       const struct row *row)
{
    double per_process = steadiness_of(measure)->per_process;
    /* A runner's own work depends on how long it waits, so only that is not exact. */
    if (event_is_simulated(measure->name) &&
        (per_process == 0 || row == &table->total || !table_names_a_test(table) ||
         !key_is_harness(table, row->key)))
        return EXACT_DEVIATION;
    if (per_process == 0 ||
        (measure->kind == OF_EVENT && row->sums.cells[measure->index].status == STATUS_SCALED))
        return 0;
    double processes = fmax((double)row->sums.processes / (double)table->repeat_count, 1);
    return hypot(per_process * sqrt(processes), VARYING_SHARE * measure_value(measure, &row->sums));
}

/* Callgrind does not count the kernel's work. */
double amount_per_fault(const struct measure *measure)
{
    return event_is_simulated(measure->name) ? 0 : steadiness_of(measure)->per_fault;
}

double tiny_change(const struct measure *measure)
{
    if (measure->unit == UNIT_NANOSECONDS)
        return measure->kind == OF_WALL ? TINY_WALL_NS : TINY_CPU_NS;
    if (measure->unit == UNIT_BYTES)
        return TINY_BYTES;
    return TINY_FAULTS * fmax(amount_per_fault(measure), 1);
}

double heap_deviation(const struct measure *measure, double count_in_phases)
{
    return fmin(HEAP_FAULTS * amount_per_fault(measure), count_in_phases / 2);
}

double heap_most_moved(const struct measure *measure)
{
    return MOST_MOVED_FAULTS * amount_per_fault(measure);
}

gboolean threshold_parse(const char *text, double *fraction, GError **error)
{
    if (!g_regex_match_simple("^ *\\+?([0-9]{1,9}(\\.[0-9]*)?|\\.[0-9]+) *%? *$", text, G_REGEX_RAW,
                              0))
        return refuse(error, "the threshold '%.80s' is not a percentage, such as 2%% or 0.5%%",
                      text);
    double percent = g_ascii_strtod(text, NULL);
    if (percent > 0 && percent < 1 && !strchr(text, '%'))
        return refuse(error, "the threshold '%.80s' is ambiguous; write %g%% or %g%%", text,
                      percent, percent * 100);
    *fraction = percent / 100;
    return TRUE;
}

/* An event's name may hold "=" and ":". The config's reader ends a key at either, and puts "=" in
 * its place: "cycles:k = 2%" arrives as "cycles=k = 2%". In a name, "=" comes after "/" or ":". */
char *threshold_lines_next(struct span *rest, struct span *amount)
{
    if (rest->length == 0)
        return NULL;
    struct span line = span_take(rest, '\n');
    char *name = g_strndup(line.start, line.length);
    char *last = strrchr(name, '=');
    size_t length = last ? (size_t)(last - name) : line.length;
    *amount = span_trim((struct span){line.start + length + !!last, line.length - length - !!last});
    name[length] = '\0';
    char *separator = strpbrk(name, "/:=");
    if (separator && *separator == '=')
        *separator = ':';
    return g_strstrip(name);
}

static bool has_value(const struct report *report, const struct measure *measure)
{
    return measure && !isnan(measure_value(measure, &report->table->total.sums));
}

/* Unlike measures_find(), it never takes "cycles:u" for "cycles". */
static const struct measure *counterpart(const struct report *new, const struct measure *measure)
{
    const struct measure *found = measures_find(new->measures, measure->name);
    return has_value(new, found) && event_names_agree(found->name, measure->name) ? found : NULL;
}

static struct gate *gate_for(GArray *gates, const struct report *new, const struct measure *measure)
{
    for (guint i = 0; i < gates->len; i++)
        if (g_array_index(gates, struct gate, i).base == measure)
            return &g_array_index(gates, struct gate, i);
    struct gate gate = {measure, counterpart(new, measure), .threshold = USUAL_THRESHOLD,
                        .slowdown = NAN};
    g_array_append_val(gates, gate);
    return &g_array_index(gates, struct gate, gates->len - 1);
}

static bool can_be_compared(const struct report *base, const struct measure *measure)
{
    return has_value(base, measure) && measure->kind != OF_METRIC && measure->kind != OF_PROCESSES;
}

static gboolean refuse_event(const struct report *base, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < base->measures->len; i++)
        if (can_be_compared(base, &g_array_index(base->measures, struct measure, i)))
            g_ptr_array_add(names, (char *)g_array_index(base->measures, struct measure, i).name);
    g_ptr_array_add(names, NULL);
    g_autofree char *nearest = suggestion(name, (const char *const *)names->pdata);
    g_autofree char *all = g_strjoinv(", ", (char **)names->pdata);
    return refuse(error, "BASE has no count of '%s'%s\nit has %s", name, nearest, all);
}

static gboolean add_named(GArray *gates, const struct report *base, const struct report *new,
                          const char *list, GError **error)
{
    for (struct span rest = span_of(list); rest.length > 0;) {
        struct span item = span_trim(events_take_item(&rest));
        if (item.length == 0)
            continue;
        g_autofree char *name = g_strndup(item.start, item.length);
        const struct measure *measure = measures_find(base->measures, name);
        if (!can_be_compared(base, measure))
            return refuse_event(base, name, error);
        gate_for(gates, new, measure)->is_judged = true;
    }
    return TRUE;
}

static int compare_steadiness(gconstpointer left, gconstpointer right)
{
    return COMPARE(steadiness_of(((const struct gate *)left)->base),
                   steadiness_of(((const struct gate *)right)->base));
}

static void add_steadiest(GArray *gates, const struct report *base, const struct report *new)
{
    for (guint i = 0; i < base->measures->len; i++) {
        const struct measure *measure = &g_array_index(base->measures, struct measure, i);
        if ((measure->kind == OF_EVENT || strcmp(measure->name, "weight") == 0) &&
            has_value(base, measure))
            gate_for(gates, new, measure);
    }
    g_array_sort(gates, compare_steadiness);
    int best_tier = INT_MAX;
    for (guint i = 0; i < gates->len; i++) {
        struct gate *gate = &g_array_index(gates, struct gate, i);
        gate->is_judged = steadiness_of(gate->base)->tier <= best_tier && gate->new;
        if (gate->is_judged)
            best_tier = steadiness_of(gate->base)->tier;
    }
    /* Where no event can be counted at all, the resource usage is still there. */
    const struct measure *faults = measures_find(base->measures, "minor_faults");
    if (gates->len == 0 && has_value(base, faults))
        gate_for(gates, new, faults)->is_judged = true;
}

/* Rounds make a count so sure that two page faults more would fail. */
static void allow_tiny_rises(GArray *gates)
{
    for (guint i = 0; i < gates->len; i++) {
        struct gate *gate = &g_array_index(gates, struct gate, i);
        if (amount_per_fault(gate->base) > 0)
            gate->least_rise = tiny_change(gate->base);
    }
}

static bool judges_instructions(const GArray *gates)
{
    for (guint i = 0; i < gates->len; i++) {
        const struct gate *gate = &g_array_index(gates, struct gate, i);
        if (gate->is_judged && steadiness_of(gate->base) == steadiness)
            return true;
    }
    return false;
}

static bool judges_any(const GArray *gates)
{
    for (guint i = 0; i < gates->len; i++)
        if (g_array_index(gates, struct gate, i).is_judged)
            return true;
    return false;
}

/* NULL if BASE has no value for it. */
static const struct measure *measure_of_time(const struct report *base,
                                             const struct time_gate *time)
{
    const struct measure *measure = measures_find(base->measures, time->name);
    if (!has_value(base, measure) && time->stand_in)
        measure = measures_find(base->measures, time->stand_in);
    return has_value(base, measure) ? measure : NULL;
}

static void add_times(GArray *gates, const struct report *base, const struct report *new,
                      enum method method)
{
    if (base->table->repeat_count == 1 && new->table->repeat_count == 1)
        return;
    bool is_extra = judges_any(gates);
    for (size_t i = 0; i < G_N_ELEMENTS(time_gates[method]); i++) {
        const struct time_gate *time = &time_gates[method][i];
        const struct measure *measure = time->when == NEVER ? NULL : measure_of_time(base, time);
        if (!measure || (time->when == WITHOUT_INSTRUCTIONS && judges_instructions(gates)))
            continue;
        struct gate *gate = gate_for(gates, new, measure);
        if (gate->is_judged)
            continue;
        gate->is_judged = true;
        gate->is_extra = is_extra;
        gate->least_rise = time->least_rise_ns;
        gate->most_slowdown = time->most_slowdown;
        gate->least_threshold = time->least_threshold;
        gate->threshold = fmax(gate->threshold, gate->least_threshold);
    }
}

/* An event that is given a threshold of its own is meant to be judged. */
static void add_those_with_thresholds(GArray *gates, const struct report *base,
                                      const struct report *new, const char *lines)
{
    struct span rest = span_of(lines), value;
    for (char *name; (name = threshold_lines_next(&rest, &value)); g_free(name)) {
        const struct measure *measure = measures_find(base->measures, name);
        if (can_be_compared(base, measure))
            gate_for(gates, new, measure)->is_judged = true;
    }
}

static gboolean parse_line(const char *name, struct span value, double *threshold, GError **error)
{
    g_autofree char *text = g_strndup(value.start, value.length);
    if (threshold_parse(text, threshold, error))
        return TRUE;
    g_prefix_error(error, "[thresholds] %s: ", name);
    return FALSE;
}

gboolean gates_check_choices(const struct gate_choices *choices, GError **error)
{
    if (choices->events && !choices->events[strspn(choices->events, ", \t")])
        return refuse(error, "-e names no event; name one, or leave it out");
    struct span rest = span_of(choices->config_thresholds), value;
    for (char *next; (next = threshold_lines_next(&rest, &value));) {
        g_autofree char *name = next;
        if (!parse_line(name, value, &(double){0}, error))
            return FALSE;
    }
    return TRUE;
}

/* Applies either the lines for all events, or those that name one. */
static gboolean apply_thresholds(GArray *gates, const struct report *base, const char *lines,
                                 bool named, GError **error)
{
    struct span rest = span_of(lines), value;
    for (char *next; (next = threshold_lines_next(&rest, &value));) {
        g_autofree char *name = next;
        double threshold = 0;
        if (!parse_line(name, value, &threshold, error))
            return FALSE;
        const struct measure *measure = measures_find(base->measures, name);
        for (guint i = 0; i < gates->len; i++) {
            struct gate *gate = &g_array_index(gates, struct gate, i);
            if (named && gate->base == measure) {
                gate->threshold = threshold;
                gate->least_rise = 0;
                gate->most_slowdown = threshold < gate->least_threshold ? 0 : gate->most_slowdown;
            } else if (!named && g_ascii_strcasecmp(name, ALL_OTHERS) == 0) {
                gate->threshold = fmax(threshold, gate->least_threshold);
            }
        }
    }
    return TRUE;
}

GArray *gates_choose(const struct report *base, const struct report *new, enum method method,
                     const struct gate_choices *choices, GError **error)
{
    g_autoptr(GArray) gates = g_array_new(FALSE, FALSE, sizeof(struct gate));
    if (!choices->events) {
        add_steadiest(gates, base, new);
        if (method == METHOD_PAIRED)
            allow_tiny_rises(gates);
        add_times(gates, base, new, method);
    } else if (!add_named(gates, base, new, choices->events, error)) {
        return NULL;
    }
    const char *sources[] = {choices->config_thresholds, choices->flag_thresholds};
    for (size_t i = 0; !choices->events && i < G_N_ELEMENTS(sources); i++)
        add_those_with_thresholds(gates, base, new, sources[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        if (!apply_thresholds(gates, base, sources[i], false, error) ||
            !apply_thresholds(gates, base, sources[i], true, error))
            return NULL;
    return g_steal_pointer(&gates);
}
