#include "table/balance.h"

#include "table/keys/waiting_key.h"
#include "table/report.h"

#include <math.h>

/* The finest first: by host and rank, it is the ranks of each host. */
static const struct member_kind {
    const char *key, *plural;
} member_kinds[] = {{"thread", "threads"}, {"rank", "ranks"}, {"host", "hosts"}};

enum { MOST_FIELDS = GROUPING_MOST_KEYS * KEY_MOST_FIELDS };

struct group {
    struct balance_group figures;
    /* Its key without symbols and the like. A member with a row there has 0 where it lacks one. */
    const void *scope;
    struct balance pending;
    double waiting;
};

/* One member's part of one group. */
struct share {
    struct group *group;
    const void *member;
    const struct key_value *key; /* of its costliest row */
    double value;
};

struct survey {
    struct report *report;
    const struct table *table;
    struct pool *pool;
    bool identifies_member[MOST_FIELDS], names_scope[MOST_FIELDS];
    bool has_groups;
    struct group whole;
    GPtrArray *groups, *shares;
    GHashTable *known_groups, *known_shares, *scope_members;
    struct share *(*of_rows)[2]; /* for each row: in the whole, and in its group */
};

static const struct member_kind *member_kind_of(const struct grouping *grouping)
{
    for (size_t i = 0; i < G_N_ELEMENTS(member_kinds); i++)
        if (grouping_has(grouping, member_kinds[i].key))
            return i == 0 || !grouping_has(grouping, "process") ? &member_kinds[i] : NULL;
    return NULL;
}

unsigned balance_needs(const struct grouping *grouping)
{
    return member_kind_of(grouping) ? NEEDS_SAMPLES : 0;
}

static bool is_across_threads(const struct survey *survey)
{
    return survey->report->balances.across == member_kinds[0].key;
}

static void classify_fields(struct survey *survey)
{
    struct balances *balances = &survey->report->balances;
    const struct grouping *grouping = survey->table->grouping;
    for (size_t k = 0; k < grouping->count; k++) {
        const struct key *key = grouping->keys[k].key;
        bool is_member = strcmp(key->name, balances->across) == 0;
        for (size_t f = 0; f < KEY_MOST_FIELDS && key->fields[f].name; f++) {
            int slot = survey->table->field_slots[k][f];
            balances->names_member[slot] |= is_member;
            balances->names_group[slot] |= !is_member;
            /* A thread's first field is its name, which an exec changes. */
            survey->identifies_member[slot] |= is_member && (f > 0 || !is_across_threads(survey));
            survey->names_scope[slot] |= !is_member && !(key->needs & NEEDS_SAMPLES);
            survey->has_groups |= !is_member;
        }
    }
}

/* Interned: equal for the keys that agree in the chosen fields. */
static const void *part_of_key(const struct survey *survey, const struct key_value *key,
                               const bool *chosen)
{
    int64_t part[MOST_FIELDS][2] = {0};
    for (size_t i = 0; i < survey->table->field_count; i++) {
        part[i][0] = chosen[i] ? key[i].kind : 0;
        part[i][1] = chosen[i] ? key[i].number : 0;
    }
    return pool_intern(survey->pool, part, survey->table->field_count * sizeof *part);
}

/* NULL for a row without one, such as a launcher's. */
static const void *member_of(const struct survey *survey, const struct key_value *key)
{
    for (size_t i = 0; i < survey->table->field_count; i++)
        if (survey->identifies_member[i] && key[i].kind == VALUE_NULL)
            return NULL;
    return part_of_key(survey, key, survey->identifies_member);
}

static const struct row *row_at(const struct table *table, guint index)
{
    return table->rows->pdata[index];
}

/* A new set of the ids of the processes that have rows of several threads. */
static GHashTable *threaded_processes(const struct table *table)
{
    int id = table_find_field(table, "id"), tid = table_find_field(table, "tid");
    GHashTable *threaded = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) first_tids = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < table->rows->len; i++) {
        const struct key_value *key = row_at(table, i)->key;
        if (key[tid].kind == VALUE_NULL)
            continue;
        const struct key_value *first = g_hash_table_lookup(first_tids, key[id].text);
        if (!first)
            g_hash_table_insert(first_tids, (gpointer)key[id].text, (gpointer)&key[tid]);
        else if (first->number != key[tid].number)
            g_hash_table_add(threaded, (gpointer)key[id].text);
    }
    return threaded;
}

