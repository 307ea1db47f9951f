#include "profile/stored_names.h"

#include "core/record/sample_record.h"
#include "records/place_json.h"
#include "support/sorted.h"

#include <inttypes.h>

/* With names at their longest, a line stays well below the readers' limit. */
enum { MOST_STAYS_IN_LINE = 256, MOST_STRING_BYTES_IN_LINE = 1024 * 1024 };

struct stored_names {
    GArray *stays[FULL_DETAIL + 1]; /* for each detail, by address and time */
};

struct name_store {
    GArray *stays;
    GHashTable *latest;       /* from an address to the index of its last stay, plus 1 */
    GHashTable *place_orders; /* which keep the output the same from run to run */
};

static int compare_addresses(gconstpointer a, gconstpointer b)
{
    const struct stay *left = a, *right = b;
    int order = COMPARE(left->address, right->address);
    return order ? order : COMPARE(left->first_us, right->first_us);
}

/* Records that were merged apart can each have a stay, one inside the other. */
static void sort_stays(GArray *stays)
{
    g_array_sort(stays, compare_addresses);
    struct stay *all = (struct stay *)stays->data;
    for (guint i = 1; i < stays->len; i++)
        if (all[i].address == all[i - 1].address && all[i].last_us < all[i - 1].last_us)
            all[i] = all[i - 1];
}

static const struct stay *find_stay(const GArray *stays, const struct sample *sample)
{
    const struct stay *all = (const struct stay *)stays->data;
    size_t after = count_up_to(&(struct stay){sample->address, .first_us = sample->time_us}, all,
                               stays->len, sizeof *all, compare_addresses);
    const struct stay *stay = after > 0 ? &all[after - 1] : NULL;
    return stay && stay->address == sample->address && stay->last_us >= sample->time_us ? stay
                                                                                        : NULL;
}

struct stored_names *stored_names_of(const struct dataset *dataset, const struct program *program,
                                     GHashTable *notes)
{
    struct stored_names *names = g_new(struct stored_names, 1);
    for (int detail = 0; detail <= FULL_DETAIL; detail++)
        names->stays[detail] = g_array_new(FALSE, FALSE, sizeof(struct stay));
    struct index_range range = dataset_batches_of(dataset->name_batches, program);
    for (guint i = range.first; i < range.end; i++) {
        const struct packed_names *batch = dataset->name_batches->pdata[i];
        for (uint32_t j = 0; j < batch->batch.count; j++) {
            struct stay stay = packed_names_read(batch, j);
            g_array_append_val(names->stays[place_detail(stay.place)], stay);
        }
        for (const char *const *text = batch->notes; *text; text++)
            g_hash_table_add(notes, g_strdup(*text));
    }
    for (int detail = 0; detail <= FULL_DETAIL; detail++)
        sort_stays(names->stays[detail]);
    return names;
}

void stored_names_free(struct stored_names *names)
{
    for (int detail = 0; detail <= FULL_DETAIL; detail++)
        g_array_unref(names->stays[detail]);
    g_free(names);
}

const struct stay *stored_names_find(const struct stored_names *names, const struct sample *sample)
{
    const struct stay *stay = NULL;
    for (int detail = FULL_DETAIL; detail >= 0 && !stay; detail--)
        stay = find_stay(names->stays[detail], sample);
    return stay;
}

