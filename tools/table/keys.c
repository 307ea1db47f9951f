#include "table/keys.h"

#include "core/base/text.h"
#include "support/messages.h"

struct key_value value_of_text(const char *interned)
{
    return (struct key_value){interned ? VALUE_TEXT : VALUE_NULL, .text = interned};
}

struct key_value value_of_number(int64_t number)
{
    return number < 0 ? (struct key_value){0} : (struct key_value){VALUE_NUMBER, .number = number};
}

struct key_value value_of_id(const struct key_use *use, uint64_t id)
{
    TEXT_ON_STACK(hex, 17);
    text_add_hex(&hex, id, 16);
    return value_of_text(pool_intern_string(use->dataset->pool, hex.data));
}

static const struct key *find_key(const char *name, GError **error)
{
    g_autofree const char **names = g_new0(const char *, REGISTRY_SIZE(key) + 1);
    for (size_t i = 0; i < REGISTRY_SIZE(key); i++) {
        names[i] = REGISTRY_AT(key, i)->name;
        if (g_ascii_strcasecmp(names[i], name) == 0)
            return REGISTRY_AT(key, i);
    }
    g_autofree char *nearest = suggestion(name, names);
    g_autofree char *all = g_strjoinv(", ", (char **)names);
    refuse(error, "unknown key '%s'%s\nthe keys are %s", name, nearest, all);
    return NULL;
}

static gboolean add_key(struct grouping *grouping, char *word, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(word, "=", 2);
    const struct key *key = find_key(g_strstrip(parts[0]), error);
    if (!key)
        return FALSE;
    if (parts[1] && !key->takes_argument)
        return refuse(error, "the key '%s' takes no value; remove '=%s'", key->name, parts[1]);
    if (parts[1] && key->check_argument && !key->check_argument(g_strstrip(parts[1]), error))
        return FALSE;
    for (const struct key_use *use = grouping->keys; use < grouping->keys + grouping->count; use++)
        if (use->key == key)
            return span_is_caseless(span_of(use->argument), span_of(parts[1]).start) ||
                   refuse(error, "the key '%s' is given twice, with different values; keep one",
                          key->name);
    if (grouping->count == GROUPING_MOST_KEYS)
        return refuse(error, "more than %d keys; remove some", GROUPING_MOST_KEYS);
    if (key->split && grouping->split && key->split != grouping->split)
        return refuse(error, "counts are split by CPU or by thread, never both; remove '%s'",
                      key->name);
    grouping->keys[grouping->count] =
        (struct key_use){key, grouping->count, .argument = g_strdup(parts[1])};
    grouping->count++;
    grouping->needs |= key->needs;
    grouping->has_weighted_wall |= key->shows_weighted_wall;
    grouping->split = MAX(grouping->split, key->split);
    return TRUE;
}

gboolean grouping_parse(struct grouping *grouping, const char *list, GError **error)
{
    *grouping = (struct grouping){0};
    g_auto(GStrv) words = g_strsplit(list, ",", -1);
    for (char **word = words; *word; word++)
        if (g_strstrip(*word)[0] && !add_key(grouping, *word, error))
            return FALSE;
    for (size_t i = 0; i < grouping->count; i++)
        grouping->keys[i].needs_split =
            grouping->keys[i].key->split && grouping_has_counts(grouping);
    return grouping->count > 0 || refuse(error, "no key is named; try --by exe");
}

void grouping_clear(struct grouping *grouping)
{
    for (size_t i = 0; i < grouping->count; i++)
        g_free(grouping->keys[i].argument);
    grouping->count = 0;
}

char *grouping_spell(const struct grouping *grouping)
{
    GString *keys = g_string_new(NULL);
    for (const struct key_use *use = grouping->keys; use < grouping->keys + grouping->count; use++)
        g_string_append_printf(keys, "%s%s%s%s", keys->len ? ", " : "", use->key->name,
                               use->argument ? "=" : "", use->argument ? use->argument : "");
    return g_string_free(keys, FALSE);
}

bool grouping_has(const struct grouping *grouping, const char *key_name)
{
    for (size_t i = 0; i < grouping->count; i++)
        if (strcmp(grouping->keys[i].key->name, key_name) == 0)
            return true;
    return false;
}

bool grouping_has_counts(const struct grouping *grouping)
{
    for (size_t i = 0; i < grouping->count; i++)
        if (grouping->keys[i].key->needs & NEEDS_SAMPLES)
            return false;
    return true;
}

enum split grouping_split(const struct grouping *grouping)
{
    return !grouping->split && grouping_has(grouping, "test") ? SPLIT_TEST_THREADS
                                                              : grouping->split;
}

gboolean key_require_real_run(const struct key_use *use, GError **error)
{
    const GPtrArray *programs = use->dataset->programs;
    for (guint i = 0; i < programs->len; i++)
        if (program_is_simulated(programs->pdata[i]))
            return refuse(
                error,
                "--by %s cannot divide simulated counts, which are of whole processes "
                "and have no times\n"
                "try --by process, --by test or --by symbol; or record without --simulate",
                use->key->name);
    return TRUE;
}

gboolean key_require_split(struct key_use *use, GError **error)
{
    const char *wanted = use->key->split == SPLIT_CPU ? "cpu" : "thread";
    const char *problem = NULL;
    for (guint i = 0; i < use->dataset->programs->len; i++) {
        const struct program *program = use->dataset->programs->pdata[i];
        if (!use->needs_split || g_strcmp0(program->traits->split, wanted) == 0)
            return TRUE;
        problem = problem ? problem : program->traits->problem;
    }
    return key_require_real_run(use, error) &&
           refuse(
               error,
               "--by %s needs counts for each %s, and these records have none\n"
               "record with split = %s under [counters], PRETALLY_SPLIT=%s, or run --split %s%s%s",
               use->key->name, wanted, wanted, wanted, wanted, problem ? "\nthe records say: " : "",
               problem ? problem : "");
}
