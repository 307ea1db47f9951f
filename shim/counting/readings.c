#include "counting/readings.h"

#include "core/base/sys.h"
#include "counting/host_threads.h"
#include "counting/stopped_counters.h"
#include "primitives/claim.h"
#include "primitives/futex.h"
#include "recording/clock.h"
#include "recording/record_file.h"
#include "recording/self.h"
#include "recording/usage.h"
#include "sampling/sampler.h"
#include "simulation/dumps.h"

static atomic_bool dying_of_signal;

static void write_reading(struct reading_line *reading)
{
    host_threads_read();
    counters_read(&self.counters);
    stopped_counters_mark(&self.counters);
    reading->owner = self.owner;
    reading->time_us =
        reading->reason == REASON_INTERVAL ? sys_clock_us(CLOCK_MONOTONIC) : clock_now_us();
    /* Without its place in time, it would spoil the readings before it. */
    if (!reading->time_us)
        return;
    sampler_drain();
    struct text lines = arena_text(&self.arena);
    bool is_last = reading->reason == REASON_EXIT || reading->reason == REASON_SIGNAL ||
                   reading->reason == REASON_EXEC || reading->reason == REASON_SANDBOX;
    reading->usage = usage_now(is_last ? &lines : NULL);
    /* Nothing is read after this, so the write below need not be measured. */
    if (reading->reason == REASON_EXIT)
        usage_count_blocks(false);
    text_truncate(&lines, 0);
    host_threads_add_readings(&lines, reading);
    line_add_reading(&lines, reading, host_threads_totals());
    if (self.simulated)
        dumps_take(&lines);
    else
        record_file_append(&lines);
}

void readings_tick(bool with_reading)
{
    struct claim claim;
    if (!claim_take(&claim))
        return;
    /* Samples that our thread could not write stay in their buffers. */
    bool may_write = self_may_write() && record_file_is_held();
    if (may_write && with_reading)
        write_reading(&(struct reading_line){.reason = REASON_INTERVAL});
    else if (may_write)
        sampler_drain();
    claim_release(&claim);
}

void readings_take(struct reading_line reading)
{
    struct claim claim;
    if (!claim_take(&claim))
        return;
    if (!self.ended_by)
        write_reading(&reading);
    if (reading.reason == REASON_EXEC || reading.reason == REASON_FAILED_EXEC)
        self.in_exec = reading.reason == REASON_EXEC;
    claim_release(&claim);
}

/* The child of a vfork has the variables of the thread that waits for it. */
static __thread pid_t failed_child __attribute__((tls_model("initial-exec")));

void readings_note_failed_child(pid_t pid)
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
    struct start_line start = self_describe_start(owner, self.owner.id, sys_getpid(), true);
    struct reading_line reading = {owner, reason, start.time_us, code, .usage = usage_of_child()};
    line_add_start(&lines, &start, &counters);
    line_add_reading(&lines, &reading, &counters);
    record_file_append(&lines);
    sys_call(SYS_munmap, storage, size);
}

void readings_take_last(enum reading_reason reason, int code)
{
    if (!self.pid)
        return;
    if (!self_is_recorded()) {
        record_uncounted_child(reason, code);
        return;
    }
    if (reason == REASON_SIGNAL)
        dying_of_signal = true;
    struct claim claim;
    if (!claim_take(&claim))
        return;
    pid_t thread = (pid_t)sys_call(SYS_gettid);
    /* exit() flushes its streams after our handler, and can still die of SIGPIPE. */
    if (!self.ended_by || (self.ended_by == thread && reason == REASON_SIGNAL)) {
        write_reading(&(struct reading_line){.reason = reason, .code = code});
        self.ended_by = thread;
    }
    claim_release(&claim);
    /* Without us, the signal would have ended this thread before it could exit. */
    if (reason == REASON_EXIT && dying_of_signal)
        sys_sleep_us(LONGEST_WAIT_US);
}

void readings_resume(void)
{
    self.ended_by = 0;
}

void readings_forget(void)
{
    self.started = false;
    self.in_exec = false;
    dying_of_signal = false;
    self.ended_by = 0;
}
