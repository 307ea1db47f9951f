#include "sampling/self_sampler.h"

#include "core/base/json_text.h"
#include "core/base/sys.h"
#include "core/events/sample_event.h"
#include "core/machine/topology.h"
#include "core/record/frame_table.h"
#include "core/ring/sample_source.h"
#include "recording/descriptors.h"
#include "recording/record_file.h"
#include "recording/self.h"
#include "recording/topology_lines.h"
#include "sampling/mappings.h"

/* Samples fill at most a quarter of a ring between two drains. The rest is for delays, and for the
 * kernel's notices of mappings and threads, which come in bursts: we then drain more often. */
enum {
    SAMPLES_PER_DRAIN = 100,
    SHORTEST_USUAL_PERIOD_US = 10000,
    LONGEST_PERIOD_US = 200000,
    SHORTEST_PERIOD_US = 2000,
    FIRST_PERIOD_US = 20000,
    RING_HEADROOM = 4,
    SMALLEST_USUAL_RING = 64 * 1024,
};

/* The kernel cuts a chain at kernel.perf_event_max_stack, which is seldom changed. Its 127 include
 * the sample's own address. */
enum { MOST_CALLERS = 126, USUAL_CHAIN_BYTES = 256, FRAME_TABLE_CAPACITY = 1 << 15 };

/* Nothing of it is on the stack, which in a signal handler may be small. */
struct self_sampler {
    _Atomic uint64_t period_us;
    const char *mistake;
    struct sample_source source;
    struct sample_batch batch;
    struct event_plan plan;
    int cpus[TOPOLOGY_MOST_CPUS];
    struct sample_ring rings[TOPOLOGY_MOST_CPUS];
    struct taken_sample samples[MOST_SAMPLES_IN_LINE];
    struct ring_scratch scratch;
    struct frame_table frame_table;
    size_t new_frame_count;
    struct taken_frame new_frames[MOST_FRAMES_IN_LINE];
    uint64_t callers[MOST_CALLERS];
};

static uint64_t usual_period_us(const struct self_sampler *sampler)
{
    uint64_t period = SAMPLES_PER_DRAIN * 1000000ULL / sampler->source.rate_hz;
    return period < SHORTEST_USUAL_PERIOD_US ? SHORTEST_USUAL_PERIOD_US
           : period > LONGEST_PERIOD_US      ? LONGEST_PERIOD_US
                                             : period;
}

static void set_period(struct self_sampler *sampler, uint64_t period_us)
{
    uint64_t usual = usual_period_us(sampler);
    sampler->period_us = period_us < SHORTEST_PERIOD_US ? SHORTEST_PERIOD_US
                         : period_us > usual            ? usual
                                                        : period_us;
}

struct self_sampler *self_sampler_new(struct text *why)
{
    struct self_sampler *sampler = sys_map(sizeof *sampler);
    TEXT_ON_STACK(mistake, 512);
    if (!sampler)
        return NULL;
    if (!sample_event_resolve(&sampler->plan, &self.settings, &mistake)) {
        sampler->mistake = arena_copy(&self.arena, span_of(mistake.data));
        text_add(why, why->length ? "" : mistake.data);
        return sampler;
    }
    struct sample_source *source = &sampler->source;
    *source = (struct sample_source){
        &sampler->plan,
        sample_source_allowed_rate(&self.settings),
        {.scope = SCOPE_PROCESS,
         .cpus = sampler->cpus,
         .cpu_count = topology_list_cpus(sampler->cpus, "/sys")},
        .rings = sampler->rings,
        .capture = settings_on(&self.settings, SETTING_STACKS) ? CAPTURE_CHAIN : CAPTURE_NOTHING};
    sampler->frame_table.capacity = FRAME_TABLE_CAPACITY;
    uint64_t sample_bytes = RING_SAMPLE_BYTES + (source->capture ? USUAL_CHAIN_BYTES : 0);
    uint64_t needed =
        source->rate_hz * usual_period_us(sampler) / 1000000 * sample_bytes * RING_HEADROOM;
    source->ring_size = needed > SMALLEST_USUAL_RING ? needed : SMALLEST_USUAL_RING;
    set_period(sampler, FIRST_PERIOD_US);
    return sampler;
}

/* Sampling goes on without them, so they must not take the counters' room. */
size_t self_sampler_descriptors(const struct self_sampler *sampler)
{
    size_t count = sampler->source.target.cpu_count + 1;
    return count <= descriptors_budget() / 2 ? count : 0;
}

uint64_t self_sampler_period_us(const struct self_sampler *sampler)
{
    return sampler->period_us;
}

static bool keep_none(struct owned_fd *fd)
{
    (void)fd;
    return false;
}

bool self_sampler_open(struct self_sampler *sampler)
{
    struct sample_source *source = &sampler->source;
    source->target.keep = self_sampler_descriptors(sampler) ? descriptors_keep : keep_none;
    if (sampler->mistake || !sample_source_open(source))
        return false;
    descriptors_watch(&sampler->rings[0].fd, sizeof sampler->rings[0], source->target.cpu_count);
    mappings_open();
    return true;
}

