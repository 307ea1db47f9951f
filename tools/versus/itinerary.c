#include "versus/itinerary.h"

#include "suites/test_names.h"

/* As times the longest stretch that the warm-up had without a new test, and beyond that. */
enum { PATIENCE_FACTOR = 3, LEAST_PATIENCE_US = G_USEC_PER_SEC };
/* In the tables, a test's number is one more than in the plan. */
#define NO_SHARED_TEST GUINT_TO_POINTER(UINT_MAX)

/* One side's warm-up. */
struct journey {
    const struct dataset *dataset;
    const GArray *arrivals;
    GPtrArray *names;   /* for each arrival; NULL outside the tests */
    GHashTable *places; /* by name: one more than the index of the test's first arrival */
};

static const struct arrival *arrival_at(const struct journey *journey, guint index)
{
    return &g_array_index(journey->arrivals, struct arrival, index);
}

static const struct program *program_of(const struct dataset *dataset,
                                        const struct arrival *arrival)
{
    const struct process *process = dataset_find_process(dataset, arrival->id);
    for (uint32_t i = 0; process && i < process->program_count; i++)
        if (process->programs[i]->number == arrival->program)
            return process->programs[i];
    return NULL;
}

static void name_arrivals(struct journey *journey, struct test_names *tests)
{
    journey->names = g_ptr_array_new();
    journey->places = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < journey->arrivals->len; i++) {
        const struct arrival *arrival = arrival_at(journey, i);
        const struct program *program = program_of(journey->dataset, arrival);
        gpointer name = program ? (gpointer)test_names_at(tests, program, arrival->time_us) : NULL;
        g_ptr_array_add(journey->names, name);
        if (name && !g_hash_table_contains(journey->places, name))
            g_hash_table_insert(journey->places, name, GUINT_TO_POINTER(i + 1));
    }
}

/* Returns a new table of the shared tests' numbers, by name. */
static GHashTable *number_shared_tests(const struct journey *journeys, struct meeting_plan *plan)
{
    GHashTable *numbers = g_hash_table_new(g_str_hash, g_str_equal);
    unsigned *places = g_new(unsigned, g_hash_table_size(journeys[BASE].places));
    for (guint i = 0; i < journeys[BASE].names->len; i++) {
        gpointer name = journeys[BASE].names->pdata[i];
        gpointer place = name ? g_hash_table_lookup(journeys[NEW].places, name) : NULL;
        if (place && !g_hash_table_contains(numbers, name)) {
            places[plan->test_count++] = GPOINTER_TO_UINT(place);
            g_hash_table_insert(numbers, name, GUINT_TO_POINTER(plan->test_count));
        }
    }
    plan->places_in_new = places;
    return numbers;
}

static gpointer exact_key(const struct arrival *arrival)
{
    return GSIZE_TO_POINTER(arrival->variables * 31 + arrival->command);
}

/* For a command that differs in each run, as one with a temporary file does. */
static gpointer loose_key(const struct arrival *arrival)
{
    return GSIZE_TO_POINTER(arrival->variables);
}

static void learn(GHashTable *tests, gpointer key, gpointer test)
{
    gpointer known = g_hash_table_lookup(tests, key);
    g_hash_table_insert(tests, key, test && (!known || known == test) ? test : NO_SHARED_TEST);
}

static gpointer number_at(const struct journey *journey, GHashTable *numbers, guint index)
{
    gpointer name = journey->names->pdata[index];
    return name ? g_hash_table_lookup(numbers, name) : NULL;
}

static GHashTable *learn_keys(const struct journey *journey, GHashTable *numbers)
{
    GHashTable *tests = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < journey->arrivals->len; i++) {
        learn(tests, exact_key(arrival_at(journey, i)), number_at(journey, numbers, i));
        learn(tests, loose_key(arrival_at(journey, i)), number_at(journey, numbers, i));
    }
    return tests;
}

/* Between the start and the first arrivals of the shared tests. Nobody waits for the last. */
static uint64_t longest_stretch_us(const struct journey *journey, GHashTable *numbers)
{
    uint64_t longest = 0, since = journey->arrivals->len ? arrival_at(journey, 0)->time_us : 0;
    for (guint i = 0; i < journey->arrivals->len; i++) {
        if (!number_at(journey, numbers, i) ||
            g_hash_table_lookup(journey->places, journey->names->pdata[i]) !=
                GUINT_TO_POINTER(i + 1))
            continue;
        uint64_t time_us = MAX(arrival_at(journey, i)->time_us, since);
        longest = MAX(longest, time_us - since);
        since = time_us;
    }
    return longest;
}

struct itinerary *itinerary_new(struct dataset *const datasets[SIDE_COUNT],
                                GArray *const arrivals[SIDE_COUNT])
{
    struct itinerary *itinerary = g_new0(struct itinerary, 1);
    struct test_names *tests[SIDE_COUNT];
    struct journey journeys[SIDE_COUNT];
    for (enum side_index side = BASE; side < SIDE_COUNT; side++) {
        tests[side] = test_names_new(datasets[side], TEST_OUTERMOST);
        journeys[side] = (struct journey){datasets[side], .arrivals = arrivals[side]};
    }
    test_names_pair(tests[BASE], tests[NEW]);
    for (enum side_index side = BASE; side < SIDE_COUNT; side++)
        name_arrivals(&journeys[side], tests[side]);

    g_autoptr(GHashTable) numbers = number_shared_tests(journeys, &itinerary->plan);
    uint64_t longest_us = 0;
    for (enum side_index side = BASE; side < SIDE_COUNT; side++) {
        itinerary->tests[side] = learn_keys(&journeys[side], numbers);
        uint64_t stretch_us = longest_stretch_us(&journeys[side], numbers);
        longest_us = MAX(longest_us, stretch_us);
        g_ptr_array_unref(journeys[side].names);
        g_hash_table_unref(journeys[side].places);
        test_names_free(tests[side]);
    }
    itinerary->plan.patience_us = PATIENCE_FACTOR * longest_us + LEAST_PATIENCE_US;
    return itinerary;
}

bool itinerary_find(const struct itinerary *itinerary, enum side_index side,
                    const struct arrival *arrival, unsigned *test)
{
    gpointer found = g_hash_table_lookup(itinerary->tests[side], exact_key(arrival));
    found = found ? found : g_hash_table_lookup(itinerary->tests[side], loose_key(arrival));
    *test = GPOINTER_TO_UINT(found) - 1;
    return found && found != NO_SHARED_TEST;
}
