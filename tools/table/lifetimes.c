#include "table/lifetimes.h"

/* There can be millions, of which most overlap. They are joined whenever they have grown so much.
 */
enum { FEWEST_TO_JOIN = 4096, GROWTH_BETWEEN_JOINS = 4 };

struct lifetime {
    uint64_t begin_us, end_us;
    struct sums *sums;
};

static int compare_lifetimes(gconstpointer a, gconstpointer b)
{
    const struct lifetime *left = a, *right = b;
    int order = COMPARE((uintptr_t)left->sums, (uintptr_t)right->sums);
    return order ? order : COMPARE(left->begin_us, right->begin_us);
}

/* False unless `next` begins within `last`. */
static bool extend(struct lifetime *last, const struct lifetime *next)
{
    if (last->sums != next->sums || next->begin_us < last->begin_us ||
        next->begin_us > last->end_us)
        return false;
    last->end_us = MAX(last->end_us, next->end_us);
    return true;
}

static void join(struct lifetimes *lifetimes)
{
    g_array_sort(lifetimes->list, compare_lifetimes);
    struct lifetime *all = (struct lifetime *)lifetimes->list->data;
    guint kept = 0;
    for (guint i = 0; i < lifetimes->list->len; i++)
        if (kept == 0 || !extend(&all[kept - 1], &all[i]))
            all[kept++] = all[i];
    lifetimes->joined = g_array_set_size(lifetimes->list, kept)->len;
}

void lifetimes_add(struct lifetimes *lifetimes, const struct slice *slice, struct sums *sums)
{
    struct lifetime lifetime = {program_date_us(slice->program, slice->begin_us),
                                program_date_us(slice->program, slice->end_us), sums};
    if (lifetime.end_us <= lifetime.begin_us)
        return;
    if (!lifetimes->list)
        lifetimes->list = g_array_new(FALSE, FALSE, sizeof lifetime);
    GArray *list = lifetimes->list;
    if (list->len > 0 && extend(&g_array_index(list, struct lifetime, list->len - 1), &lifetime))
        return;
    g_array_append_val(list, lifetime);
    if (list->len >= FEWEST_TO_JOIN && list->len / GROWTH_BETWEEN_JOINS >= lifetimes->joined)
        join(lifetimes);
}

void lifetimes_close(struct lifetimes *lifetimes)
{
    if (!lifetimes->list)
        return;
    join(lifetimes);
    for (guint i = 0; i < lifetimes->list->len; i++) {
        const struct lifetime *lifetime = &g_array_index(lifetimes->list, struct lifetime, i);
        lifetime->sums->wall_us += lifetime->end_us - lifetime->begin_us;
    }
    g_array_unref(lifetimes->list);
    *lifetimes = (struct lifetimes){0};
}
