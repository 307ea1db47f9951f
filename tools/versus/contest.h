/* What `versus` was asked to do, and the pair of jobs that does it. */
#pragma once

#include "compare/request.h"
#include "versus/side.h"
#include "versus/side_log.h"
#include "versus/time_limit.h"

struct contest {
    const char *commands[SIDE_COUNT]; /* for sh -c */
    const char *folder;
    unsigned rounds; /* 0 to go on until all is decided */
    bool in_turns, stacks, simulates;
    bool is_warming_up; /* which is never simulated */
    char *include, *exclude;
    int cpu; /* that the sides share, unless they take turns */
    struct time_limit limit;
    struct compare_request *request;
    struct side_log *logs[SIDE_COUNT];
};

/* Exact counts gain nothing from it. */
static inline bool contest_shares_cpu(const struct contest *contest)
{
    return !contest->in_turns && !contest->simulates;
}

/* Jobs that are ready to run, and record into `folder`/base and `folder`/new. */
void contest_prepare_jobs(struct contest *contest, const char *folder, struct job jobs[SIDE_COUNT]);

static inline const char *job_folder(const struct job *job)
{
    return settings_get(&job->setup->settings, SETTING_DIR);
}

/* Of the jobs' records as they stand. */
struct comparison *contest_compare(const struct contest *contest, const struct job jobs[SIDE_COUNT],
                                   bool with_causes, GError **error);
