#include "stat/stat_schedule.h"

#include "collect/outside/observer.h"
#include "support/messages.h"

/* A counter gives no sign of its task's end, and a thread has a pidfd only from Linux 6.9 on. */
enum { LOOK_AT_TASKS_US = 20000 };

struct schedule {
    struct watcher watcher;
    struct job *job;
    struct watcher *observer;
    struct stat_flags *flags;
    /* Monotonic times in this run; 0 for never. */
    uint64_t enable_us, stop_us, look_us;
};

static uint64_t from_now(uint64_t microseconds)
{
    return (uint64_t)g_get_monotonic_time() + microseconds;
}

static bool has_come(uint64_t moment_us)
{
    return moment_us && moment_us <= from_now(0);
}

static uint64_t earlier(uint64_t left_us, uint64_t right_us)
{
    return left_us && right_us ? MIN(left_us, right_us) : MAX(left_us, right_us);
}

/* As in perf, orders wait until the delay is over. */
static void plan_next(struct schedule *schedule)
{
    schedule->watcher.due_us =
        earlier(schedule->enable_us, earlier(schedule->stop_us, schedule->look_us));
    schedule->watcher.descriptor = schedule->enable_us ? -1 : schedule->flags->control.input;
}

static void announce_switch(const char *event, bool on)
{
    g_autofree char *safe = event ? printable(event) : NULL;
    fprintf(stderr, "Event%s%s %s\n", event ? " " : "s", event ? safe : "",
            on ? "enabled" : "disabled");
}

static void start_time_limit(struct schedule *schedule)
{
    uint64_t limit_ms = schedule->flags->timeout_ms;
    schedule->stop_us = limit_ms ? from_now(limit_ms * 1000) : 0;
}

static void start(struct watcher *watcher)
{
    struct schedule *schedule = (struct schedule *)watcher;
    const struct stat_flags *flags = schedule->flags;
    schedule->enable_us = schedule->stop_us = 0;
    schedule->look_us = flags->tasks.ids && !flags->command[0] ? from_now(LOOK_AT_TASKS_US) : 0;
    if (flags->delay_ms != 0)
        announce_switch(NULL, false);
    if (flags->delay_ms > 0) {
        schedule->enable_us = from_now((uint64_t)flags->delay_ms * 1000);
        observer_hold_clock(schedule->observer);
    } else {
        start_time_limit(schedule);
    }
    plan_next(schedule);
}

static void end_delay(struct schedule *schedule)
{
    schedule->enable_us = 0;
    observer_restart_clock(schedule->observer);
    observer_switch(schedule->observer, NULL, true);
    announce_switch(NULL, true);
    start_time_limit(schedule);
}

static void list_events(const GArray *items)
{
    for (guint i = 0; i < items->len; i++) {
        const struct perf_item *item = &g_array_index(items, struct perf_item, i);
        g_autofree char *safe = printable(perf_item_title(item));
        if (!item->is_hidden)
            fprintf(stderr, "%s\n", safe);
    }
}

/* By the name that it was given, or that it is printed with. NULL if there is no such counter. */
static const char *find_event(const GArray *items, const char *name)
{
    for (guint i = 0; i < items->len; i++) {
        const struct perf_item *item = &g_array_index(items, struct perf_item, i);
        if (!item->is_time && !item->is_hidden &&
            (strcmp(item->name, name) == 0 || strcmp(perf_item_title(item), name) == 0))
            return item->name;
    }
    return NULL;
}

static void switch_events(const struct schedule *schedule, const char *name, bool on)
{
    const char *event = name ? find_event(schedule->flags->style.items, name) : NULL;
    if (name && !event) {
        notice("--control: '%s' is not among the events; `evlist` names them", name);
        return;
    }
    /* Writing an interval takes time, which is no part of what is to be counted. */
    if (on)
        observer_cut_interval(schedule->observer);
    observer_switch(schedule->observer, event, on);
    announce_switch(name, on);
    if (!on)
        observer_cut_interval(schedule->observer);
}

static void obey(struct control_order order, void *context)
{
    const struct schedule *schedule = context;
    if (order.verb == CONTROL_LIST)
        list_events(schedule->flags->style.items);
    else if (order.verb != CONTROL_NOTHING)
        switch_events(schedule, order.event, order.verb == CONTROL_ENABLE);
}

static void wake(struct watcher *watcher)
{
    struct schedule *schedule = (struct schedule *)watcher;
    if (watcher->descriptor >= 0)
        stat_control_serve(&schedule->flags->control, obey, schedule);
    if (has_come(schedule->enable_us))
        end_delay(schedule);
    if (has_come(schedule->stop_us)) {
        schedule->stop_us = 0;
        job_stop(schedule->job);
    }
    if (has_come(schedule->look_us)) {
        schedule->look_us = from_now(LOOK_AT_TASKS_US);
        if (!tasks_any_alive(&schedule->flags->tasks))
            job_stop(schedule->job);
    }
    plan_next(schedule);
}

static void stop(struct watcher *watcher)
{
    const struct schedule *schedule = (struct schedule *)watcher;
    if (schedule->enable_us && !stat_flags_share_stderr_with_a_parser(schedule->flags))
        notice("the run ended before the delay of %jd ms, so nothing was counted; give -D less",
               (intmax_t)schedule->flags->delay_ms);
}

void stat_schedule_add(struct job *job, struct watcher *observer, struct stat_flags *flags)
{
    struct schedule *schedule = g_new(struct schedule, 1);
    *schedule = (struct schedule){{.start = start, .wake = wake, .stop = stop, .descriptor = -1},
                                  job,
                                  observer,
                                  .flags = flags};
    job_add_watcher(job, &schedule->watcher);
}
