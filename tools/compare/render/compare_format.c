#include "compare/render/compare_format.h"

#include "compare/render/cause_words.h"
#include "render/words.h"
#include "support/messages.h"

#include <math.h>

enum { FARTHEST_FACTOR = 1000 };
enum { EVENT, BASE, NEW, CHANGE, INTERVAL, VERDICT, COLUMN_COUNT };

/* "1,893x" is easier to read than "+189234.44%". */
static const double LEAST_RISE_AS_FACTOR = 9;

const struct compare_format *compare_format_find(const char *name, GError **error)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (size_t i = 0; i < REGISTRY_SIZE(compare_format); i++) {
        const struct compare_format *format = REGISTRY_AT(compare_format, i);
        if (g_ascii_strcasecmp(format->name, name) == 0)
            return format;
        g_string_append_printf(all, "%s%s", i ? ", " : "", format->name);
    }
    refuse(error, "compare has no format '%s'\nthe formats are %s", name, all->str);
    return NULL;
}

static char *words_for_fraction(double fraction, int decimals)
{
    /* No "-0.0%". */
    if (fabs(100 * fraction) * pow(10, decimals) < 0.5)
        fraction = 0;
    if (fraction < LEAST_RISE_AS_FACTOR)
        return g_strdup_printf("%+.*f%%", decimals, 100 * fraction);
    g_autofree char *factor = words_grouped(1 + fraction, fraction < 99 ? 1 : 0);
    return g_strconcat(factor, "x", NULL);
}

char *words_for_change(double fraction)
{
    if (isinf(fraction))
        return g_strdup("from 0");
    return isnan(fraction) ? g_strdup("") : words_for_fraction(fraction, 2);
}

static char *words_for_interval(const struct change *change)
{
    if (change_is_exact(change))
        return g_strdup("exact");
    if (!isfinite(change->low) || !isfinite(change->high))
        return g_strdup("");
    g_autofree char *low = words_for_fraction(change->low, 1);
    /* A far end that two or three repeats allow would fill the line with digits. */
    if (1 + change->high > FARTHEST_FACTOR * (1 + fmax(change->fraction, 0)))
        return g_strconcat(low, " or more", NULL);
    g_autofree char *high = words_for_fraction(change->high, 1);
    return g_strconcat(low, " to ", high, NULL);
}

/* A rise from a mean of 0.3 is a factor, which "0" would not explain. */
static char *words_for_mean(double mean, enum unit unit)
{
    return unit == UNIT_COUNT && mean > 0 && mean < 1 ? g_strdup_printf("%.2g", mean)
                                                      : words_for_value(mean, unit);
}

static char *words_in_column(const struct change *change, size_t column)
{
    switch (column) {
    case EVENT:
        return g_strdup(change->event);
    case BASE:
        return words_for_mean(change->base, change->unit);
    case NEW:
        return words_for_mean(change->new, change->unit);
    case CHANGE:
        return words_for_change(change->fraction);
    case INTERVAL:
        return change->why ? g_strdup(change->why) : words_for_interval(change);
    default:
        return g_strdup(verdict_names[change->verdict]);
    }
}

static const struct change *change_at(const struct change_grid *shown, size_t row)
{
    return &g_array_index(shown->comparison->changes, struct change, shown->first + row - 1);
}

static char *cell(const void *context, size_t row, size_t column)
{
    static const char *const titles[COLUMN_COUNT] = {"event",  "base",         "new",
                                                     "change", "95% interval", "verdict"};
    const struct change_grid *shown = context;
    size_t field_count = shown->grid.column_count - COLUMN_COUNT;
    if (row > 0 && field_count == 0 && column == EVENT && !change_at(shown, row)->key)
        return g_strconcat("(all) ", change_at(shown, row)->event, NULL);
    if (column >= field_count)
        return row == 0 ? g_strdup(titles[column - field_count])
                        : words_in_column(change_at(shown, row), column - field_count);
    const struct key_field *field = &shown->comparison->base->table->fields[shown->fields[column]];
    if (row == 0)
        return g_strdup(field->name);
    const struct key_value *key = change_at(shown, row)->key;
    return key ? words_for_key(field, &key[shown->fields[column]]) : g_strdup("(all)");
}

