#include "render/balance_grid.h"

#include "render/words.h"

enum { USUAL_GROUPS = 10 };
enum { MEMBERS, LEAST, MEAN, MOST, IMBALANCE, BUSIEST, WAITING, WITHOUT_WAITING, FIGURE_COUNT };

char *words_for_busiest(const struct report *report, const struct balance *balance)
{
    const struct table *table = report->table;
    GString *words = g_string_new(NULL);
    for (size_t i = 0; i < table->field_count; i++) {
        if (!report->balances.names_member[i] || table->fields[i].shown == FIELD_JSON_ONLY)
            continue;
        g_autofree char *part = words_for_key(&table->fields[i], &balance->busiest[i]);
        g_string_append_printf(words, "%s%s", words->len ? " " : "", part);
    }
    return g_string_free(words, FALSE);
}

static char *percentage(bool is_known, double fraction)
{
    return is_known ? g_strdup_printf("%.1f%%", 100 * fraction) : g_strdup("-");
}

static char *figure_words(const struct report *report, const struct balance_group *group,
                          size_t figure)
{
    const struct balance *balance = &group->of_cost;
    const double values[] = {[LEAST] = balance->least, balance->mean, balance->most};
    switch (figure) {
    case MEMBERS:
        return words_grouped((double)balance->members, 0);
    case IMBALANCE:
        return percentage(true, balance->imbalance);
    case BUSIEST:
        return words_for_busiest(report, balance);
    case WAITING:
        return percentage(group->waiting_share >= 0, group->waiting_share);
    case WITHOUT_WAITING:
        return percentage(group->without_waiting.members > 0, group->without_waiting.imbalance);
    default:
        return words_among(
            values[figure], measure_shown_unit(balance->measure),
            g_array_index(report->balances.groups, struct balance_group, 0).of_cost.most);
    }
}

static char *cell(const void *context, size_t line, size_t column)
{
    static const char *const titles[] = {[LEAST] = "minimum", "mean",    "maximum",
                                         "imbalance",         "busiest", "waiting",
                                         "without waiting"};
    const struct balance_grid *shown = context;
    const struct balances *balances = &shown->report->balances;
    size_t keys = shown->grid.key_columns;
    const struct key_field *field =
        column < keys ? &shown->report->table->fields[shown->fields[column]] : NULL;
    if (line == 0)
        return g_strdup(field            ? field->name
                        : column == keys ? balances->plural
                                         : titles[column - keys]);
    const struct balance_group *group =
        line > shown->group_count
            ? &balances->whole
            : &g_array_index(balances->groups, struct balance_group, line - 1);
    if (!field)
        return figure_words(shown->report, group, column - keys);
    return group->key ? words_for_key(field, &group->key[shown->fields[column]])
                      : g_strdup(column == 0 ? "total" : "");
}

static enum grid_style style(const void *context, size_t line)
{
    return line > ((const struct balance_grid *)context)->group_count ? STYLE_STRONG : STYLE_PLAIN;
}

bool balance_grid_init(struct balance_grid *shown, const struct report *report)
{
    const struct table *table = report->table;
    const struct balances *balances = &report->balances;
    size_t most = report->row_count < table->rows->len ? report->row_count : USUAL_GROUPS;
    *shown =
        (struct balance_grid){.report = report, .group_count = MIN(balances->groups->len, most)};
    size_t keys = 0;
    for (size_t i = 0; i < table->field_count; i++)
        if (balances->names_group[i] && field_is_shown(table, i))
            shown->fields[keys++] = i;
    size_t figures = balances->whole.without_waiting.members > 0 ? FIGURE_COUNT : WAITING;
    size_t lines = 1 + shown->group_count + (balances->whole.of_cost.members > 0);
    shown->grid = (struct grid){keys + figures, keys, lines, cell, style, .context = shown};
    return shown->group_count > 0;
}

char *balance_grid_headline(const struct balance_grid *shown)
{
    const struct balances *balances = &shown->report->balances;
    GString *line = g_string_new(NULL);
    g_string_printf(line, "Balance of %s across %s",
                    g_array_index(balances->groups, struct balance_group, 0).of_cost.measure->title,
                    balances->plural);
    g_autofree char *all = words_grouped(balances->groups->len, 0);
    if (shown->group_count < balances->groups->len)
        g_string_append_printf(line, "; the %zu of %s rows with the most to gain",
                               shown->group_count, all);
    return g_string_free(line, FALSE);
}
