#include "table/wall_shares.h"

#include "table/workload.h"

#include <math.h>

/* All the CPUs' or threads' slices that end with one reading. */
struct parts {
    uint64_t begin_us, end_us;
    double running_ns;
    size_t count;
};

struct wall_shares {
    struct workload *workload;
    GHashTable *parts; /* of the current program, by reading */
    double owed_ns;
};

struct wall_shares *wall_shares_new(const struct dataset *dataset, bool by_repeat)
{
    struct wall_shares *shares = g_new0(struct wall_shares, 1);
    shares->workload = workload_new(dataset, by_repeat);
    shares->parts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return shares;
}

void wall_shares_free(struct wall_shares *shares)
{
    workload_free(shares->workload);
    g_hash_table_unref(shares->parts);
    g_free(shares);
}

static double running_ns_of(const struct slice *slice)
{
    uint64_t running_ns = 0;
    for (size_t i = 0; slice->program->events[i].name; i++)
        running_ns = MAX(running_ns, slice->amounts[i].running_ns);
    return (double)running_ns;
}

static void count_part(const struct slice *slice, void *context)
{
    struct parts *parts = g_hash_table_lookup(context, slice->reading);
    if (!parts) {
        parts = g_memdup2(&(struct parts){.begin_us = slice->begin_us}, sizeof *parts);
        g_hash_table_insert(context, (gpointer)slice->reading, parts);
    }
    parts->begin_us = MIN(parts->begin_us, slice->begin_us);
    parts->end_us = MAX(parts->end_us, slice->end_us);
    parts->running_ns += running_ns_of(slice);
    parts->count++;
}

void wall_shares_enter(struct wall_shares *shares, const struct program *program, enum split split)
{
    if (split == SPLIT_NONE)
        return;
    g_hash_table_remove_all(shares->parts);
    slices_each(program, split, count_part, shares->parts);
}

/* CPUs and threads divide their program's share by the time for which they ran. */
static double share_ns_of(const struct wall_shares *shares, const struct slice *whole,
                          const struct slice *piece)
{
    const struct parts *parts = g_hash_table_lookup(shares->parts, whole->reading);
    bool spans_parts =
        parts && piece->begin_us == whole->begin_us && piece->end_us == whole->end_us;
    double share_ns = workload_share_ns(shares->workload, whole->program,
                                        spans_parts ? parts->begin_us : piece->begin_us,
                                        spans_parts ? parts->end_us : piece->end_us);
    if (!parts)
        return share_ns;
    return share_ns * (parts->running_ns > 0 ? running_ns_of(whole) / parts->running_ns
                                             : 1 / (double)parts->count);
}

uint64_t wall_shares_take_ns(struct wall_shares *shares, const struct slice *whole,
                             const struct slice *piece)
{
    if (piece->has_pieces)
        return 0;
    shares->owed_ns += share_ns_of(shares, whole, piece);
    double given_ns = fmin(fmax(round(shares->owed_ns), 0), 0x1p62);
    shares->owed_ns -= given_ns;
    return (uint64_t)given_ns;
}
