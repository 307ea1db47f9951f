#include "launch/observer.h"

#include "core/files.h"
#include "core/json_text.h"
#include "core/record_lines.h"
#include "core/topology.h"
#include "launch/pmus.h"
#include "support/messages.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

enum { LINES_SIZE = 64 * 1024 * 1024 };

/* Counters with an enabled time of their own. Each gets a record, and so is scaled by itself. */
struct post {
    struct counter_set set;
    struct event_plan *own_plan; /* NULL where it has the setup's */
    struct raw_count *written;   /* for each counter, what earlier records hold */
    pid_t tid;                   /* 0 unless it is one thread's */
    char name[32];
};

struct observer {
    const struct setup *setup;
    const struct observer_plan *plan;
    GArray *posts;
    struct rlimit descriptors; /* as we were given it */
    uint64_t started_us, begin_us, end_us;
    struct text lines;
};

static size_t counter_count(const struct post *post)
{
    return post->set.cpu_count * post->set.plan->count;
}

static void clear_post(gpointer data)
{
    struct post *post = data;
    counters_close(&post->set);
    g_free(post->set.counters);
    g_free(post->own_plan);
    g_free(post->written);
}

static struct post *add_post(struct observer *observer, struct event_plan *own_plan,
                             const struct counter_target *target)
{
    const struct event_plan *plan = own_plan ? own_plan : &observer->setup->plan;
    size_t count = counters_needed(plan, target);
    struct post post = {.own_plan = own_plan, .written = g_new0(struct raw_count, count)};
    counters_open(&post.set, g_new(struct counter, count), plan, target);
    g_array_append_val(observer->posts, post);
    return &g_array_index(observer->posts, struct post, observer->posts->len - 1);
}

/* A thread that has ended keeps the name that it had. */
static void read_name(struct post *post)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/comm", post->tid);
    TEXT_ON_STACK(name, sizeof post->name);
    if (post->tid && file_read(&name, path) == 0)
        g_strlcpy(post->name, name.data, sizeof post->name);
}

static bool has_error(const struct post *post, int error)
{
    for (size_t i = 0; i < counter_count(post); i++)
        if (post->set.counters[i].error == error)
            return true;
    return false;
}

static void add_thread(const char *tid, void *context)
{
    struct observer *observer = context;
    struct counter_target target = {(pid_t)strtol(tid, NULL, 10), .scope = SCOPE_TREE};
    struct post *post = add_post(observer, NULL, &target);
    post->tid = target.pid;
    read_name(post);
    if (has_error(post, -ESRCH))
        g_array_remove_index(observer->posts, observer->posts->len - 1);
}

static void add_process(const char *pid, void *observer)
{
    g_autofree char *tasks = g_strconcat("/proc/", pid, "/task", NULL);
    if (g_ascii_isdigit(pid[0]))
        folder_each(tasks, add_thread, observer);
}

static void add_posts(struct observer *observer, pid_t child)
{
    const struct observer_plan *plan = observer->plan;
    if (plan->scope == OBSERVE_THREADS) {
        folder_each("/proc", add_process, observer);
    } else if (plan->scope == OBSERVE_CPUS) {
        g_autoptr(GHashTable) pmus = pmus_read("/sys");
        for (const int *cpu = plan->cpus; cpu < plan->cpus + plan->cpu_count; cpu++)
            add_post(observer, pmus_narrow_plan(pmus, &observer->setup->plan, *cpu),
                     &(struct counter_target){-1, .cpus = cpu, .cpu_count = 1});
    } else {
        add_post(observer, NULL,
                 &(struct counter_target){child, SCOPE_TREE, true,
                                          plan->scope == OBSERVE_TREE ? NULL : plan->cpus,
                                          .cpu_count = plan->cpu_count});
    }
}

/* Counts of only a part would pass for the whole. */
static void require_all_posts(const struct observer *observer, pid_t child)
{
    bool is_full = false, is_denied = false;
    for (guint i = 0; i < observer->posts->len; i++) {
        const struct post *post = &g_array_index(observer->posts, struct post, i);
        is_full |= has_error(post, -EMFILE) || has_error(post, -ENFILE);
        is_denied |= observer->plan->scope >= OBSERVE_CPUS && has_error(post, -EACCES);
    }
    if (!is_full && !is_denied)
        return;
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    if (is_full)
        fail("there is a counter for each event on each CPU or thread, and the limit of %ju "
             "descriptors leaves no room\ncount fewer events, or raise `ulimit -Hn`",
             (uintmax_t)observer->descriptors.rlim_max);
    fail("cannot count the whole system: that takes root, CAP_PERFMON, or "
         "kernel.perf_event_paranoid at 0 or lower\n"
         "leave out -a and -C to count the command's own processes, on each CPU if you wish");
}

