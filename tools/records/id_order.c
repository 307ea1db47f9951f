#include "records/id_order.h"

#include "records/model.h"

#include <string.h>

/* Below this, everything fits the cache. */
enum { FEWEST_WORTH_IT = 1000 };

struct place {
    uint64_t id;
    uint32_t index; /* in the list as it was */
    uint32_t size;
};

static int compare_places(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const struct place *)left)->id, ((const struct place *)right)->id);
}

/* Fills slot i with what slot `sources[i]` holds, cycle by cycle and so with no second copy. */
static void permute(void *const *slots, uint32_t *sources, guint count, size_t size)
{
    g_autofree void *displaced = g_malloc(size);
    for (guint first = 0; first < count; first++) {
        if (sources[first] == first)
            continue;
        memcpy(displaced, slots[first], size);
        guint slot = first;
        for (guint source; (source = sources[slot]) != first; slot = source) {
            memcpy(slots[slot], slots[source], size);
            sources[slot] = slot;
        }
        memcpy(slots[slot], displaced, size);
        sources[slot] = slot;
    }
}

/* Only objects of one size can trade places: that of the one in the middle, as most have it. */
static void arrange(GPtrArray *objects, GArray *places)
{
    const struct place *place = (const struct place *)places->data;
    uint32_t size = place[places->len / 2].size;
    g_autofree void **before = g_memdup2(objects->pdata, objects->len * sizeof *before);
    g_autofree uint32_t *sources = g_new(uint32_t, objects->len);
    g_autofree bool *movable = g_new(bool, objects->len);
    for (guint i = 0; i < objects->len; i++) {
        sources[i] = i;
        movable[i] = place[i].size == size;
    }
    g_array_sort(places, compare_places);
    for (guint i = 0, slot = 0; i < objects->len; i++) {
        if (place[i].size != size) {
            objects->pdata[i] = before[place[i].index];
            continue;
        }
        while (!movable[slot])
            slot++;
        sources[slot] = place[i].index;
        objects->pdata[i] = before[slot++];
    }
    permute(before, sources, objects->len, size);
}

static gpointer arrange_readings(gpointer list)
{
    GPtrArray *readings = list;
    g_autoptr(GArray) places = g_array_sized_new(FALSE, FALSE, sizeof(struct place), readings->len);
    for (guint i = 0; i < readings->len; i++) {
        const struct reading *reading = readings->pdata[i];
        size_t size = sizeof *reading + reading->count_count * sizeof *reading->counts;
        g_array_append_vals(places, &(struct place){reading->id, i, (uint32_t)size}, 1);
    }
    arrange(readings, places);
    return NULL;
}

static void arrange_programs(GPtrArray *programs)
{
    g_autoptr(GArray) places = g_array_sized_new(FALSE, FALSE, sizeof(struct place), programs->len);
    for (guint i = 0; i < programs->len; i++) {
        const struct program *program = programs->pdata[i];
        g_array_append_vals(places, &(struct place){program->id, i, sizeof *program}, 1);
    }
    arrange(programs, places);
}

void id_order_arrange(GPtrArray *programs, GPtrArray *readings)
{
    if (MIN(programs->len, readings->len) < FEWEST_WORTH_IT)
        return;
    GThread *helper = g_thread_try_new("arranger", arrange_readings, readings, NULL);
    arrange_programs(programs);
    g_clear_pointer(&helper, g_thread_join);
}
