#include "process.h"

#include "children.h"
#include "claim.h"
#include "core/sys.h"
#include "descriptors.h"
#include "record_file.h"
#include "usage.h"

#include <stdatomic.h>

struct process self;

static struct {
    struct counter *storage;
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
    return (struct start_line){.owner = owner,
                               .parent = parent,
                               .run = self.handoff.run,
                               .repeat = self.handoff.repeat,
                               .pid = pid,
                               .ppid = (pid_t)sys_call(SYS_getppid),
                               .origin = forked ? "fork" : "exec",
                               .program = self.program,
                               .variables = self.variables,
                               .problem = self.problem,
                               .date_us = sys_clock_us(CLOCK_REALTIME),
                               .time_us = sys_clock_us(CLOCK_MONOTONIC)};
}

static void open_counters(bool have_room)
{
    if (!life.storage)
        life.storage = arena_take(&self.arena, self.plan.count * sizeof *life.storage);
    struct counter_target target = {.scope = SCOPE_PROCESS, .keep = descriptors_keep};
    if (have_room)
        counters_open(&self.counters, life.storage, &self.plan, &target);
    else
        counters_decline(&self.counters, life.storage, &self.plan, -EMFILE);
    descriptors_watch(&life.storage->fd, sizeof *life.storage, self.plan.count);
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

    /* One more for a fork's moment with two records. */
    bool have_room = descriptors_begin(self.plan.count + 2);
    int error = record_file_open(after_exec, start.date_us);
    if (!error)
        open_counters(have_room);
    descriptors_end();
    children_update();
    if (error) {
        self.pid = 0;
        return error;
    }

    start.usage = usage_at_start(self.forked);
    struct text line = arena_text(&self.arena);
    line_add_start(&line, &start, &self.counters);
    record_file_append(&line);
    counters_enable(&self.counters);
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
    life.in_exec = false;
    life.dying_of_signal = false;
    life.ended_by = 0;
    self.forked = true;
    counters_close(&self.counters);
    process_start(false);
    signal_mask_restore(mask);
}

static void write_reading(struct reading_line *reading)
{
    counters_read(&self.counters);
    reading->owner = self.owner;
    reading->time_us = sys_clock_us(CLOCK_MONOTONIC);
    struct text lines = arena_text(&self.arena);
    bool is_last = reading->reason == REASON_EXIT || reading->reason == REASON_SIGNAL ||
                   reading->reason == REASON_EXEC;
    reading->usage = usage_now(is_last ? &lines : NULL);
    text_truncate(&lines, 0);
    line_add_reading(&lines, reading, &self.counters);
    record_file_append(&lines);
}

void process_read(struct reading_line reading)
{
    struct claim claim;
    if (!claim_take(&claim))
        return;
    /* An exec or an exit kills the other threads, and would cut a line that one is writing. */
    bool cut_short = life.ended_by || (life.in_exec && reading.reason == REASON_INTERVAL);
    if (!cut_short)
        write_reading(&reading);
    if (reading.reason == REASON_EXEC || reading.reason == REASON_FAILED_EXEC)
        life.in_exec = reading.reason == REASON_EXEC;
    claim_release(&claim);
}

/* A child of vfork or clone has no counters, but its usage and its end are still recorded. */
static void record_uncounted_child(enum reading_reason reason, int code)
{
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
    struct reading_line reading = {owner, reason, start.time_us, code, .usage = usage_now(NULL)};
    reading.usage.fields[USAGE_PEAK_RSS_BYTES] = RECORD_UNKNOWN;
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
        sleep_us(2000000);
}

void process_resume(void)
{
    life.ended_by = 0;
}

void process_note_spawn(pid_t pid, const char *exe)
{
    TEXT_ON_STACK(line, 1024);
    line_add_spawn(&line, self.owner, pid, exe);
    record_file_append(&line);
}
