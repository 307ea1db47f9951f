/* What rows are told apart by. A key is a `struct key` that is registered with REGISTER(). */
#pragma once

#include "records/dataset.h"
#include "records/frame.h"
#include "support/registry.h"
#include "table/slices.h"

enum { KEY_MOST_FIELDS = 5, GROUPING_MOST_KEYS = 8 };

struct key_value {
    /* Texts are interned in the dataset's pool. Seconds are stored as microseconds. */
    enum { VALUE_NULL, VALUE_TEXT, VALUE_NUMBER, VALUE_SECONDS, VALUE_STACK } kind;
    union {
        const char *text;
        int64_t number;
        const struct frame *stack; /* its frames have a name, and no module */
    };
};

struct key_use;

struct key_value value_of_text(const char *interned);
/* The id of a process, as records spell it. */
struct key_value value_of_id(const struct key_use *use, uint64_t id);
/* A negative number gives null. */
struct key_value value_of_number(int64_t number);

/* One member of a row's "key" in JSON, and one column in a table. */
struct key_field {
    const char *name;
    enum {
        FIELD_ALWAYS,
        FIELD_IF_KNOWN,  /* it only describes its row; tables leave it out when it is null in all */
        FIELD_IF_VARIED, /* tables leave it out when all the rows agree */
        FIELD_JSON_ONLY,
    } shown;
    const char *null_text; /* what tables show for null; by default "(none)" */
};

/* What a key keeps while one table is built. */
struct key_use {
    const struct key *key;
    size_t place;     /* in its grouping: the earlier keys lie just before it */
    char *argument;   /* "L2" in "cache=L2", or NULL */
    bool needs_split; /* counts do; samples know their CPU and thread without one */
    bool by_thread;   /* the grouping's rows are each of one thread */
    const struct dataset *dataset;
    void *state;
    GDestroyNotify free_state;
    const char *doubt; /* for a note, by when the state is gone */
};

struct key {
    const char *name;
    struct key_field fields[KEY_MOST_FIELDS];
    unsigned needs; /* enum dataset_needs. With NEEDS_SAMPLES, counts have no value for the key. */
    enum split split;
    bool takes_argument;
    bool is_ordered;          /* rows are listed in its order, and not by cost */
    bool is_one_off;          /* its values do not recur from repeat to repeat */
    bool shows_weighted_wall; /* its rows are steps that a job may have waited for */
    /* Optional. It refuses a bad argument before any command is run or record is read. */
    gboolean (*check_argument)(const char *argument, GError **error);
    /* Optional. It refuses records that lack what the key needs, and names the remedy. */
    gboolean (*prepare)(struct key_use *use, GError **error);
    /* Sets one value for each field; they start as null. */
    void (*find)(const struct key_use *use, const struct slice *slice, struct key_value *values);
    /* Optional. Gives the rows their parts of a slice of counts that has several of its values. */
    void (*cut)(const struct key_use *use, const struct slice *slice, slice_visitor *visit,
                void *context);
};

DECLARE_REGISTRY(key);

struct row;
struct table;

/* Sees each slice of counts that enters a row, for what a row does not add up. */
struct slice_watcher {
    void (*see)(void *context, const struct table *table, const struct row *row,
                const struct slice *slice);
    void *context;
};

struct grouping {
    size_t count;
    struct key_use keys[GROUPING_MOST_KEYS];
    unsigned needs; /* with NEEDS_SAMPLES, the rows add up samples */
    enum split split;
    bool omits_callers;           /* even with stacks, its rows have only their own samples */
    bool has_weighted_wall;       /* it takes time and memory, so a key or the caller must ask */
    struct slice_watcher watcher; /* optional */
};

/* From a list like "exe,cache=L2". */
gboolean grouping_parse(struct grouping *grouping, const char *list, GError **error);
void grouping_clear(struct grouping *grouping);
/* A new string: the list that grouping_parse() takes, with a space after each comma. */
char *grouping_spell(const struct grouping *grouping);
bool grouping_has(const struct grouping *grouping, const char *key_name);
/* The rows add up counts, unless one of the keys is for samples alone. */
bool grouping_has_counts(const struct grouping *grouping);

/* How its slices are cut. */
enum split grouping_split(const struct grouping *grouping);

#define NO_OUTER_LINES                                                              \
    "--by line=outer needs the inlined calls, which a simulation does not record\n" \
    "try --by symbol,line, which lists inlined lines under the function that holds them"

/* Refuses the key if any program was simulated, which no split or interval would mend. */
gboolean key_require_real_run(const struct key_use *use, GError **error);
/* Refuses the key unless some program was recorded with its split. */
gboolean key_require_split(struct key_use *use, GError **error);
