/* Everything that some PATHs hold, in an order that does not depend on how it was stored. */
#pragma once

#include "records/batch.h"
#include "records/json_values.h"
#include "records/model.h"
#include "records/runs.h"
#include "support/pool.h"

/* What takes too much memory to be kept unless it is asked for. */
enum dataset_needs {
    NEEDS_ARGUMENTS = 1 << 0,
    NEEDS_SAMPLES = 1 << 1, /* the batches, and the raw lines that have an "id" */
};

/* A line that is no start, reading, spawn or batch. It is kept as text, and parsed when it is asked
 * for.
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
    GArray *processes;                                        /* by id */
    GArray *raw_lines;                                        /* by type, id and text */
    GPtrArray *sample_batches, *frame_batches, *name_batches; /* by id, program and hash */
    GArray *runs;                                             /* by id and repeat */
    uint64_t run;                                             /* the only one that was read, or 0 */
};

/* With a `run` other than 0, the processes of other runs are left out. */
struct dataset *dataset_read(const char *const *paths, unsigned needs, uint64_t run,
                             GError **error);
void dataset_free(struct dataset *dataset);
typedef struct dataset Dataset;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dataset, dataset_free)

/* Frees nearly all of its memory. What stays is the runs, all that was interned, and for each run,
 * host and CPU model a program that has only those and their earliest date. */
void dataset_unload(struct dataset *dataset);
/* Reads records in place of what it holds. Equal strings are the same pointers as before. */
gboolean dataset_reload(struct dataset *dataset, const char *const *paths, unsigned needs,
                        GError **error);

/* Refuses a dataset without processes, and says what the PATHs held instead. */
gboolean dataset_require_processes(const struct dataset *dataset, const char *const *paths,
                                   GError **error);

/* False after `args = off`, and without NEEDS_ARGUMENTS. */
bool dataset_has_arguments(const struct dataset *dataset);
size_t dataset_count_incomplete(const struct dataset *dataset);
const struct process *dataset_find_process(const struct dataset *dataset, uint64_t id);

static inline guint dataset_index_of(const struct dataset *dataset, const struct process *process)
{
    return (guint)(process - (const struct process *)dataset->processes->data);
}

/* A new array of the raw lines of one type that are about the process `id`, or with 0 about none.
 */
json_t *dataset_lines(const struct dataset *dataset, const char *type, uint64_t id);

struct index_range {
    guint first, end;
};

/* The program's part of one of the lists of batches. */
struct index_range dataset_batches_of(const GPtrArray *batches, const struct program *program);

/* NULL if it is not recorded. */
const struct run *dataset_find_run(const struct dataset *dataset, uint64_t id, uint32_t repeat);

static inline const struct run *run_at(const struct dataset *dataset, guint index)
{
    return &g_array_index(dataset->runs, struct run, index);
}

/* "FILE: line 3 is cut short". */
char *damage_describe(const json_t *damage);
