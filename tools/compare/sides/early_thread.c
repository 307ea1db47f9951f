#include "compare/sides/early_thread.h"

#include "compare/gates.h"
#include "records/numbers.h"
#include "symbols/sample_lines.h"

/* For each process. A fork of CTest loses about 14, and a program after its exec about 4. */
static const double MOST_FAULTS_TAKEN = 24;

/* Only that release lacks the field. */
static bool is_of_first_release(const struct program *program)
{
    return usage_unpack(program->end->usage).fields[USAGE_PROGRAM_BLOCKS_OUT] == RECORD_UNKNOWN;
}

bool early_thread_ran_in(const struct dataset *dataset)
{
    bool had_thread = false;
    for (guint i = 0; i < dataset->programs->len; i++) {
        const struct program *program = dataset->programs->pdata[i];
        if (!program->end || !program->end->usage || program_is_outside(program))
            continue;
        if (!is_of_first_release(program))
            return false;
        had_thread = had_thread || program->traits->interval_ms > 0 ||
                     sampling_of(dataset, program).rate_hz > 0;
    }
    return had_thread;
}

double early_thread_most_taken(const struct measure *measure, const struct table *table,
                               const struct row *row)
{
    return MOST_FAULTS_TAKEN * amount_per_fault(measure) * (double)row->sums.processes /
           (double)table->repeat_count;
}
