#include "versus/time_limit.h"

#include <signal.h>

/* A run may take FACTOR times the longest one that has ended, and a margin. One that failed may
 * have done none of the work, and so tells little. */
enum { FACTOR = 10, MARGIN_S = 15, MARGIN_AFTER_FAILURES_S = 600 };
/* How often a limit that the other side may yet set is looked at; and the time to die in. */
enum { CHECK_US = G_USEC_PER_SEC / 4, LAST_WORDS_US = 2 * G_USEC_PER_SEC };

struct guard {
    struct watcher watcher;
    struct time_limit *limit;
    struct job *job;
    uint64_t taken_us;
};

static uint64_t allowed_us(const struct time_limit *limit)
{
    if (limit->given_us || !limit->longest_us)
        return limit->given_us ? limit->given_us : UINT64_MAX;
    uint64_t margin_s = limit->any_succeeded ? MARGIN_S : MARGIN_AFTER_FAILURES_S;
    return FACTOR * limit->longest_us + margin_s * G_USEC_PER_SEC;
}

static void look_again_in(struct watcher *watcher, uint64_t delay_us)
{
    watcher->due_us = (uint64_t)g_get_monotonic_time() + delay_us;
}

static void start(struct watcher *watcher)
{
    ((struct guard *)watcher)->taken_us = 0;
    look_again_in(watcher, CHECK_US);
}

static void check(struct watcher *watcher)
{
    struct guard *guard = (struct guard *)watcher;
    struct job *job = guard->job;
    /* Not by the clock: while we are suspended, the sides wait for us. */
    guard->taken_us += CHECK_US;
    if (guard->taken_us >= allowed_us(guard->limit)) {
        child_send_signal(&job->child, job->outcome.timed_out ? SIGKILL : SIGTERM);
        job->outcome.timed_out = true;
    }
    look_again_in(watcher, job->outcome.timed_out ? LAST_WORDS_US : CHECK_US);
}

/* What is left of it would share the CPU with every later run, or outlive a Ctrl-C. */
static void stop(struct watcher *watcher)
{
    const struct job *job = ((struct guard *)watcher)->job;
    if (job->outcome.timed_out)
        child_send_signal(&job->child, SIGKILL);
    else if (job->outcome.interrupted_by)
        child_send_signal(&job->child, SIGTERM);
}

static void finish(struct watcher *watcher, const struct outcome *outcome)
{
    struct time_limit *limit = ((struct guard *)watcher)->limit;
    if (outcome->timed_out)
        return;
    limit->longest_us = MAX(limit->longest_us, outcome->wall_us);
    limit->any_succeeded |= outcome->status == 0;
}

void time_limit_watch(struct time_limit *limit, struct job *job)
{
    struct guard *guard = g_new(struct guard, 1);
    *guard =
        (struct guard){{NULL, start, check, stop, finish, .descriptor = -1}, limit, .job = job};
    job_add_watcher(job, &guard->watcher);
}
