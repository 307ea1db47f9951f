#include "records/batch.h"

#include "records/json_values.h"
#include "records/place_json.h"

enum sample_column {
    SAMPLE_AFTER_US,
    SAMPLE_ADDRESS,
    SAMPLE_TID_AND_KERNEL,
    SAMPLE_WEIGHT,
    SAMPLE_STACK
};
enum frame_column { FRAME_ADDRESS, FRAME_NUMBER, FRAME_DISTANCE };
enum stay_column { STAY_ADDRESS, STAY_FIRST_US, STAY_DURATION_US, STAY_PLACE };

/* A binary's code lies in few regions of this many bits, and binaries lie far apart. */
enum { REGION_BITS = 21 };
#define IN_REGION ((UINT64_C(1) << REGION_BITS) - 1)

typedef uint64_t batch_row[BATCH_COLUMNS];

/* The column's least, rounded down by about as much as it varies, so that batches can share it. */
static uint64_t floor_of(batch_row *rows, uint32_t count, size_t column)
{
    uint64_t least = UINT64_MAX, most = 0;
    for (uint32_t i = 0; i < count; i++) {
        least = MIN(least, rows[i][column]);
        most = MAX(most, rows[i][column]);
    }
    guint bits = g_bit_storage(most - least) - 1;
    return least >> bits << bits;
}

/* Changes `rows`. The floor becomes UINT64_MAX, which is packed into no bytes. */
static void pack(struct batch *batch, batch_row *rows, uint32_t count, struct pool *pool)
{
    if (count == 0)
        return;
    batch_row floors;
    for (size_t column = 0; column < BATCH_COLUMNS; column++) {
        floors[column] = floor_of(rows, count, column);
        for (uint32_t i = 0; i < count; i++)
            rows[i][column] -= floors[column] + 1;
    }
    batch->floors = pool_intern(pool, floors, sizeof floors);
    batch->count = count;
    batch->rows = packed_new(pool, (const uint64_t *)rows, count, BATCH_COLUMNS);
}

static void unpack(const struct batch *batch, uint32_t index, batch_row row)
{
    packed_read_row(batch->rows, index, BATCH_COLUMNS, row);
    for (size_t column = 0; column < BATCH_COLUMNS; column++)
        row[column] += batch->floors[column] + 1;
}

static uint64_t element(const GArray *array, guint index)
{
    return g_array_index(array, uint64_t, index);
}

/* Replaces each address's region by its index in the list that it returns. */
static const uint64_t *pack_regions(batch_row *rows, guint count, struct pool *pool)
{
    enum { MOST_SEARCHED = 16 };
    g_autofree uint64_t *regions = g_new(uint64_t, count);
    size_t known = 0;
    for (guint i = 0; i < count; i++) {
        uint64_t address = rows[i][SAMPLE_ADDRESS], region = address >> REGION_BITS;
        size_t index = known - MIN(known, MOST_SEARCHED);
        while (index < known && regions[index] != region)
            index++;
        if (index == known)
            regions[known++] = region;
        rows[i][SAMPLE_ADDRESS] = index << REGION_BITS | (address & IN_REGION);
    }
    return known > 0 ? pool_intern(pool, regions, known * sizeof *regions) : NULL;
}

bool packed_samples_fill(struct packed_samples *batch, GArray *const arrays[SAMPLE_ARRAY_COUNT],
                         struct pool *pool)
{
    guint count = arrays[ARRAY_ADDRESSES]->len;
    for (enum sample_array array = ARRAY_AFTER_US; array <= ARRAY_PERIODS; array++)
        if (arrays[array]->len != count)
            return false;
    const GArray *stacks = arrays[ARRAY_STACKS];
    if (stacks->len > 0 && stacks->len != count)
        return false;
    g_autofree batch_row *rows = g_new(batch_row, count);
    for (guint i = 0; i < count; i++) {
        rows[i][SAMPLE_AFTER_US] = element(arrays[ARRAY_AFTER_US], i);
        rows[i][SAMPLE_ADDRESS] = element(arrays[ARRAY_ADDRESSES], i);
        rows[i][SAMPLE_TID_AND_KERNEL] = MIN(element(arrays[ARRAY_TIDS], i), INT32_MAX) << 1;
        rows[i][SAMPLE_WEIGHT] = element(arrays[ARRAY_PERIODS], i);
        rows[i][SAMPLE_STACK] = stacks->len > 0 ? MIN(element(stacks, i), UINT32_MAX) : 0;
    }
    for (guint i = 0; i < arrays[ARRAY_IN_KERNEL]->len; i++)
        if (element(arrays[ARRAY_IN_KERNEL], i) < count)
            rows[element(arrays[ARRAY_IN_KERNEL], i)][SAMPLE_TID_AND_KERNEL] |= 1;
    batch->regions = pack_regions(rows, count, pool);
    pack(&batch->batch, rows, count, pool);
    return true;
}

