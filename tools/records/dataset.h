/* Everything that some PATHs hold, in an order that does not depend on how it was stored. */
#pragma once

#include "records/model.h"
#include "support/pool.h"

#include <jansson.h>

/* What takes too much memory to be kept unless it is asked for. */
enum dataset_needs {
    NEEDS_ARGUMENTS = 1 << 0,
    NEEDS_SAMPLES = 1 << 1, /* and the other raw lines that have an "id" */
};

/* A line that is no start, reading or spawn. It is kept as text, and parsed when it is asked for.
 */
struct raw_line {
    const char *type;
    uint64_t id; /* of the process that it is about, or 0 */
    const char *text;
};

struct dataset {
    struct pool *pool;
    GPtrArray *programs; /* by id and number */
    GPtrArray *readings;
    GArray *processes; /* by id */
    GArray *raw_lines; /* by type, id and text */
    GArray *runs;      /* see records/runs.h */
    uint64_t run;      /* the only one that was read, or 0 */
};

/* With a `run` other than 0, the processes of other runs are left out. */
struct dataset *dataset_read(const char *const *paths, unsigned needs, uint64_t run,
                             GError **error);
void dataset_free(struct dataset *dataset);
typedef struct dataset Dataset;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dataset, dataset_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Refuses a dataset without processes, and says what the PATHs held instead. */
gboolean dataset_require_processes(const struct dataset *dataset, const char *const *paths,
                                   GError **error);

size_t dataset_count_incomplete(const struct dataset *dataset);
const struct process *dataset_find_process(const struct dataset *dataset, uint64_t id);

static inline guint dataset_index_of(const struct dataset *dataset, const struct process *process)
{
    return (guint)(process - (const struct process *)dataset->processes->data);
}

/* A new array of the raw lines of one type that are about the process `id`, or with 0 about none.
 */
json_t *dataset_lines(const struct dataset *dataset, const char *type, uint64_t id);
/* An id in such a line, such as its "run"; 0 if it has none. */
uint64_t line_hex_id(const json_t *line, const char *key);
/* "FILE: line 3 is cut short". */
char *damage_describe(const json_t *damage);
