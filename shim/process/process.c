#include "process/process.h"

#include "core/base/sys.h"
#include "counting/cpu_split.h"
#include "counting/host_threads.h"
#include "counting/stopped_counters.h"
#include "primitives/claim.h"
#include "primitives/futex.h"
#include "recording/children.h"
#include "recording/descriptors.h"
#include "recording/record_file.h"
#include "recording/usage.h"
#include "sampling/sampler.h"
#include "signals/fatal_signals.h"
#include "ticker/ticker.h"

#include <string.h>

struct process self;

static struct {
    struct counter *storage;
    size_t storage_count;
    atomic_bool started;
    bool in_exec;
    pid_t ended_by; /* the thread that wrote the last reading */
    atomic_bool dying_of_signal;
} life;

bool process_is_recorded(void)
{
    return self.pid && self.pid == sys_getpid();
}

static struct start_line describe_start(struct line_owner owner, uint64_t parent, pid_t pid,
                                        bool forked)
{
    long ppid = sys_call(SYS_getppid); /* which a seccomp filter may refuse */
    return (struct start_line){.owner = owner,
                               .parent = parent,
                               .run = self.handoff.run,
                               .repeat = self.handoff.repeat,
                               .pid = pid,
                               .ppid = ppid > 0 ? (pid_t)ppid : 0,
                               .origin = forked ? "fork" : "exec",
                               .program = self.program,
                               .variables = self.variables,
                               .problem = self.problem,
                               .date_us = sys_clock_us(CLOCK_REALTIME),
                               .time_us = sys_clock_us(CLOCK_MONOTONIC)};
}

static bool splits_by(const char *what)
{
    return strcmp(settings_get(&self.settings, SETTING_SPLIT), what) == 0;
}

static void note_problem(struct start_line *start, const char *problem)
{
    if (!start->problem)
        start->problem = problem;
}

static void open_counters(const struct counter_target *target, bool have_room)
{
    size_t count = counters_needed(&self.plan, target);
    if (count > life.storage_count) {
        life.storage = arena_take(&self.arena, count * sizeof *life.storage);
        life.storage_count = count;
    }
    if (have_room)
        counters_open(&self.counters, life.storage, &self.plan, target);
    else
        counters_decline(&self.counters, life.storage, &self.plan, -EMFILE);
    descriptors_watch(&life.storage->fd, sizeof *life.storage, count);
}

/* The record comes first, since growing the table of descriptors is slow once there are two
 * threads; then our thread, so that the counters do not follow it. */
static int open_all(struct start_line *start, bool after_exec)
{
    /* The record, and one more for a fork's moment with two. */
    size_t others = 2 + sampler_descriptors();
    struct counter_target target = {.scope = SCOPE_PROCESS, .keep = descriptors_keep};
    if (splits_by("cpu"))
        note_problem(start, cpu_split_plan(&target, others));
    bool by_thread = splits_by("thread");
    bool have_room =
        descriptors_begin((by_thread ? 2 : 1) * counters_needed(&self.plan, &target) + others);
    int error = record_file_open(after_exec, start->date_us);
    if (!error) {
        if (ticker_is_wanted() && !ticker_start(start))
            note_problem(start, "no thread could be started for intervals or samples");
        open_counters(&target, have_room);
        if (by_thread && have_room)
            threads_start();
        sampler_open();
        start->split = target.cpus ? "cpu" : by_thread ? "thread" : NULL;
    }
    descriptors_end();
    return error;
}

void process_enable(void)
{
    sampler_enable();
    counters_enable(&self.counters);
    threads_enable_own();
}

int process_start(bool after_exec)
{
    struct handoff *handoff = &self.handoff;
    if (!after_exec) {
        handoff->parent = handoff->id;
        handoff->id = machine_new_id();
        handoff->next_program = 0;
    }
    self.pid = sys_getpid();
    self.owner = (struct line_owner){handoff->id, handoff->next_program++};
    handoff->pid = (uint64_t)self.pid;
    struct start_line start = describe_start(self.owner, handoff->parent, self.pid, self.forked);
    if (settings_number(&self.settings, SETTING_INTERVAL)) {
        handoff->epoch_us = handoff->epoch_us ? handoff->epoch_us : start.date_us;
        start.epoch_us = handoff->epoch_us;
    }

    int error = open_all(&start, after_exec);
    children_update();
    if (error) {
        self.pid = 0;
        return error;
    }

    start.usage = usage_at_start(self.forked);
    struct text line = arena_text(&self.arena);
    line_add_start(&line, &start, &self.counters);
    record_file_append(&line);
    if (self.counters.cpus)
        cpu_split_write_topology(self.counters.cpus, self.counters.cpu_count);
    usage_count_blocks(true);
    process_enable();
    life.started = true;
    return 0;
}

