#include "compare/causes/renames.h"

#include "compare/causes/evidence.h"

#include <math.h>

static const double MOST_SIZE_RATIO = 2;
/* Of a module's samples, those without a name: on a side that lacks names, and on one that has. */
static const double NAMELESS_SHARE = 0.5, NAMED_SHARE = 0.1;

static void merge(const struct breakdown *row, struct function_work *from,
                  struct function_work *into)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sampled *part = &from->sides[side], *sum = &into->sides[side];
        for (size_t i = 0; i < row->repeats[side]; i++) {
            sum->weights[i] += part->weights[i];
            part->weights[i] = 0;
        }
        sum->weight += part->weight;
        sum->samples += part->samples;
        sum->squares += part->squares;
        *part = (struct sampled){.weights = part->weights};
    }
    from->merged_into = into;
}

static bool share_module(const struct function_work *one, const struct function_work *other)
{
    return g_strcmp0(one->module, other->module) == 0;
}

static double share_of_module(const struct breakdown *row, const struct function_work *function,
                              int side)
{
    double weight = 0;
    for (guint i = 0; i < row->functions->len; i++) {
        const struct function_work *other = row->functions->pdata[i];
        weight += share_module(function, other) ? other->sides[side].weight : 0;
    }
    return function->sides[side].weight / weight;
}

static void merge_if_named_on_one_side(const struct breakdown *row, struct function_work *nameless)
{
    double base = share_of_module(row, nameless, IN_BASE);
    double new = share_of_module(row, nameless, IN_NEW);
    if (!(fmax(base, new) > NAMELESS_SHARE && fmin(base, new) < NAMED_SHARE))
        return;
    for (guint i = 0; i < row->functions->len; i++) {
        struct function_work *function = row->functions->pdata[i];
        if (function != nameless && share_module(function, nameless))
            merge(row, function, nameless);
    }
}

static double size_of(const struct breakdown *row, const struct function_work *function)
{
    return function->sides[IN_BASE].weight / (double)row->repeats[IN_BASE] +
           function->sides[IN_NEW].weight / (double)row->repeats[IN_NEW];
}

static int compare_sizes(gconstpointer a, gconstpointer b, gpointer row)
{
    return COMPARE(size_of(row, *(struct function_work *const *)b),
                   size_of(row, *(struct function_work *const *)a));
}

/* A new array, the largest first. */
static GPtrArray *functions_only_in(struct breakdown *row, int side)
{
    GPtrArray *functions = g_ptr_array_new();
    for (guint i = 0; i < row->functions->len; i++) {
        struct function_work *function = row->functions->pdata[i];
        if (function->sides[side].samples >= LEAST_TELLING_SAMPLES &&
            function->sides[!side].samples == 0)
            g_ptr_array_add(functions, function);
    }
    g_ptr_array_sort_with_data(functions, compare_sizes, row);
    return functions;
}

void renames_merge(struct breakdown *row)
{
    for (guint i = 0; i < row->functions->len; i++)
        if (!((const struct function_work *)row->functions->pdata[i])->name)
            merge_if_named_on_one_side(row, row->functions->pdata[i]);
    g_autoptr(GPtrArray) gone = functions_only_in(row, IN_BASE);
    g_autoptr(GPtrArray) added = functions_only_in(row, IN_NEW);
    for (guint i = 0, j = 0; i < gone->len && j < added->len;) {
        struct function_work *before = gone->pdata[i], *after = added->pdata[j];
        double ratio = size_of(row, after) / size_of(row, before);
        bool is_too_large = ratio > MOST_SIZE_RATIO, is_too_small = ratio < 1 / MOST_SIZE_RATIO;
        if (!is_too_large && !is_too_small) {
            merge(row, before, after);
            after->former_name = before->name;
        }
        i += !is_too_large;
        j += !is_too_small;
    }
}
