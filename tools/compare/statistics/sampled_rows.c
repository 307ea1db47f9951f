#include "compare/statistics/sampled_rows.h"

#include "compare/causes/evidence.h"
#include "compare/statistics/significance.h"

#include <math.h>

/* Of the whole, from one run a side: a machine can be half as fast in one of them. */
static const double UNKNOWN_MARGIN = 1;
/* Of a side's samples. A smaller change is not even uncertain, and a smaller module may be absent
 * by chance. */
static const double LEAST_SHARE = 0.005;
/* Of a simulated side. Less comes from as little as a longer path. */
static const double LEAST_EXACT_SHARE = 0.0001;
/* Of one row alone: a rise within this interval is plain noise. */
static const double NOISE_RATE = 0.01;

struct sampled_rows {
    const struct side *sides[SIDE_COUNT];
    bool are_exact; /* both sides were simulated */
    double margin;  /* of the whole's change, as a fraction */
    GHashTable *contexts[SIDE_COUNT];
    GHashTable *modules[SIDE_COUNT]; /* from each to its samples */
    bool has_own_module[SIDE_COUNT];
};

static const char *text_in_key(const struct table *table, const struct key_value *key,
                               const char *field)
{
    const struct key_value *value = &key[table_find_field(table, field)];
    return value->kind == VALUE_TEXT ? value->text : "";
}

/* A new string for all of the key but the code: the event, and the test or the like. */
static char *context_of(const struct table *table, const struct key_value *key)
{
    GString *context = g_string_new(NULL);
    for (size_t i = 0; i < table->field_count; i++) {
        if (g_strv_contains((const char *const[]){"symbol", "line", "module", NULL},
                            table->fields[i].name))
            continue;
        if (key[i].kind == VALUE_TEXT)
            g_string_append_printf(context, "%zu:%s", strlen(key[i].text), key[i].text);
        else
            g_string_append_printf(context, "%d=%" G_GINT64_FORMAT ";", key[i].kind, key[i].number);
    }
    return g_string_free(context, FALSE);
}

static void list_keys(struct sampled_rows *rows, int side)
{
    const struct table *table = rows->sides[side]->table;
    rows->contexts[side] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    rows->modules[side] = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < table->rows->len; i++) {
        const struct row *row = table->rows->pdata[i];
        const char *module = text_in_key(table, row->key, "module");
        gsize samples = GPOINTER_TO_SIZE(g_hash_table_lookup(rows->modules[side], module));
        g_hash_table_insert(rows->modules[side], (gpointer)module,
                            GSIZE_TO_POINTER(samples + row->sums.samples));
        g_hash_table_add(rows->contexts[side], context_of(table, row->key));
    }
}

static bool has_own_module(const struct sampled_rows *rows, int side)
{
    double least = LEAST_SHARE * (double)rows->sides[side]->table->total.sums.samples;
    GHashTableIter each;
    g_hash_table_iter_init(&each, rows->modules[side]);
    for (gpointer module, samples; g_hash_table_iter_next(&each, &module, &samples);)
        if ((double)GPOINTER_TO_SIZE(samples) > fmax(least, LEAST_TELLING_SAMPLES) &&
            !g_hash_table_contains(rows->modules[!side], module))
            return true;
    return false;
}

static double margin_of_whole(const struct side *base, const struct side *new, enum method method)
{
    g_autofree double *base_values = g_new(double, base->table->repeat_count);
    g_autofree double *new_values = g_new(double, new->table->repeat_count);
    struct readings before = side_readings(base, &base->table->total, base_values);
    struct readings after = side_readings(new, &new->table->total, new_values);
    struct estimate whole = method_estimator(method)(&before, &after, NOISE_RATE);
    double margin = (whole.new - whole.base - whole.low) / whole.base;
    return isfinite(margin) ? margin : UNKNOWN_MARGIN;
}