struct name_store *name_store_new(void)
{
    struct name_store *store = g_new(struct name_store, 1);
    *store = (struct name_store){g_array_new(FALSE, FALSE, sizeof(struct stay)),
                                 g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    return store;
}

void name_store_add(struct name_store *store, const struct sample *sample,
                    const struct code_place *place, uint64_t until_us)
{
    gpointer address = GSIZE_TO_POINTER(sample->address);
    guint index = GPOINTER_TO_UINT(g_hash_table_lookup(store->latest, address));
    struct stay *latest = index ? &g_array_index(store->stays, struct stay, index - 1) : NULL;
    if (!place) {
        g_hash_table_remove(store->latest, address);
    } else if (latest && latest->place == place) {
        latest->last_us = MAX(latest->last_us, until_us);
    } else {
        if (!g_hash_table_contains(store->place_orders, place))
            g_hash_table_insert(store->place_orders, (gpointer)place,
                                GUINT_TO_POINTER(store->stays->len));
        struct stay stay = {sample->address, sample->time_us, until_us, place};
        g_array_append_val(store->stays, stay);
        g_hash_table_insert(store->latest, address, GUINT_TO_POINTER(store->stays->len));
    }
}

/* The places of one function come together, and so share a line's strings. */
static int compare_places(gconstpointer a, gconstpointer b, gpointer orders)
{
    const struct stay *left = a, *right = b;
    const char *symbol = left->place->symbol, *other = right->place->symbol;
    return symbol != other ? g_strcmp0(symbol, other)
                           : COMPARE(GPOINTER_TO_UINT(g_hash_table_lookup(orders, left->place)),
                                     GPOINTER_TO_UINT(g_hash_table_lookup(orders, right->place)));
}

/* Takes the object, and leaves it open for one more member. */
static void add_open_object(GString *line, json_t *object)
{
    g_autofree char *text = json_dumps(object, JSON_COMPACT);
    g_string_append_len(line, text, (gssize)strlen(text) - 1);
    g_string_append(line, json_object_size(object) > 0 ? "," : "");
    json_decref(object);
}

/* Stays that last for the whole program are listed by their lines, under one place without. */
static struct code_place head_of(const struct stay *stay)
{
    struct code_place place = *stay->place;
    place.line = stay_is_lasting(stay) ? 0 : place.line;
    return place;
}

static bool share_head(const struct stay *one, const struct stay *other)
{
    struct code_place heads[] = {head_of(one), head_of(other)};
    return stay_is_lasting(one) == stay_is_lasting(other) &&
           memcmp(heads, heads + 1, sizeof *heads) == 0;
}

/* Returns how many it took. As text: a tree for each stay would take most of a merge's time. */
static guint add_stays(GString *line, const struct stay *stays, size_t count)
{
    struct place_strings strings = {json_array(), g_hash_table_new(NULL, NULL), 0};
    const struct stay *stay = stays;
    g_string_append(line, "\"places\":[");
    for (; stay < stays + count && strings.bytes < MOST_STRING_BYTES_IN_LINE; stay++) {
        bool is_first = stay == stays || !share_head(stay - 1, stay);
        g_string_append(line, stay == stays ? "" : is_first ? "]}," : ",");
        if (is_first) {
            struct code_place head = head_of(stay);
            add_open_object(line, place_to_json(&head, &strings));
            g_string_append(line, stay_is_lasting(stay) ? "\"lines\":[" : "\"at\":[");
        }
        char at[64];
        if (stay_is_lasting(stay))
            snprintf(at, sizeof at, "[\"%" PRIx64 "\",%" PRIu64 "]", stay->address,
                     stay->place->line);
        else
            snprintf(at, sizeof at, "[\"%" PRIx64 "\",%" PRIu64 ",%" PRIu64 "]", stay->address,
                     stay->first_us & INT64_MAX, (stay->last_us - stay->first_us) & INT64_MAX);
        g_string_append(line, at);
    }
    g_autofree char *list = json_dumps(strings.list, JSON_COMPACT);
    g_string_append(g_string_append(line, "]}],\"strings\":"), list);
    json_decref(strings.list);
    g_hash_table_unref(strings.indexes);
    return (guint)(stay - stays);
}

void name_store_finish(struct name_store *store, const struct program *program,
                       const GPtrArray *notes, FILE *output)
{
    GArray *stays = store->stays;
    g_array_sort_with_data(stays, compare_places, store->place_orders);
    for (guint first = 0; first < stays->len;) {
        json_t *texts = first == 0 && notes->len > 0 ? json_array() : NULL;
        for (guint i = 0; texts && i < notes->len; i++)
            json_array_append_new(texts, json_string(notes->pdata[i]));
        g_autoptr(GString) line = g_string_new(NULL);
        add_open_object(line, json_pack("{s:s, s:o, s:I, s:o*}", "type", LINE_NAMES, "id",
                                        json_sprintf("%016" PRIx64, program->id), "program",
                                        (json_int_t)program->number, "notes", texts));
        first += add_stays(line, &g_array_index(stays, struct stay, first),
                           MIN(stays->len - first, MOST_STAYS_IN_LINE));
        fprintf(output, "%s}\n", line->str);
    }
    g_array_unref(stays);
    g_hash_table_unref(store->latest);
    g_hash_table_unref(store->place_orders);
    g_free(store);
}
