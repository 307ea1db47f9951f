/* The keys for a CPU, and for the parts of a machine that it belongs to. */
#include "core/base/text.h"
#include "support/messages.h"
#include "table/keys/cpu_layout.h"
#include "table/report.h"

#define UNKNOWN "(unknown)"
#define WHERE_TOPOLOGY_IS \
    "split = cpu records it in the file of a run's first process; name the whole folder"

/* What a key gives for each CPU of the layout. */
struct domains {
    GArray *layout;
    struct domain {
        const char *label;
        const char *path; /* with the host, and the labels of the keys before it */
        int64_t cpus;     /* that share the path */
    } of_cpu[];
};

static void find_cpu(const struct key_use *use, const struct slice *slice, struct key_value *values)
{
    (void)use;
    values[0] = value_of_text(slice->program->host);
    values[1] = value_of_number(slice->cpu);
}

static const struct key cpu_key = {
    "cpu",
    {{"host", .shown = FIELD_IF_VARIED}, {"cpu", .null_text = UNKNOWN}},
    .split = SPLIT_CPU,
    .is_ordered = true,
    .prepare = key_require_split,
    .find = find_cpu};
REGISTER(key, cpu_key);

static void find_domain(const struct key_use *use, const struct slice *slice,
                        struct key_value *values)
{
    const struct domains *domains = use->state;
    const struct cpu_place *place =
        cpu_layout_find(domains->layout, slice->program->host, slice->cpu);
    values[0] = value_of_text(slice->program->host);
    if (!place)
        return;
    const struct domain *domain =
        &domains->of_cpu[place - (const struct cpu_place *)domains->layout->data];
    values[1] = value_of_text(domain->label);
    values[2] = value_of_number(domain->cpus);
}

/* 0 if it is no level. */
static int cache_level_of(const char *argument)
{
    struct span digits = span_of(argument);
    span_skip(&digits, "L");
    uint64_t level;
    return span_number(digits, 10, &level) && level <= DEEPEST_CACHE ? (int)level : 0;
}

static gboolean check_cache_level(const char *argument, GError **error)
{
    return cache_level_of(argument) ||
           refuse(error, "'%s' is no cache level; name one of L1 to L%d, or none for the last",
                  argument, DEEPEST_CACHE);
}

static void free_domains(gpointer domains)
{
    g_array_unref(((struct domains *)domains)->layout);
    g_free(domains);
}

static void count_cpus(struct domains *domains)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < domains->layout->len; i++) {
        gpointer path = (gpointer)domains->of_cpu[i].path;
        gsize count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, path));
        if (!g_array_index(domains->layout, struct cpu_place, i).left_out)
            g_hash_table_insert(counts, path, GSIZE_TO_POINTER(count + 1));
    }
    for (struct domain *domain = domains->of_cpu; domain < domains->of_cpu + domains->layout->len;
         domain++)
        domain->cpus = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(counts, domain->path));
}

/* The keys share the field "cpus", and the last one sets it: to the CPUs that lie in them all. */
static gboolean prepare_domains(struct key_use *use, enum cpu_level level, GError **error)
{
    if (!key_require_split(use, error))
        return FALSE;
    const struct domains *outer = NULL;
    for (const struct key_use *earlier = use - use->place; earlier < use; earlier++)
        outer = earlier->key->find == find_domain ? earlier->state : outer;
    GArray *layout = outer ? g_array_ref(outer->layout) : cpu_layout_read(use->dataset);
    if (layout->len == 0) {
        g_array_unref(layout);
        return refuse(error,
                      "--by %s needs the topology, and these records have none\n" WHERE_TOPOLOGY_IS,
                      use->key->name);
    }
    struct domains *domains = g_malloc(sizeof *domains + layout->len * sizeof *domains->of_cpu);
    domains->layout = layout;
    for (guint i = 0; i < layout->len; i++) {
        const struct cpu_place *place = &g_array_index(layout, struct cpu_place, i);
        g_autofree char *label = cpu_place_label(place, level, cache_level_of(use->argument));
        g_autofree char *path =
            g_strconcat(label, " ", outer ? outer->of_cpu[i].path : place->host, NULL);
        domains->of_cpu[i].label = pool_intern_string(use->dataset->pool, label);
        domains->of_cpu[i].path = pool_intern_string(use->dataset->pool, path);
    }
    count_cpus(domains);
    use->state = domains;
    use->free_state = free_domains;
    return TRUE;
}

#define DOMAIN_KEY(word, level, ...)                                           \
    static gboolean prepare_##word(struct key_use *use, GError **error)        \
    {                                                                          \
        return prepare_domains(use, level, error);                             \
    }                                                                          \
    static const struct key word##_key = {#word,                               \
                                          {{"host", .shown = FIELD_IF_VARIED}, \
                                           {#word, .null_text = UNKNOWN},      \
                                           {"cpus", .null_text = ""}},         \
                                          .split = SPLIT_CPU,                  \
                                          .is_ordered = true,                  \
                                          .prepare = prepare_##word,           \
                                          .find = find_domain,                 \
                                          __VA_ARGS__};                        \
    REGISTER(key, word##_key)

DOMAIN_KEY(core, LEVEL_CORE);
DOMAIN_KEY(cluster, LEVEL_CLUSTER);
DOMAIN_KEY(cache, LEVEL_CACHE, .takes_argument = true, .check_argument = check_cache_level);
DOMAIN_KEY(die, LEVEL_DIE);
DOMAIN_KEY(socket, LEVEL_SOCKET);
DOMAIN_KEY(node, LEVEL_NODE);

static void note_disputes(struct report *report, const GArray *layout)
{
    const char *noted = NULL;
    for (guint i = 0; i < layout->len; i++) {
        const struct cpu_place *place = &g_array_index(layout, struct cpu_place, i);
        if (!place->disputed || place->host == noted)
            continue;
        noted = place->host;
        report_add_note(report, "topology", true,
                        "these records give %s more than one topology, so its labels may be "
                        "wrong; report each machine's records apart",
                        noted);
    }
}

static bool lacks_topology(const struct program *program, const GArray *layout)
{
    for (size_t i = 0; i < program->reading_count; i++)
        if (program->readings[i]->cpu >= 0 &&
            !cpu_layout_find(layout, program->host, program->readings[i]->cpu))
            return true;
    return false;
}

static void inspect(struct report *report)
{
    const struct table *table = report->table;
    bool has_labels = false;
    for (size_t i = 0; i < table->grouping->count; i++)
        has_labels |= table->grouping->keys[i].key->find == find_domain;
    if (!has_labels)
        return;
    g_autoptr(GArray) layout = cpu_layout_read(table->dataset);
    note_disputes(report, layout);
    size_t lacking = 0;
    for (guint i = 0; i < table->dataset->programs->len; i++)
        lacking += lacks_topology(table->dataset->programs->pdata[i], layout);
    if (lacking)
        report_add_note(report, "topology", true,
                        "no topology for the CPUs of %zu of the programs: " WHERE_TOPOLOGY_IS,
                        lacking);
}

static const struct inspection topology_gaps = {inspect};
REGISTER(inspection, topology_gaps);
