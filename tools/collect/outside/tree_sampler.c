#include "collect/outside/tree_sampler.h"

#include "collect/outside/sampled_tree.h"
#include "core/events/sample_event.h"
#include "core/machine/topology.h"
#include "core/ring/name_tag.h"
#include "core/ring/sample_source.h"
#include "records/model.h"

#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* An ordinary user may lock twice the smallest ring for each CPU. It holds half a second. */
enum { SMALLEST_USUAL_RING = 256 * 1024, RINGS_FILLED_IN_SECOND = 2 };
/* With stacks it holds an eighth of a second, where that much may be locked. */
enum {
    STACK_RINGS_FILLED_IN_SECOND = 8,
    LARGEST_STACK_RING = 32 << 20,
    MOST_BYTES_IN_RINGS = 256 << 20
};
/* Without a launch note, a static program's test and rank are in /proc, and only while it runs. */
enum { DRAIN_PERIOD_US = 10000 };

/* An event that waits for the earlier ones of other CPUs. */
struct queued {
    struct ring_event event;
    int cpu;
    char *texts; /* that the event points to */
};

struct tree_sampler {
    struct watcher watcher;
    struct event_plan plan;
    int cpus[TOPOLOGY_MOST_CPUS];
    struct sample_source source;
    struct ring_scratch scratch;
    GArray *queue;
    int drained_cpu;
    struct sampled_tree *tree; /* NULL unless the source is open */
};

static char *stack_keep(struct captured_stack *stack)
{
    size_t register_bytes = stack->word_count * sizeof *stack->words;
    char *copy = g_malloc(register_bytes + stack->memory.length);
    stack->words = memcpy(copy, stack->words, register_bytes);
    stack->memory.start = memcpy(copy + register_bytes, stack->memory.start, stack->memory.length);
    return copy;
}

static void enqueue(const struct ring_event *event, void *context)
{
    struct tree_sampler *sampler = context;
    struct queued queued = {*event, sampler->drained_cpu, NULL};
    if (event->kind == RING_RENAME || event->kind == RING_EXEC) {
        queued.event.name = queued.texts = g_strdup(event->name);
    } else if (event->kind == RING_MAPPING) {
        queued.texts = mapping_keep_texts(&queued.event.mapping);
    } else if (event->kind == RING_SAMPLE && event->stack.word_count > 0) {
        queued.texts = stack_keep(&queued.event.stack);
    }
    g_array_append_val(sampler->queue, queued);
}

static int compare_times(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const struct queued *)left)->event.time_ns,
                   ((const struct queued *)right)->event.time_ns);
}

/* What caused an event from before `until_ns` was in its ring by then, and so has been read too. */
static void drain(struct tree_sampler *sampler, uint64_t until_ns)
{
    const struct sample_source *source = &sampler->source;
    g_autofree uint64_t *lost = g_new(uint64_t, source->target.cpu_count);
    for (size_t i = 0; i < source->target.cpu_count; i++) {
        sampler->drained_cpu = sampler->cpus[i];
        lost[i] = sample_ring_drain(&source->rings[i], &sampler->scratch, enqueue, sampler);
    }
    g_array_sort(sampler->queue, compare_times);
    guint taken = 0;
    for (; taken < sampler->queue->len; taken++) {
        const struct queued *queued = &g_array_index(sampler->queue, struct queued, taken);
        if (queued->event.time_ns >= until_ns)
            break;
        sampled_tree_take(sampler->tree, &queued->event, queued->cpu);
        g_free(queued->texts);
    }
    g_array_remove_range(sampler->queue, 0, taken);
    for (size_t i = 0; i < source->target.cpu_count; i++)
        if (lost[i])
            sampled_tree_note_loss(sampler->tree, lost[i], sampler->cpus[i]);
    sampled_tree_flush(sampler->tree);
}

/* The first of two jobs would lock all that it may, and leave the second with shorter stacks. */
static void leave_room_for_twin(struct sample_source *source)
{
    static size_t fair_size;
    struct sample_source doubled = *source;
    doubled.ring_size *= 2;
    if (!fair_size && sample_source_open(&doubled)) {
        fair_size = ring_size(&doubled.rings[0].ring) / 2;
        sample_source_close(&doubled);
    }
    source->ring_size = fair_size ? fair_size : source->ring_size;
}