struct sampled_rows *sampled_rows_new(const struct side *base, const struct side *new,
                                      enum method method)
{
    struct sampled_rows *rows = g_new(struct sampled_rows, 1);
    bool are_exact = base->table->is_simulated && new->table->is_simulated;
    *rows = (struct sampled_rows){
        {base, new}, are_exact, .margin = are_exact ? 0 : margin_of_whole(base, new, method)};
    for (int side = 0; side < SIDE_COUNT; side++)
        list_keys(rows, side);
    for (int side = 0; side < SIDE_COUNT; side++)
        rows->has_own_module[side] = has_own_module(rows, side);
    return rows;
}

void sampled_rows_free(struct sampled_rows *rows)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        g_hash_table_unref(rows->contexts[side]);
        g_hash_table_unref(rows->modules[side]);
    }
    g_free(rows);
}

static double sum_of(const struct side *side, const struct row *row)
{
    return row ? measure_value(side->measure, &row->sums) : 0;
}

/* Its variance is that of the row's share, which the machine's speed does not move. */
static struct series series_in(const struct side *side, const struct row *row)
{
    size_t count = side->table->repeat_count;
    double level = sum_of(side, &side->table->total) / (double)count;
    g_autofree double *values = g_new0(double, count);
    for (size_t i = 0; row && i < count; i++) {
        double value = measure_in_repeat(side->measure, row, i);
        if (value > 0)
            values[i] = value * level / measure_in_repeat(side->measure, &side->table->total, i);
    }
    struct series series = series_of(values, count);
    series.mean = sum_of(side, row) / (double)count;
    return series;
}

struct estimate sampled_rows_estimate(const struct sampled_rows *rows, const struct row *base,
                                      const struct row *new, double error_rate)
{
    const struct side *const *sides = rows->sides;
    const struct table *before = sides[IN_BASE]->table, *after = sides[IN_NEW]->table;
    double samples = (double)((base ? base->sums.samples : 0) + (new ? new->sums.samples : 0));
    double share = samples / (double)(before->total.sums.samples + after->total.sums.samples);
    struct series series[] = {series_in(sides[IN_BASE], base), series_in(sides[IN_NEW], new)};
    series_add_sampling_noise(
        series,
        rows->are_exact ? 0 : (sum_of(sides[IN_BASE], base) + sum_of(sides[IN_NEW], new)) / samples,
        share);
    double with_whole = series[IN_BASE].mean * rows->margin;
    double margin = hypot(
        difference_margin(&series[IN_BASE], &series[IN_NEW], 2 * error_rate * share), with_whole);
    double noise =
        hypot(difference_margin(&series[IN_BASE], &series[IN_NEW], NOISE_RATE), with_whole);
    double least = (rows->are_exact ? LEAST_EXACT_SHARE : LEAST_SHARE) *
                   sum_of(sides[IN_BASE], &before->total) / (double)before->repeat_count;
    double rise = series[IN_NEW].mean - series[IN_BASE].mean;
    return (struct estimate){series[IN_BASE].mean, series[IN_NEW].mean, rise - margin,
                             rise + margin,        .least_rise = least, .noise = noise};
}

bool sampled_rows_absence_tells(const struct sampled_rows *rows, const struct key_value *key,
                                bool is_in_new)
{
    int other = is_in_new ? IN_BASE : IN_NEW;
    const struct table *table = rows->sides[other]->table;
    g_autofree char *context = context_of(table, key);
    return table_find_field(table, "line") < 0 &&
           g_hash_table_contains(rows->contexts[other], context) &&
           (g_hash_table_contains(rows->modules[other], text_in_key(table, key, "module")) ||
            !rows->has_own_module[other]);
}

bool sampled_rows_are_of_time(const struct sampled_rows *rows, const struct key_value *key)
{
    const struct side *side = rows->sides[IN_BASE];
    return strcmp(side->measure->name, "weight") == 0 &&
           event_is_clock(text_in_key(side->table, key, "event"));
}
