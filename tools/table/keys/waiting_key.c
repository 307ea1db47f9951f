/* The key `waiting`: whether a sample fell in a parallel runtime, which spins while it waits. */
#include "table/keys/waiting_key.h"

#include "table/keys.h"
#include "table/sample_reader.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* By how their names start. The symbols find a runtime that is linked into the program. */
static const struct runtime {
    const char *name;
    const char *const *modules, *const *symbols;
} runtimes[] = {
    {"MPI",
     NAMES("libmpi.", "libmpi_", "libmpich", "libmpifort", "libopen-pal", "libopen-rte", "libpmi",
           "mca_", "libmca_", "libucp.", "libuct", "libucs.", "libucc.", "libhcoll", "libfabric",
           "libpsm", "libibverbs", "libmlx5"),
     NAMES("MPI_", "PMPI_", "MPID", "MPIR_", "ompi_", "opal_", "mca_")},
    {"OpenMP", NAMES("libgomp", "libomp.", "libomp-", "libiomp5", "libnvomp"),
     NAMES("GOMP_", "gomp_", "__kmp")},
};

/* Code that works for whoever called it. */
static const char *const *const helper_modules =
    NAMES("libc.", "libc-", "libpthread", "ld-", "libevent", "[vdso]", "[kernel]");
static const char *const *const polling_symbols = NAMES("sched_yield", "poll", "epoll_wait");

static bool starts_with_any(const char *name, const char *const *prefixes)
{
    for (; name && *prefixes; prefixes++)
        if (g_str_has_prefix(name, *prefixes))
            return true;
    return false;
}

static const char *runtime_of(const char *symbol, const char *module)
{
    for (size_t i = 0; i < G_N_ELEMENTS(runtimes); i++)
        if (starts_with_any(module, runtimes[i].modules) ||
            starts_with_any(symbol, runtimes[i].symbols))
            return runtimes[i].name;
    return NULL;
}

/* libc's own names for a function are like __poll and __GI___poll. */
static bool is_polling(const struct code_place *place)
{
    if (!place->symbol || !starts_with_any(place->module, helper_modules))
        return false;
    const char *name = place->symbol + (g_str_has_prefix(place->symbol, "__GI_") ? 5 : 0);
    return g_strv_contains(polling_symbols, name + strspn(name, "_"));
}

static const char *waiting_of(const struct slice *slice)
{
    const struct code_place *place = slice->place;
    return is_polling(place) ? WAITING_BY_POLLING : runtime_of(place->symbol, place->module);
}

static void find_waiting(const struct key_use *use, const struct slice *slice,
                         struct key_value *values)
{
    values[0] = value_of_text(pool_intern_string(use->dataset->pool, waiting_of(slice)));
    values[1] = value_of_text(slice->place->event);
}

static gboolean require_samples(struct key_use *use, GError **error)
{
    return samples_require(use->dataset, "--by waiting", error);
}

static const struct key waiting_key = {
    "waiting",
    {{"waiting", .null_text = "(working)"}, {"event", .shown = FIELD_IF_VARIED}},
    .needs = NEEDS_SAMPLES,
    .prepare = require_samples,
    .find = find_waiting};
REGISTER(key, waiting_key);
