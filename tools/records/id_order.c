#include "records/id_order.h"

#include "records/model.h"

#include <string.h>

/* Below this, everything fits the cache. */
enum { FEWEST_WORTH_IT = 1000 };

_Static_assert(offsetof(struct program, id) == 0 && offsetof(struct reading, id) == 0,
               "arrange() finds the id at an object's start");

struct place {
    uint64_t id;
    guint source; /* the slot that holds this object */
};

static int compare_places(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const struct place *)left)->id, ((const struct place *)right)->id);
}

/* Fills slot i with the object of place i, cycle by cycle and so with no second copy. */
static void permute(void *const *slots, struct place *places, guint count, size_t size)
{
    g_autofree void *displaced = g_malloc(size);
    for (guint first = 0; first < count; first++) {
        if (places[first].source == first)
            continue;
        memcpy(displaced, slots[first], size);
        guint slot = first;
        for (guint source; (source = places[slot].source) != first; slot = source) {
            memcpy(slots[slot], slots[source], size);
            places[slot].source = slot;
        }
        memcpy(slots[slot], displaced, size);
        places[slot].source = slot;
    }
}

static void arrange(GPtrArray *objects, size_t size)
{
    g_autoptr(GArray) places = g_array_sized_new(FALSE, FALSE, sizeof(struct place), objects->len);
    for (guint i = 0; i < objects->len; i++)
        g_array_append_vals(places, &(struct place){*(const uint64_t *)objects->pdata[i], i}, 1);
    g_array_sort(places, compare_places);
    permute(objects->pdata, (struct place *)places->data, objects->len, size);
}

static gpointer arrange_readings(gpointer readings)
{
    arrange(readings, sizeof(struct reading));
    return NULL;
}

void id_order_arrange(GPtrArray *programs, GPtrArray *readings)
{
    if (MIN(programs->len, readings->len) < FEWEST_WORTH_IT)
        return;
    GThread *helper = g_thread_try_new("arranger", arrange_readings, readings, NULL);
    arrange(programs, sizeof(struct program));
    g_clear_pointer(&helper, g_thread_join);
}