static guint hash_share(gconstpointer key)
{
    const struct share *share = key;
    return g_direct_hash(share->group) * 31 + g_direct_hash(share->member);
}

static gboolean shares_equal(gconstpointer a, gconstpointer b)
{
    const struct share *left = a, *right = b;
    return left->group == right->group && left->member == right->member;
}

static struct share *find_share(const struct survey *survey, struct group *group,
                                const void *member)
{
    return g_hash_table_lookup(survey->known_shares, &(struct share){group, .member = member});
}

static struct share *enter_share(struct survey *survey, struct group *group, const void *member,
                                 const struct key_value *key)
{
    struct share *share = find_share(survey, group, member);
    if (!share) {
        share = pool_copy(survey->pool, &(struct share){group, member, .key = key}, sizeof *share);
        g_hash_table_add(survey->known_shares, share);
        g_ptr_array_add(survey->shares, share);
    }
    return share;
}

static const void *group_name(const struct survey *survey, const struct key_value *key)
{
    return part_of_key(survey, key, survey->report->balances.names_group);
}

static struct group *enter_group(struct survey *survey, const struct key_value *key,
                                 const void *member)
{
    const void *name = group_name(survey, key);
    struct group *group = g_hash_table_lookup(survey->known_groups, name);
    if (!group) {
        group = pool_take(survey->pool, sizeof *group);
        group->figures.key = key;
        group->scope = part_of_key(survey, key, survey->names_scope);
        g_hash_table_insert(survey->known_groups, (gpointer)name, group);
        g_ptr_array_add(survey->groups, group);
        if (!g_hash_table_contains(survey->scope_members, group->scope))
            g_hash_table_insert(survey->scope_members, (gpointer)group->scope,
                                g_hash_table_new(NULL, NULL));
    }
    g_hash_table_add(g_hash_table_lookup(survey->scope_members, group->scope), (gpointer)member);
    return group;
}

/* A process of one thread, such as a shell around the program, has no balance among threads. */
static void enter_rows(struct survey *survey)
{
    const struct table *table = survey->table;
    g_autoptr(GHashTable) threaded = is_across_threads(survey) ? threaded_processes(table) : NULL;
    int id = table_find_field(table, "id");
    survey->of_rows = pool_take(survey->pool, table->rows->len * sizeof *survey->of_rows);
    g_ptr_array_add(survey->groups, &survey->whole);
    for (guint i = 0; i < table->rows->len; i++) {
        const struct key_value *key = row_at(table, i)->key;
        const void *member = member_of(survey, key);
        if (!member || (threaded && !g_hash_table_contains(threaded, key[id].text)))
            continue;
        survey->of_rows[i][0] = enter_share(survey, &survey->whole, member, key);
        if (survey->has_groups)
            survey->of_rows[i][1] =
                enter_share(survey, enter_group(survey, key, member), member, key);
    }
}

static void set_shares(const struct survey *survey, double value)
{
    for (guint i = 0; i < survey->shares->len; i++)
        ((struct share *)survey->shares->pdata[i])->value = value;
}

static void finish_balance(const struct survey *survey, struct group *group)
{
    struct balance *balance = &group->pending;
    GHashTable *in_scope = g_hash_table_lookup(survey->scope_members, group->scope);
    if (balance->members == 0)
        return;
    if (in_scope && g_hash_table_size(in_scope) > balance->members) {
        balance->members = g_hash_table_size(in_scope);
        balance->least = 0;
    }
    balance->mean /= (double)balance->members;
    balance->imbalance = balance->mean > 0 ? balance->most / balance->mean - 1 : 0;
}

/* From the shares' values to each group's `pending`. */
static void weigh_groups(const struct survey *survey, const struct measure *measure)
{
    for (guint i = 0; i < survey->groups->len; i++)
        ((struct group *)survey->groups->pdata[i])->pending =
            (struct balance){measure, .least = INFINITY, .most = -INFINITY};
    for (guint i = 0; i < survey->shares->len; i++) {
        const struct share *share = survey->shares->pdata[i];
        struct balance *balance = &share->group->pending;
        if (isnan(share->value))
            continue;
        balance->busiest = share->value > balance->most ? share->key : balance->busiest;
        balance->least = fmin(balance->least, share->value);
        balance->most = fmax(balance->most, share->value);
        balance->mean += share->value;
        balance->members++;
    }
    for (guint i = 0; i < survey->groups->len; i++)
        finish_balance(survey, survey->groups->pdata[i]);
}