void process_restart(void)
{
    if (!self.loaded)
        return;
    if (!self.admitted) {
        self.handoff.pid = 0;
        children_update();
        return;
    }
    uint64_t mask = signal_mask_block_all();
    claim_reset();
    /* Another thread may have had the limit raised. */
    descriptors_end();
    life.started = false;
    life.in_exec = false;
    life.dying_of_signal = false;
    life.ended_by = 0;
    self.forked = true;
    sampler_forget();
    threads_forget();
    counters_close(&self.counters);
    if (self.handoff.sandboxed)
        process_fall_silent();
    else
        process_start(false);
    signal_mask_restore(mask);
}

static void write_reading(struct reading_line *reading)
{
    threads_read();
    counters_read(&self.counters);
    stopped_counters_mark(&self.counters);
    reading->owner = self.owner;
    reading->time_us = sys_clock_us(CLOCK_MONOTONIC);
    sampler_drain();
    struct text lines = arena_text(&self.arena);
    bool is_last = reading->reason == REASON_EXIT || reading->reason == REASON_SIGNAL ||
                   reading->reason == REASON_EXEC || reading->reason == REASON_SANDBOX;
    reading->usage = usage_now(is_last ? &lines : NULL);
    /* Nothing is read after this, so the write below need not be measured. */
    if (reading->reason == REASON_EXIT)
        usage_count_blocks(false);
    text_truncate(&lines, 0);
    threads_add_readings(&lines, reading);
    line_add_reading(&lines, reading, &self.counters);
    record_file_append(&lines);
}

bool process_may_write(void)
{
    return life.started && !life.ended_by && !life.in_exec;
}

void process_tick(bool with_reading)
{
    struct claim claim;
    if (!claim_take(&claim))
        return;
    /* Samples that our thread could not write stay in their buffers. */
    bool may_write = process_may_write() && record_file_is_held();
    if (may_write && with_reading)
        write_reading(&(struct reading_line){.reason = REASON_INTERVAL});
    else if (may_write)
        sampler_drain();
    claim_release(&claim);
}

void process_read(struct reading_line reading)
{
    struct claim claim;
    if (!claim_take(&claim))
        return;
    if (!life.ended_by)
        write_reading(&reading);
    if (reading.reason == REASON_EXEC || reading.reason == REASON_FAILED_EXEC)
        life.in_exec = reading.reason == REASON_EXEC;
    claim_release(&claim);
}

/* The child of a vfork has the variables of the thread that waits for it. */
static __thread pid_t failed_child __attribute__((tls_model("initial-exec")));

void process_note_failed_child(pid_t pid)
{
    failed_child = pid;
}

/* A child of vfork or clone has no counters, but its usage and its end are still recorded. */
static void record_uncounted_child(enum reading_reason reason, int code)
{
    bool has_only_looked = reason == REASON_EXIT && failed_child == sys_getpid();
    failed_child = 0;
    if (has_only_looked)
        return;
    const size_t size = SETTINGS_ARENA_SIZE / 4;
    struct counter *storage = sys_map(size);
    if (!storage)
        return;
    struct counter_set counters;
    counters_decline(&counters, storage, &self.plan, COUNTER_NEVER_STARTED);
    char *free_space = (char *)(storage + self.plan.count);
    struct text lines = text_over(free_space, size - (size_t)(free_space - (char *)storage));

    struct line_owner owner = {machine_new_id(), 0};
    struct start_line start = describe_start(owner, self.owner.id, sys_getpid(), true);
    struct reading_line reading = {owner, reason, start.time_us, code, .usage = usage_of_child()};
    line_add_start(&lines, &start, &counters);
    line_add_reading(&lines, &reading, &counters);
    record_file_append(&lines);
    sys_call(SYS_munmap, storage, size);
}

void process_end(enum reading_reason reason, int code)
{
    if (!self.pid)
        return;
    if (!process_is_recorded()) {
        record_uncounted_child(reason, code);
        return;
    }
    if (reason == REASON_SIGNAL)
        life.dying_of_signal = true;
    struct claim claim;
    if (!claim_take(&claim))
        return;
    pid_t thread = (pid_t)sys_call(SYS_gettid);
    /* exit() flushes its streams after our handler, and can still die of SIGPIPE. */
    if (!life.ended_by || (life.ended_by == thread && reason == REASON_SIGNAL)) {
        write_reading(&(struct reading_line){.reason = reason, .code = code});
        life.ended_by = thread;
    }
    claim_release(&claim);
    /* Without us, the signal would have ended this thread before it could exit. */
    if (reason == REASON_EXIT && life.dying_of_signal)
        sleep_us(LONGEST_WAIT_US);
}

void process_fall_silent(void)
{
    fatal_signals_disarm();
    self.admitted = false;
    self.pid = 0;
}

void process_speak_again(pid_t pid)
{
    self.pid = pid;
    self.admitted = true;
    process_resume();
    fatal_signals_arm_again();
}

void process_resume(void)
{
    life.ended_by = 0;
}