struct observer *observer_open(const struct setup *setup, const struct observer_plan *plan,
                               pid_t child)
{
    struct observer *observer = g_new(struct observer, 1);
    *observer = (struct observer){setup, plan, g_array_new(FALSE, FALSE, sizeof(struct post)),
                                  .lines = text_over(g_malloc(LINES_SIZE), LINES_SIZE)};
    g_array_set_clear_func(observer->posts, clear_post);
    /* The child has its limit already. */
    getrlimit(RLIMIT_NOFILE, &observer->descriptors);
    rlim_t most = observer->descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){most, most});
    add_posts(observer, child);
    require_all_posts(observer, child);
    return observer;
}

void observer_close(struct observer *observer)
{
    g_array_unref(observer->posts);
    setrlimit(RLIMIT_NOFILE, &observer->descriptors);
    g_free(observer->lines.data);
    g_free(observer);
}

void observer_start(struct observer *observer)
{
    observer->started_us = observer->end_us = (uint64_t)g_get_monotonic_time();
    for (guint i = 0; observer->plan->scope >= OBSERVE_CPUS && i < observer->posts->len; i++)
        counters_enable(&g_array_index(observer->posts, struct post, i).set);
}

uint64_t observer_read(struct observer *observer)
{
    for (guint i = 0; i < observer->posts->len; i++)
        counters_read(&g_array_index(observer->posts, struct post, i).set);
    observer->begin_us = observer->end_us;
    observer->end_us = (uint64_t)g_get_monotonic_time();
    for (guint i = 0; i < observer->posts->len; i++)
        read_name(&g_array_index(observer->posts, struct post, i));
    return observer->end_us - observer->started_us;
}

/* CPUs are read one after another, so a difference of their times can look like multiplexing. Only
 * their totals since the start tell for sure. */
static void subtract_written(struct post *post, struct counter *fresh)
{
    size_t codes = post->set.plan->count;
    for (size_t code = 0; code < codes; code++) {
        struct raw_count total = counters_total(&post->set, code).count;
        for (size_t i = code; i < counter_count(post); i += codes) {
            struct raw_count now = fresh[i].count, before = post->written[i];
            fresh[i].count =
                (struct raw_count){now.value - before.value, now.enabled_ns - before.enabled_ns,
                                   now.running_ns - before.running_ns};
            if (total.running_ns >= total.enabled_ns)
                fresh[i].count.enabled_ns = fresh[i].count.running_ns;
            post->written[i] = now;
        }
    }
}

static void write_post(struct observer *observer, struct post *post, struct start_line start,
                       struct usage usage)
{
    g_autofree struct counter *counters =
        g_memdup2(post->set.counters, counter_count(post) * sizeof *counters);
    subtract_written(post, counters);
    struct counter_set fresh = post->set;
    fresh.counters = counters;
    start.owner.id = machine_new_id();
    start.split = post->tid ? "thread" : fresh.cpus ? "cpu" : NULL;
    line_add_start(&observer->lines, &start, &fresh);
    struct reading_line reading = {start.owner, REASON_EXIT,    observer->end_us,
                                   -1,          .usage = usage, .with_idle_cpus = true};
    if (post->tid)
        line_add_thread_reading(&observer->lines, &reading, post->tid, post->name, &fresh);
    line_add_reading(&observer->lines, &reading, &fresh);
}

void observer_write(struct observer *observer, FILE *records, uint64_t repeat,
                    const struct rusage *usage)
{
    TEXT_ON_STACK(program, 1024);
    text_add(&program, "\"exe\":\"stat\"");
    json_put_string(&program, "host", observer->setup->machine.host);
    json_put_number(&program, "interval_ms", observer->plan->interval_ms);
    /* Only lengths of time are reported, so the monotonic clock serves for the date. */
    struct start_line start = {.repeat = repeat,
                               .program = program.data,
                               .variables = "{}",
                               .date_us = observer->begin_us,
                               .time_us = observer->begin_us};
    for (size_t i = 0; i < USAGE_FIELD_COUNT; i++)
        start.usage.fields[i] = RECORD_UNKNOWN;
    for (guint i = 0; i < observer->posts->len; i++) {
        text_truncate(&observer->lines, 0);
        write_post(observer, &g_array_index(observer->posts, struct post, i), start,
                   usage ? usage_from_rusage(usage) : start.usage);
        fputs(observer->lines.data, records);
    }
}

void observer_write_topology(const struct setup *setup, const struct observer_plan *plan,
                             FILE *records)
{
    g_autofree int *online = g_new(int, TOPOLOGY_MOST_CPUS);
    size_t count = topology_list_cpus(online, "/sys");
    for (size_t i = 0, chosen = 0; i < count; i++) {
        TEXT_ON_STACK(line, 128 * 1024);
        topology_add_line(&line, setup->machine.host, online[i], "/sys");
        bool is_chosen = chosen < plan->cpu_count && plan->cpus[chosen] == online[i];
        chosen += is_chosen;
        text_truncate(&line, line.length - strlen("}\n"));
        json_put_flag(&line, "left_out", !is_chosen);
        line_end(&line);
        fputs(line.data, records);
    }
}