static void attach(struct watcher *watcher, struct launch *launch)
{
    struct tree_sampler *sampler = (struct tree_sampler *)watcher;
    struct sample_source *source = &sampler->source;
    source->target.pid = launch->pid;
    if (launch->has_twin && source->capture)
        leave_room_for_twin(source);
    if (!sample_source_open(source))
        return;
    watcher->descriptor = epoll_create1(EPOLL_CLOEXEC);
    /* By edge, since an event that the kernel has detached stays readable for good. */
    for (size_t i = 0; i < source->target.cpu_count; i++)
        epoll_ctl(watcher->descriptor, EPOLL_CTL_ADD, source->rings[i].fd.number,
                  &(struct epoll_event){.events = EPOLLIN | EPOLLET});
    watcher->due_us = (uint64_t)g_get_monotonic_time() + DRAIN_PERIOD_US;
    launch->handoff.sampler = (uint64_t)getpid();
    launch->handoff.topology = launch->setup->machine.fingerprint;
    sampler->tree = sampled_tree_new(launch, source);
}

static void wake(struct watcher *watcher)
{
    struct epoll_event ready[64];
    epoll_wait(watcher->descriptor, ready, G_N_ELEMENTS(ready), 0);
    uint64_t now_us = (uint64_t)g_get_monotonic_time();
    watcher->due_us = now_us + DRAIN_PERIOD_US;
    drain((struct tree_sampler *)watcher, now_us * 1000);
}

static void finish(struct watcher *watcher, const struct outcome *outcome)
{
    (void)outcome;
    struct tree_sampler *sampler = (struct tree_sampler *)watcher;
    if (!sampler->tree)
        return;
    for (size_t i = 0; i < sampler->source.target.cpu_count; i++)
        ioctl(sampler->source.rings[i].fd.number, PERF_EVENT_IOC_DISABLE, 0);
    drain(sampler, UINT64_MAX);
    g_clear_pointer(&sampler->tree, sampled_tree_finish);
    sample_source_close(&sampler->source);
    close(watcher->descriptor);
    watcher->descriptor = -1;
    watcher->due_us = 0;
}

static size_t wanted_ring_size(uint64_t rate_hz, size_t cpu_count, bool with_stacks)
{
    size_t most = MIN(LARGEST_STACK_RING, MOST_BYTES_IN_RINGS / MAX(cpu_count, 1));
    return MAX(SMALLEST_USUAL_RING,
               with_stacks
                   ? MIN(MAX(rate_hz, 1000) * MOST_STACK_BYTES / STACK_RINGS_FILLED_IN_SECOND, most)
                   : rate_hz * RING_SAMPLE_BYTES / RINGS_FILLED_IN_SECOND);
}

struct watcher *tree_sampler_new(const struct setup *setup)
{
    struct tree_sampler *sampler = g_new0(struct tree_sampler, 1);
    sampler->watcher = (struct watcher){attach, .wake = wake, .finish = finish, .descriptor = -1};
    TEXT_ON_STACK(unheard, 1);
    sample_event_resolve(&sampler->plan, &setup->settings, &unheard);
    size_t count = topology_list_cpus(sampler->cpus, "/sys");
    uint64_t rate_hz = sample_source_allowed_rate(&setup->settings);
    bool with_stacks = settings_on(&setup->settings, SETTING_STACKS);
    sampler->source = (struct sample_source){
        &sampler->plan,
        rate_hz,
        {.scope = SCOPE_TREE, .enable_on_exec = true, .cpus = sampler->cpus, .cpu_count = count},
        wanted_ring_size(rate_hz, count, with_stacks),
        .wakes = true,
        .rings = g_new(struct sample_ring, count),
        .capture = with_stacks ? CAPTURE_MEMORY : CAPTURE_NOTHING};
    sampler->queue = g_array_new(FALSE, FALSE, sizeof(struct queued));
    name_tag_show(0, (struct line_owner){NAME_TAG_SAMPLER_ID, 0});
    return &sampler->watcher;
}