static bool adds_up(const struct measure *measure)
{
    if (measure->kind == OF_SAMPLES)
        return strcmp(measure->name, "total_samples") != 0;
    return measure->kind == OF_EVENT || measure->kind == OF_CPU_TIME ||
           (measure->kind == OF_USAGE && measure->unit != UNIT_BYTES);
}

static void weigh_measure(const struct survey *survey, const struct measure *measure)
{
    set_shares(survey, NAN);
    for (guint i = 0; i < survey->table->rows->len; i++) {
        double value = measure_value(measure, &row_at(survey->table, i)->sums);
        for (size_t j = 0; j < 2 && survey->of_rows[i][j] && !isnan(value); j++) {
            double *sum = &survey->of_rows[i][j]->value;
            *sum = adds_up(measure) && !isnan(*sum) ? *sum + value : fmax(*sum, value);
        }
    }
    weigh_groups(survey, measure);
}

static void weigh_costs(struct survey *survey)
{
    struct report *report = survey->report;
    size_t fewest = is_across_threads(survey) ? 2 : 1;
    for (guint i = 0; !survey->has_groups && i < report->measures->len; i++) {
        weigh_measure(survey, &g_array_index(report->measures, struct measure, i));
        if (survey->whole.pending.members >= fewest)
            g_array_append_val(report->balances.of_measures, survey->whole.pending);
    }
    const struct measure *measure = report->sorted_by ? report->sorted_by : report->cost;
    weigh_measure(survey, measure);
    if (survey->has_groups && !adds_up(measure))
        survey->whole.pending.members = 0;
    for (guint i = 0; i < survey->groups->len; i++) {
        struct group *group = survey->groups->pdata[i];
        group->figures.of_cost = group->pending;
        group->figures.waiting_share = NAN;
    }
}

/* The report's keys and `waiting` after them, so that its own fields keep their places. */
static struct report *regroup_by_waiting(const struct report *report)
{
    g_autofree char *keys = grouping_spell(report->table->grouping);
    g_autofree char *with_waiting = g_strconcat(keys, ",waiting", NULL);
    return report_regroup(report, with_waiting);
}

/* Returns whether any member waited inside a runtime. Those with samples are added to `sampled`. */
static bool add_samples(struct survey *survey, const struct table *samples, GHashTable *sampled)
{
    int waiting = table_find_field(samples, "waiting");
    bool has_runtime = false;
    set_shares(survey, 0);
    for (guint i = 0; i < samples->rows->len; i++) {
        const struct row *row = row_at(samples, i);
        const void *member = member_of(survey, row->key);
        struct group *groups[] = {
            &survey->whole,
            g_hash_table_lookup(survey->known_groups, group_name(survey, row->key))};
        for (size_t j = 0; j < G_N_ELEMENTS(groups); j++) {
            struct share *share = find_share(survey, groups[j], member);
            if (!share)
                continue;
            g_hash_table_add(sampled, (gpointer)member);
            bool waits = row->key[waiting].kind != VALUE_NULL;
            *(waits ? &groups[j]->waiting : &share->value) += (double)row->sums.weight;
            has_runtime |= waits && strcmp(row->key[waiting].text, WAITING_BY_POLLING) != 0;
        }
    }
    return has_runtime;
}

static bool mixes_events(const struct table *samples)
{
    int event = table_find_field(samples, "event");
    for (guint i = 1; i < samples->rows->len; i++)
        if (row_at(samples, i)->key[event].text != row_at(samples, 0)->key[event].text)
            return true;
    return false;
}

static bool lacks_samples(const struct report *report)
{
    static const char *const kinds[] = {"lost samples", "throttled", "not sampled", NULL};
    for (guint i = 0; i < report->notes->len; i++)
        if (g_strv_contains(kinds, g_array_index(report->notes, struct note, i).kind))
            return true;
    return false;
}