struct sample packed_samples_read(const struct packed_samples *batch, uint32_t index,
                                  uint64_t previous_us)
{
    batch_row row;
    unpack(&batch->batch, index, row);
    uint64_t region = batch->regions[row[SAMPLE_ADDRESS] >> REGION_BITS];
    return (struct sample){.time_us = previous_us + row[SAMPLE_AFTER_US],
                           .weight = row[SAMPLE_WEIGHT],
                           .address = region << REGION_BITS | (row[SAMPLE_ADDRESS] & IN_REGION),
                           .tid = (int)(row[SAMPLE_TID_AND_KERNEL] >> 1),
                           .cpu = batch->cpu,
                           .stack = (uint32_t)row[SAMPLE_STACK],
                           .in_kernel = row[SAMPLE_TID_AND_KERNEL] & 1};
}

void packed_frames_fill(struct batch *batch, uint64_t first,
                        GArray *const arrays[SAMPLE_ARRAY_COUNT], struct pool *pool)
{
    guint count = arrays[ARRAY_ADDRESSES]->len;
    if (arrays[ARRAY_CALLERS]->len != count || first == 0 || first > UINT32_MAX - count)
        return;
    g_autofree batch_row *rows = g_new0(batch_row, count);
    for (guint i = 0; i < count; i++) {
        rows[i][FRAME_ADDRESS] = element(arrays[ARRAY_ADDRESSES], i);
        rows[i][FRAME_NUMBER] = first + i;
        rows[i][FRAME_DISTANCE] = MIN(element(arrays[ARRAY_CALLERS], i), first + i);
    }
    pack(batch, rows, count, pool);
}

struct taken_frame packed_frames_read(const struct batch *batch, uint32_t index)
{
    batch_row row;
    unpack(batch, index, row);
    uint64_t caller = row[FRAME_DISTANCE] ? row[FRAME_NUMBER] - row[FRAME_DISTANCE] : 0;
    return (struct taken_frame){row[FRAME_ADDRESS], (uint32_t)caller, (uint32_t)row[FRAME_NUMBER]};
}

static void add_stays(GArray *rows, const json_t *stored, const GPtrArray *strings,
                      struct pool *pool)
{
    const struct code_place *interned = place_from_json(stored, strings, pool);
    const json_t *list = json_object_get(stored, "at");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *at = json_array_get(list, i);
        batch_row row = {[STAY_ADDRESS] = hex_in(json_array_get(at, 0)),
                         [STAY_FIRST_US] = number_in(json_array_get(at, 1)),
                         [STAY_DURATION_US] = number_in(json_array_get(at, 2)),
                         [STAY_PLACE] = GPOINTER_TO_SIZE(interned)};
        g_array_append_vals(rows, row, 1);
    }
    list = json_object_get(stored, "lines");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *at = json_array_get(list, i);
        struct code_place place = *interned;
        place.line = number_in(json_array_get(at, 1));
        batch_row row = {[STAY_ADDRESS] = hex_in(json_array_get(at, 0)),
                         [STAY_DURATION_US] = LASTING_US,
                         [STAY_PLACE] = GPOINTER_TO_SIZE(pool_intern(pool, &place, sizeof place))};
        g_array_append_vals(rows, row, 1);
    }
}

void packed_names_fill(struct packed_names *batch, struct span line, struct pool *pool)
{
    g_autoptr(json_t) tree = json_loadb(line.start, line.length, JSON_ALLOW_NUL, NULL);
    const json_t *places = json_object_get(tree, "places"), *texts = json_object_get(tree, "notes");
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(batch_row));
    g_autoptr(GPtrArray) strings = place_strings_read(json_object_get(tree, "strings"), pool);
    for (size_t i = 0; i < json_array_size(places); i++)
        add_stays(rows, json_array_get(places, i), strings, pool);
    pack(&batch->batch, (batch_row *)rows->data, rows->len, pool);
    const char **notes = pool_take(pool, (json_array_size(texts) + 1) * sizeof *notes);
    batch->notes = notes;
    for (size_t i = 0; i < json_array_size(texts); i++)
        if (json_is_string(json_array_get(texts, i)))
            *notes++ = text_in(json_array_get(texts, i), pool);
}

struct stay packed_names_read(const struct packed_names *batch, uint32_t index)
{
    batch_row row;
    unpack(&batch->batch, index, row);
    return (struct stay){row[STAY_ADDRESS], row[STAY_FIRST_US],
                         row[STAY_FIRST_US] + row[STAY_DURATION_US],
                         GSIZE_TO_POINTER(row[STAY_PLACE])};
}