void self_sampler_describe(const struct self_sampler *sampler, struct text *line)
{
    const struct sample_source *source = &sampler->source;
    TEXT_ON_STACK(event, EVENT_LONGEST_NAME + 8);
    if (sampler->mistake)
        text_add(&event, settings_get(&self.settings, SETTING_SAMPLE));
    else
        sample_source_add_name(&event, source);
    json_put_string(line, "event", event.data);
    if (!sampler->mistake && !source->error) {
        json_put_number(line, "rate_hz", source->rate_hz);
        json_put_string(line, "stacks", source->capture ? STACKS_BY_FRAME_POINTERS : NULL);
        return;
    }
    struct count_absence absence =
        sampler->mistake ? (struct count_absence){STATUS_NOT_SUPPORTED, sampler->mistake}
                         : sample_source_explain(source);
    json_put_string(line, "status", record_status_names[absence.status]);
    json_put_string(line, "why", absence.reason);
}

void self_sampler_write_setting(const struct self_sampler *sampler)
{
    mappings_write_all(0);
    topology_lines_write(sampler->cpus, sampler->source.target.cpu_count);
}

void self_sampler_enable(const struct self_sampler *sampler)
{
    for (size_t i = 0; i < sampler->source.target.cpu_count; i++)
        if (owned_fd_intact(&sampler->rings[i].fd))
            sys_call(SYS_ioctl, sampler->rings[i].fd.number, PERF_EVENT_IOC_ENABLE, 0);
}

static void write_frames(struct self_sampler *sampler)
{
    if (sampler->new_frame_count == 0)
        return;
    struct text line = arena_text(&self.arena);
    line_add_frames(&line, self.owner, sampler->new_frames, sampler->new_frame_count);
    record_file_append(&line);
    sampler->new_frame_count = 0;
}

static void take_frame(const struct taken_frame *frame, void *context)
{
    struct self_sampler *sampler = context;
    if (sampler->new_frame_count == MOST_FRAMES_IN_LINE)
        write_frames(sampler);
    sampler->new_frames[sampler->new_frame_count++] = *frame;
}

/* Code without frame pointers can give any number as a return address. */
static uint32_t take_stack(struct self_sampler *sampler, const struct captured_stack *chain)
{
    struct callers callers = {sampler->callers, .is_cut = chain->word_count >= MOST_CALLERS};
    for (; callers.count < chain->word_count && callers.count < MOST_CALLERS &&
           (int64_t)chain->words[callers.count] > 1;
         callers.count++)
        sampler->callers[callers.count] = chain->words[callers.count] - 1;
    return frame_table_add(&sampler->frame_table, &callers, take_frame, sampler);
}

static void write_batch(struct self_sampler *sampler)
{
    struct sample_batch *batch = &sampler->batch;
    write_frames(sampler);
    struct text line = arena_text(&self.arena);
    line_add_samples(&line, self.owner, batch);
    record_file_append(&line);
    batch->count = batch->lost = batch->throttled = 0;
}

static void take_event(const struct ring_event *event, void *context)
{
    struct self_sampler *sampler = context;
    if (event->kind == RING_SAMPLE) {
        if (sampler->batch.count == MOST_SAMPLES_IN_LINE)
            write_batch(sampler);
        struct taken_sample *sample = &sampler->samples[sampler->batch.count++];
        *sample = event->sample;
        sample->stack = take_stack(sampler, &event->stack);
        return;
    }
    sampler->batch.throttled += event->kind == RING_THROTTLE;
    struct text line = arena_text(&self.arena);
    if (event->kind == RING_MAPPING)
        line_add_mapping(&line, self.owner, &event->mapping);
    else if (event->kind == RING_RENAME)
        line_add_thread_name(&line, self.owner, event->time_ns / 1000, event->tid, event->name);
    record_file_append(&line);
}

void self_sampler_drain(struct self_sampler *sampler)
{
    struct sample_batch *batch = &sampler->batch;
    bool is_whole = true;
    size_t fullest = 0;
    for (size_t i = 0; i < sampler->source.target.cpu_count; i++) {
        struct sample_ring *ring = &sampler->rings[i];
        size_t percent = ring_used(&ring->ring) * 100 / ring_size(&ring->ring);
        fullest = percent > fullest ? percent : fullest;
        *batch = (struct sample_batch){sampler->cpus[i], .samples = sampler->samples};
        batch->lost = sample_ring_drain(ring, &sampler->scratch, take_event, sampler);
        is_whole &= batch->lost == 0;
        if (batch->count || batch->throttled || batch->lost)
            write_batch(sampler);
    }
    if (fullest > 100 / RING_HEADROOM)
        set_period(sampler, sampler->period_us / RING_HEADROOM);
    else if (fullest <= 100 / RING_HEADROOM / 2)
        set_period(sampler, sampler->period_us * 2);
    /* Mappings may be among what was lost. */
    if (!is_whole)
        mappings_write_all(sys_clock_us(CLOCK_MONOTONIC));
}

void self_sampler_forget(struct self_sampler *sampler)
{
    for (size_t i = 0; i < sampler->source.target.cpu_count; i++)
        owned_fd_close(&sampler->rings[i].fd);
    mappings_close();
    frame_table_clear(&sampler->frame_table);
    sampler->new_frame_count = 0;
    set_period(sampler, FIRST_PERIOD_US);
}
