/* What some rows of a comparison are made of, on both sides: their programs and their functions. */
#pragma once

#include "compare/sides/sides.h"
#include "compare/whole.h"
#include "records/frame.h"

enum { IN_BASE, IN_NEW, SIDE_COUNT };

/* One side's samples of something. */
struct sampled {
    double *weights; /* one for each repeat */
    double weight, samples;
    double squares; /* of each sample's weight */
};

struct program_work {
    const char *exe;
    struct sums *repeats[SIDE_COUNT]; /* with counts and usage; NULL where it did not run */
    double processes[SIDE_COUNT];     /* the mean of the repeats */
    double cpu_us[SIDE_COUNT], unsampled_us[SIDE_COUNT];
    /* NEW added it, or starts it more often while it is brief. */
    bool is_added;
    bool is_uncounted; /* `run` sampled it, but it took no preload */
    bool is_apart;     /* added, or not sampled: its samples are in none of the row's functions */
    const struct program *last_seen[SIDE_COUNT];
};

/* Whether its processes in NEW are too short for their samples to tell anything. */
bool program_is_brief(const struct program_work *program);

/* One side's samples of one place and stack in one program. */
struct spot {
    const struct code_place *place;
    const struct frame *stack; /* NULL without stacks */
    const struct program_work *program;
    int side;
    double weight;
    struct function_work *function; /* NULL if its program is apart */
};

/* Functions are matched by name alone, since a binary's name often holds a version or a hash. */
struct function_work {
    const char *name;        /* NULL for all that has none in the module */
    const char *module;      /* of its first sample */
    const char *former_name; /* of a function of BASE that it seems to stand for, or NULL */
    bool in_kernel;
    struct sampled sides[SIDE_COUNT];
    struct function_work *merged_into; /* if so, it has no samples left */
};

struct breakdown {
    const struct key_value *key;
    const struct row *rows[SIDE_COUNT]; /* NULL on a side that lacks it */
    size_t repeats[SIDE_COUNT];
    GPtrArray *programs, *functions, *spots;
    struct sampled total[SIDE_COUNT]; /* of the functions */
    struct call_graph *calls;         /* empty but for simulated causes */
    GHashTable *known_functions, *known_spots;
};

/* Its weight in one repeat; negative in BASE. */
static inline double spot_gain(const struct breakdown *row, const struct spot *spot)
{
    return (spot->side == IN_NEW ? spot->weight : -spot->weight) / (double)row->repeats[spot->side];
}

/* Causes need lines, and take an added program as a whole. Contents do neither. */
enum breakdown_purpose { FOR_CAUSES, FOR_CONTENTS };

struct breakdowns {
    enum breakdown_purpose purpose;
    struct pool *pool;
    GPtrArray *rows;           /* of struct breakdown */
    GHashTable *by_row;        /* the same, by BASE's row, or else by NEW's */
    const struct whole *whole; /* if the one row is that, and has no key */
    const struct table *tables[SIDE_COUNT];
    const char *events[SIDE_COUNT]; /* that each side sampled, or NULL */
    bool have_stacks[SIDE_COUNT];
    double lost_share; /* of the samples, on the side that lost more */
};

/* `keys` lists keys of either side. The datasets were read with NEEDS_SAMPLES. */
struct breakdowns *breakdowns_gather(struct sides *sides, GPtrArray *keys,
                                     enum breakdown_purpose purpose, GError **error);
/* For its causes. */
struct breakdowns *breakdowns_gather_whole(struct sides *sides, const struct whole *whole,
                                           GError **error);
void breakdowns_free(struct breakdowns *breakdowns);
typedef struct breakdowns Breakdowns;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Breakdowns, breakdowns_free)

/* NULL if it was not asked for. */
struct breakdown *breakdowns_find(const struct breakdowns *breakdowns, const struct key_value *key);
