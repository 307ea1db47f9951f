#include "profile/profile.h"

#include "profile/sample_walk.h"
#include "profile/stack_walk.h"
#include "profile/stored_names.h"
#include "support/messages.h"
#include "symbols/resolver.h"
#include "symbols/sample_lines.h"

#include <malloc.h>

enum { MOST_TEXTS_SHOWN = 5 };

struct profile_walk {
    struct profile *profile;
    const struct program *program;
    const char *event;
    struct sample_walk samples;
    struct stored_names *stored;
    struct replay *replay;     /* from the first sample that needs the files */
    uint64_t last_us;          /* of the samples; set with the replay */
    struct stack_walk *stacks; /* NULL if it has none */
    struct name_store *store;
    FILE *names;
};

struct profile *profile_new(const struct dataset *dataset, bool needs_lines)
{
    struct profile *profile = g_new(struct profile, 1);
    *profile = (struct profile){
        dataset, .resolver = resolver_new(dataset, needs_lines || dataset->frame_batches->len > 0)};
    return profile;
}

void profile_free(struct profile *profile)
{
    resolver_free(profile->resolver);
    g_free(profile);
}

static const char *const *in_brief(GHashTable *texts, struct pool *pool)
{
    const char **brief = pool_take(pool, (MOST_TEXTS_SHOWN + 2) * sizeof *brief);
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(texts), (GCompareFunc)strcmp);
    guint count = 0;
    for (const GList *text = sorted; text && count < MOST_TEXTS_SHOWN; text = text->next)
        brief[count++] = pool_intern_string(pool, text->data);
    g_autofree char *more = g_strdup_printf("and %u more", g_hash_table_size(texts) - count);
    if (g_hash_table_size(texts) > count)
        brief[count] = pool_intern_string(pool, more);
    return brief;
}

const char *const *profile_notes(const struct profile *profile)
{
    return in_brief(profile->resolver->notes, profile->dataset->pool);
}

const char *const *profile_unavailable(const struct profile *profile)
{
    return in_brief(profile->resolver->unavailable, profile->dataset->pool);
}

/* A caller's place is kept for as long as it holds, so that it is found once for many samples. */
static struct code_place place_of(void *context, const struct sample *sample, uint64_t *until_us)
{
    struct profile_walk *walk = context;
    const struct stay *stay = stored_names_find(walk->stored, sample);
    const struct code_place *stored = stay ? stay->place : NULL;
    *until_us = stay ? stay->last_us : UINT64_MAX;
    /* A debug file may have been installed since the names were stored. */
    if (stored && (!walk->store || place_detail(stored) == FULL_DETAIL))
        return *stored;
    if (!walk->replay) {
        walk->last_us = sample_walk_last_us(&walk->samples);
        walk->replay = replay_begin(walk->profile->resolver, walk->program, walk->last_us);
    }
    struct code_place found = {0};
    bool is_final = replay_find(walk->replay, sample, stored != NULL, &found);
    *until_us = MIN(*until_us, MIN(replay_unchanged_until(walk->replay), walk->last_us));
    bool is_better = !stored || place_detail(&found) > place_detail(stored);
    struct pool *pool = walk->profile->dataset->pool;
    if (walk->store)
        name_store_add(walk->store, sample,
                       is_final && is_better ? pool_intern(pool, &found, sizeof found) : NULL,
                       sample->is_caller ? *until_us : sample->time_us);
    return is_better ? found : *stored;
}

static struct code_place locate_next(struct profile_walk *walk, const struct frame **stack)
{
    const struct sample *sample = sample_walk_peek(&walk->samples);
    struct code_place place = place_of(walk, sample, &(uint64_t){0});
    *stack = walk->stacks ? stack_walk_take(walk->stacks, sample, &place) : NULL;
    return place;
}

struct profile_walk *profile_walk_begin(struct profile *profile, const struct program *program,
                                        FILE *names)
{
    const struct dataset *dataset = profile->dataset;
    struct profile_walk *walk = g_new(struct profile_walk, 1);
    *walk = (struct profile_walk){profile, program, .names = names,
                                  .samples = sample_walk_begin(dataset, program, &profile->losses)};
    if (profile_walk_is_done(walk))
        return walk;
    struct sampling sampling = sampling_of(dataset, program);
    walk->event = sampling.event;
    if (sampling.stacks)
        walk->stacks = stack_walk_begin(dataset, program, sampling.stacks, place_of, walk);
    walk->stored = stored_names_of(dataset, program, profile->resolver->notes);
    walk->store = names ? name_store_new() : NULL;
    return walk;
}

bool profile_walk_is_done(const struct profile_walk *walk)
{
    return !sample_walk_peek(&walk->samples);
}

const struct code_place *profile_walk_next(struct profile_walk *walk, uint64_t until_us,
                                           struct sample *sample, const struct frame **stack)
{
    const struct sample *next = sample_walk_peek(&walk->samples);
    if (!next || next->time_us > until_us)
        return NULL;
    *sample = *next;
    struct code_place place = locate_next(walk, stack);
    place.event = walk->event;
    place.in_kernel = sample->in_kernel;
    sample_walk_advance(&walk->samples);
    return pool_intern(walk->profile->dataset->pool, &place, sizeof place);
}

void profile_walk_end(struct profile_walk *walk)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    if (walk->replay)
        replay_end(walk->replay, notes);
    if (walk->store)
        name_store_finish(walk->store, walk->program, notes, walk->names);
    g_clear_pointer(&walk->stored, stored_names_free);
    g_clear_pointer(&walk->stacks, stack_walk_end);
    sample_walk_end(&walk->samples);
    g_free(walk);
}

struct dataset *names_read(const char *const *paths, uint64_t run)
{
    g_autoptr(GError) error = NULL;
    struct dataset *dataset = dataset_read(paths, NEEDS_SAMPLES, run, &error);
    if (!dataset)
        notice("no names were stored: %s", error->message);
    return dataset;
}

const char *const *names_store(const struct dataset *dataset, FILE *output)
{
    /* What the readers' threads freed would stay with them, while the line tables come on top. */
    malloc_trim(0);
    g_autoptr(Profile) profile = profile_new(dataset, true);
    for (guint i = 0; i < dataset->programs->len; i++) {
        struct profile_walk *walk =
            profile_walk_begin(profile, dataset->programs->pdata[i], output);
        for (; !profile_walk_is_done(walk); sample_walk_advance(&walk->samples))
            locate_next(walk, &(const struct frame *){NULL});
        profile_walk_end(walk);
    }
    return profile_unavailable(profile);
}