static enum grid_style style(const void *context, size_t row)
{
    enum verdict verdict = row == 0 ? VERDICT_SAME : change_at(context, row)->verdict;
    return verdict_fails(verdict)      ? STYLE_BAD
           : verdict == VERDICT_BETTER ? STYLE_GOOD
                                       : STYLE_PLAIN;
}

static char **details(const void *context, size_t row)
{
    return row == 0 ? NULL : lines_for_causes(change_at(context, row));
}

void change_grid_init(struct change_grid *shown, const struct comparison *comparison, size_t first,
                      size_t end)
{
    *shown = (struct change_grid){.comparison = comparison, .first = first};
    size_t count = 0;
    for (size_t i = 0; i < comparison->base->table->field_count; i++)
        if (field_is_shown(comparison->base->table, i) || field_is_shown(comparison->new->table, i))
            shown->fields[count++] = i;
    shown->grid = (struct grid){.column_count = count + COLUMN_COUNT,
                                .key_columns = count + 1,
                                .row_count = end - first + 1,
                                .cell = cell,
                                .style = style,
                                .context = shown,
                                .details = details};
}

GArray *changes_select(const struct comparison *comparison, bool (*accepts)(enum verdict))
{
    GArray *selected = g_array_new(FALSE, FALSE, sizeof(struct change));
    for (size_t i = 0; i < comparison->shown_count; i++) {
        const struct change *change = &g_array_index(comparison->changes, struct change, i);
        if (accepts(change->verdict))
            g_array_append_vals(selected, change, 1);
    }
    return selected;
}

char *comparison_headline(const struct comparison *comparison)
{
    const size_t *counts = comparison->counts;
    GString *line = g_string_new(comparison->passed ? "Passed" : "Failed");
    if (comparison->flaw)
        g_string_append_printf(line, ", since %s", comparison->flaw);
    else if (comparison_count_judged(comparison) + counts[VERDICT_MISSING] +
                 counts[VERDICT_INCOMPLETE] ==
             0)
        g_string_assign(line, "Nothing could be judged");
    const char *separator = ": ";
    for (size_t i = 0; i < VERDICT_COUNT; i++) {
        if (counts[i] == 0)
            continue;
        g_string_append_printf(line, "%s%zu %s", separator, counts[i], verdict_names[i]);
        separator = ", ";
    }
    if (comparison->caution)
        g_string_append_printf(line, "; warning: %s", comparison->caution);
    return g_string_free(line, FALSE);
}

char *comparison_means(const struct comparison *comparison)
{
    GString *line = g_string_new(NULL);
    for (guint i = 0; i < comparison->gates->len; i++) {
        const struct gate *gate = &g_array_index(comparison->gates, struct gate, i);
        double mean = comparison_geometric_mean(comparison, gate);
        if (isnan(mean))
            continue;
        g_autofree char *words = words_for_fraction(mean, 1);
        g_string_append_printf(line, "%s%s %s",
                               line->len ? ", " : "geometric mean: ", gate->base->name, words);
    }
    return g_string_free(line, line->len == 0);
}

char *comparison_method(const struct comparison *comparison)
{
    GString *line = g_string_new(NULL);
    size_t base = comparison->base->table->repeat_count, new = comparison->new->table->repeat_count;
    if (comparison->method == METHOD_PAIRED)
        g_string_printf(line, "paired rounds: %zu", MIN(base, new));
    else
        g_string_printf(line, "repeats: %zu of BASE, %zu of NEW", base, new);
    const char *separator = "; thresholds: ";
    for (guint i = 0; i < comparison->gates->len; i++) {
        const struct gate *gate = &g_array_index(comparison->gates, struct gate, i);
        if (!gate->is_judged)
            continue;
        g_string_append_printf(line, "%s%s %g%%", separator, gate->base->name,
                               100 * gate->threshold);
        separator = ", ";
    }
    return g_string_free(line, FALSE);
}
