#include "profile/sample_walk.h"

struct cursor {
    struct sample sample;
    const struct packed_samples *batch;
    uint32_t index;
};

/* False at the end of the batch. */
static bool step(struct cursor *cursor)
{
    if (++cursor->index == cursor->batch->batch.count)
        return false;
    cursor->sample = packed_samples_read(cursor->batch, cursor->index, cursor->sample.time_us);
    return true;
}

static int compare_cursors(gconstpointer a, gconstpointer b)
{
    const struct cursor *left = a, *right = b;
    int order = COMPARE(left->sample.time_us, right->sample.time_us);
    return order ? order : COMPARE(left->batch->batch.hash, right->batch->batch.hash);
}

static struct cursor cursor_at_start(const struct packed_samples *batch)
{
    return (struct cursor){packed_samples_read(batch, 0, batch->time_us), batch, 0};
}

static int compare_latest_first(gconstpointer a, gconstpointer b)
{
    return COMPARE((*(struct packed_samples *const *)b)->time_us,
                   (*(struct packed_samples *const *)a)->time_us);
}

/* Begins every batch that could hold the next sample. */
static void admit(struct sample_walk *walk)
{
    while (walk->waiting->len > 0) {
        const struct packed_samples *batch = walk->waiting->pdata[walk->waiting->len - 1];
        if (walk->cursors->len > 0 && batch->time_us > sample_walk_peek(walk)->time_us)
            return;
        g_ptr_array_remove_index(walk->waiting, walk->waiting->len - 1);
        struct cursor cursor = cursor_at_start(batch);
        size_t hole = walk->cursors->len;
        g_array_append_val(walk->cursors, cursor);
        struct cursor *heap = (struct cursor *)walk->cursors->data;
        for (; hole > 0 && compare_cursors(&cursor, &heap[(hole - 1) / 2]) < 0;
             hole = (hole - 1) / 2)
            heap[hole] = heap[(hole - 1) / 2];
        heap[hole] = cursor;
    }
}

struct sample_walk sample_walk_begin(const struct dataset *dataset, const struct program *program,
                                     struct sample_losses *losses)
{
    struct sample_walk walk = {g_array_new(FALSE, FALSE, sizeof(struct cursor)), g_ptr_array_new()};
    struct index_range range = dataset_batches_of(dataset->sample_batches, program);
    for (guint i = range.first; i < range.end; i++) {
        const struct packed_samples *batch = dataset->sample_batches->pdata[i];
        losses->lost += batch->losses->lost;
        losses->throttled += batch->losses->throttled;
        losses->unreadable += batch->losses->unreadable;
        if (batch->batch.count > 0)
            g_ptr_array_add(walk.waiting, (gpointer)batch);
    }
    g_ptr_array_sort(walk.waiting, compare_latest_first);
    admit(&walk);
    return walk;
}

void sample_walk_end(struct sample_walk *walk)
{
    g_array_unref(walk->cursors);
    g_ptr_array_unref(walk->waiting);
}

const struct sample *sample_walk_peek(const struct sample_walk *walk)
{
    return walk->cursors->len ? &g_array_index(walk->cursors, struct cursor, 0).sample : NULL;
}

void sample_walk_advance(struct sample_walk *walk)
{
    struct cursor *heap = (struct cursor *)walk->cursors->data, moved = heap[0];
    if (!step(&moved))
        moved = heap[--walk->cursors->len];
    size_t count = walk->cursors->len, hole = 0;
    for (size_t child; (child = 2 * hole + 1) < count; hole = child) {
        child += child + 1 < count && compare_cursors(&heap[child + 1], &heap[child]) < 0;
        if (compare_cursors(&moved, &heap[child]) <= 0)
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = moved;
    admit(walk);
}

uint64_t sample_walk_last_us(const struct sample_walk *walk)
{
    uint64_t last_us = 0;
    for (guint i = 0; i < walk->cursors->len + walk->waiting->len; i++) {
        struct cursor cursor = i < walk->cursors->len
                                   ? g_array_index(walk->cursors, struct cursor, i)
                                   : cursor_at_start(walk->waiting->pdata[i - walk->cursors->len]);
        do
            last_us = MAX(last_us, cursor.sample.time_us);
        while (step(&cursor));
    }
    return last_us;
}
