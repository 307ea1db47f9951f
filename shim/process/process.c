#include "process/process.h"

#include "core/base/sys.h"
#include "counting/cpu_split.h"
#include "counting/host_threads.h"
#include "counting/readings.h"
#include "primitives/claim.h"
#include "primitives/signal_mask.h"
#include "recording/child_environment.h"
#include "recording/descriptors.h"
#include "recording/record_file.h"
#include "recording/self.h"
#include "recording/thread_test.h"
#include "recording/topology_lines.h"
#include "recording/usage.h"
#include "sampling/sampler.h"
#include "signals/fatal_signals.h"
#include "simulation/dumps.h"
#include "ticker/ticker.h"

#include <string.h>

static struct counter *storage;
static size_t storage_count;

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
    if (count > storage_count) {
        storage = arena_take(&self.arena, count * sizeof *storage);
        storage_count = count;
    }
    if (self.simulated)
        counters_decline(&self.counters, storage, &self.plan, 0);
    else if (have_room)
        counters_open(&self.counters, storage, &self.plan, target);
    else
        counters_decline(&self.counters, storage, &self.plan, -EMFILE);
    descriptors_watch(&storage->fd, sizeof *storage, count);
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
    bool by_test = !target.cpus && !self.forked && !self.simulated && thread_test_is_harness();
    bool have_room =
        descriptors_begin((by_thread ? 2 : 1) * counters_needed(&self.plan, &target) + others);
    int error = record_file_open(after_exec, start->date_us);
    if (!error) {
        if (ticker_is_wanted() && !ticker_start(start))
            note_problem(start, "no thread could be started for intervals or samples");
        open_counters(&target, have_room);
        if ((by_thread || by_test) && have_room)
            host_threads_start(by_thread, by_test);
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
    host_threads_enable_own();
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
    struct start_line start =
        self_describe_start(self.owner, handoff->parent, self.pid, self.forked);
    if (settings_number(&self.settings, SETTING_INTERVAL)) {
        handoff->epoch_us = handoff->epoch_us ? handoff->epoch_us : start.date_us;
        start.epoch_us = handoff->epoch_us;
    }

    int error = open_all(&start, after_exec);
    child_environment_update();
    if (error) {
        self.pid = 0;
        return error;
    }

    start.usage = usage_at_start(self.forked);
    struct text line = arena_text(&self.arena);
    line_add_start(&line, &start, &self.counters);
    record_file_append(&line);
    if (self.counters.cpus)
        topology_lines_write(self.counters.cpus, self.counters.cpu_count);
    usage_count_blocks(true);
    if (self.simulated)
        dumps_begin();
    process_enable();
    self.started = true;
    return 0;
}

void process_restart(void)
{
    if (!self.loaded)
        return;
    if (!self.admitted) {
        self.handoff.pid = 0;
        child_environment_update();
        return;
    }
    uint64_t mask = signal_mask_block_all();
    claim_reset();
    /* Another thread may have had the limit raised. */
    descriptors_end();
    self.forked = true;
    readings_forget();
    sampler_forget();
    host_threads_forget();
    counters_close(&self.counters);
    if (self.handoff.sandboxed)
        process_fall_silent();
    else
        process_start(false);
    signal_mask_restore(mask);
}

void process_give_back_signals(void)
{
    fatal_signals_disarm();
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
    readings_resume();
    fatal_signals_arm_again();
}