static void keep_without_waiting(struct survey *survey, bool is_partial)
{
    weigh_groups(survey, NULL);
    for (guint i = 0; i < survey->groups->len; i++) {
        struct group *group = survey->groups->pdata[i];
        double working = group->pending.mean * (double)group->pending.members;
        if (working > 0)
            group->figures.without_waiting = group->pending;
        group->figures.waiting_share = group->waiting / (group->waiting + working);
    }
    const struct balance_group *whole = &survey->whole.figures;
    if (whole->without_waiting.members > 0)
        report_add_note(survey->report, "balance", false,
                        "without the waiting inside MPI and OpenMP, which is %.0f%% of "
                        "%s, the imbalance of the %s is %.1f%%%s",
                        100 * whole->waiting_share, table_sampled_words(survey->report->table),
                        survey->report->balances.plural, 100 * whole->without_waiting.imbalance,
                        is_partial ? "; some samples are missing, as --by waiting tells" : "");
}

static void weigh_without_waiting(struct survey *survey, size_t members)
{
    struct report *report = survey->report;
    g_autoptr(Report) by_waiting = regroup_by_waiting(report);
    g_autoptr(GHashTable) sampled = g_hash_table_new(NULL, NULL);
    const char *remedy = "record with --sample for the balance without it";
    if (by_waiting) {
        bool has_runtime = add_samples(survey, by_waiting->table, sampled);
        /* An idle thread has no samples, but a rank has those of its start. */
        if (!is_across_threads(survey) && g_hash_table_size(sampled) < members)
            remedy = "for the balance without it, each of them needs samples";
        else if (mixes_events(by_waiting->table))
            remedy = "for the balance without it, sample one event everywhere";
        else
            remedy = NULL;
        if (!remedy && has_runtime)
            keep_without_waiting(survey, lacks_samples(by_waiting));
    }
    if (remedy)
        report_add_note(report, "balance", false,
                        "%s that wait in MPI or OpenMP often spin, which counts as work and hides "
                        "their imbalance; %s",
                        report->balances.plural, remedy);
}

static int compare_possible_gains(gconstpointer a, gconstpointer b)
{
    const struct balance_group *groups[] = {a, b};
    double gains[2];
    for (size_t i = 0; i < 2; i++)
        gains[i] = groups[i]->of_cost.most - groups[i]->of_cost.mean;
    return COMPARE(gains[1], gains[0]);
}

static void publish(const struct survey *survey)
{
    struct balances *balances = &survey->report->balances;
    balances->whole = survey->whole.figures;
    for (guint i = 1; i < survey->groups->len; i++) {
        const struct balance_group *group = &((struct group *)survey->groups->pdata[i])->figures;
        if (group->of_cost.members > 1 && group->of_cost.most > 0)
            g_array_append_vals(balances->groups, group, 1);
    }
    g_array_sort(balances->groups, compare_possible_gains);
}

static size_t count_members(const struct survey *survey)
{
    size_t count = 0;
    for (guint i = 0; i < survey->shares->len; i++)
        count += ((const struct share *)survey->shares->pdata[i])->group == &survey->whole;
    return count;
}

static void find_balances(struct report *report)
{
    const struct member_kind *kind = member_kind_of(report->table->grouping);
    if (!kind || !report->has_balances)
        return;
    report->balances.across = kind->key;
    report->balances.plural = kind->plural;
    g_autoptr(GPtrArray) groups = g_ptr_array_new(), shares = g_ptr_array_new();
    g_autoptr(GHashTable) known_groups = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) known_shares = g_hash_table_new(hash_share, shares_equal);
    g_autoptr(GHashTable) scope_members =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    struct survey survey = {report,
                            report->table,
                            pool_new(NULL),
                            .groups = groups,
                            .shares = shares,
                            .known_groups = known_groups,
                            .known_shares = known_shares,
                            .scope_members = scope_members};
    classify_fields(&survey);
    enter_rows(&survey);
    weigh_costs(&survey);
    size_t members = count_members(&survey);
    if (members > 1 && !grouping_has(report->table->grouping, "waiting"))
        weigh_without_waiting(&survey, members);
    publish(&survey);
    pool_free(survey.pool);
}

static const struct inspection balance_inspection = {find_balances};
REGISTER(inspection, balance_inspection);
