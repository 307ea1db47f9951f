#include "core/ring/sample_source.h"

#include "core/base/files.h"
#include "core/base/sys.h"
#include "core/events/event_generic.h"

#include <limits.h>
#include <sys/auxv.h>

/* Errors of our own making, beside the kernel's and the counters'. */
enum { NO_CPU_LIST = -2000, NO_LOCKED_MEMORY = -2001 };
/* PERF_FORMAT_LOST, of Linux 6.0. */
enum { READ_FORMAT_LOST = 1 << 4 };
/* The longest that we ask for, but for its stack memory, is a mapping's. */
enum { LONGEST_RECORD = PATH_MAX + 256 };
/* With fewer, a short delay would lose some. */
enum { LEAST_STACKS_IN_RING = 64 };

/* The kernel refuses a rate above its limit, which it lowers by itself on a slow machine. */
uint64_t sample_source_allowed_rate(const struct settings *settings)
{
    uint64_t wanted = settings_number(settings, SETTING_SAMPLE_RATE), most = 0;
    TEXT_ON_STACK(limit, 24);
    file_read(&limit, "/proc/sys/kernel/perf_event_max_sample_rate");
    span_number(span_of(limit.data), 10, &most);
    return most > 0 && most < wanted ? most : wanted;
}

/* Only an event that is bound to a CPU can both follow threads and have a ring. */
static int open_code(const struct sample_source *source, const struct event_code *code, int cpu,
                     size_t size, bool *user_only)
{
    if (code->problem != EVENT_FINE)
        return -ENOENT;
    struct perf_event_attr attr = counters_attributes(code, &source->target, -1);
    ring_event_request(&attr, source->capture, source->stack_bytes);
    attr.read_format = READ_FORMAT_LOST;
    attr.freq = 1;
    attr.sample_freq = source->rate_hz;
    attr.watermark = source->wakes;
    attr.wakeup_watermark = source->wakes ? (uint32_t)(size / 4) : 0;
    if (code->flags & EVENT_PRECISE)
        attr.precise_ip = 2;
    const struct perf_event_attr wanted = attr;
    if (attr.exclude_kernel && event_is_kernel_only(code))
        return COUNTER_KERNEL_ONLY;
    for (;;) {
        int fd = counters_open_event(&attr, source->target.pid, cpu, -1);
        /* AMD's driver has the other two: for an event that IBS lacks, and for user space alone. */
        if (attr.precise_ip && (fd == -EOPNOTSUPP || fd == -ENOENT || fd == -EINVAL)) {
            attr.precise_ip--;
        } else if (fd == -EINVAL && attr.read_format) {
            attr.read_format = 0;
            attr.precise_ip = wanted.precise_ip;
        } else if (fd == -EACCES && !attr.exclude_kernel && !(code->flags & EVENT_LEVELS_CHOSEN) &&
                   !event_is_kernel_only(code)) {
            attr.exclude_kernel = attr.exclude_hv = 1;
            *user_only = true;
        } else {
            return fd;
        }
    }
}

/* A hybrid CPU's event has a code for each type of core, and may lack one for this type. */
static int open_on_cpu(struct sample_source *source, int cpu, size_t size)
{
    const struct event_code *end = source->plan->codes + source->plan->count;
    int fd = -ENOENT;
    for (const struct event_code *code = source->code;
         fd < 0 && code < end && code->name == source->code->name; code++)
        fd = open_code(source, code, cpu, size, &source->user_only);
    return fd;
}

/* Where the event cannot be had, the ring is still needed for what is mapped on that CPU. */
static int open_stand_in(const struct sample_source *source, int cpu, size_t size)
{
    const struct event_code nothing = {.type = PERF_TYPE_SOFTWARE, .config = {PERF_COUNT_SW_DUMMY}};
    return open_code(source, &nothing, cpu, size, &(bool){false});
}

void sample_source_close(struct sample_source *source)
{
    for (size_t i = 0; i < source->target.cpu_count; i++) {
        ring_unmap(&source->rings[i].ring);
        owned_fd_close(&source->rings[i].fd);
    }
}

static int open_ring(const struct sample_source *source, struct sample_ring *ring, int fd,
                     size_t size)
{
    ring->fd = owned_fd_adopt(fd, true);
    int error = ring_map(&ring->ring, fd, size);
    if (error)
        return error == -EPERM || error == -ENOMEM ? NO_LOCKED_MEMORY : error;
    if (source->target.keep && !source->target.keep(&ring->fd)) {
        sys_call(SYS_ioctl, fd, PERF_EVENT_IOC_ENABLE, 0);
        owned_fd_close(&ring->fd);
    }
    return 0;
}

static int open_rings(struct sample_source *source, size_t size)
{
    const struct counter_target *target = &source->target;
    for (size_t i = 0; i < target->cpu_count; i++)
        source->rings[i] = (struct sample_ring){.fd.number = -1, .capture = source->capture};
    size_t share = size / LEAST_STACKS_IN_RING;
    source->stack_bytes = source->capture != CAPTURE_MEMORY ? 0
                          : share < MOST_STACK_BYTES        ? (uint32_t)share
                                                            : MOST_STACK_BYTES;
    int error = target->cpu_count ? 0 : NO_CPU_LIST;
    bool samples_anywhere = false;
    for (size_t i = 0; !error && i < target->cpu_count; i++) {
        int fd = open_on_cpu(source, target->cpus[i], size);
        samples_anywhere |= fd >= 0;
        if ((fd == -ENOENT || fd == -EINVAL) && source->code->pmu)
            fd = open_stand_in(source, target->cpus[i], size);
        error = fd < 0 ? fd : open_ring(source, &source->rings[i], fd, size);
    }
    error = error || samples_anywhere ? error : -ENOENT;
    if (error)
        sample_source_close(source);
    return error;
}

static void open_event(struct sample_source *source, const struct event_code *code)
{
    size_t page = getauxval(AT_PAGESZ), size = page;
    while (size < source->ring_size)
        size *= 2;
    source->code = code;
    source->user_only = false;
    for (source->error = NO_LOCKED_MEMORY; source->error == NO_LOCKED_MEMORY && size >= page;
         size /= 2)
        source->error = open_rings(source, size);
}

bool sample_source_open(struct sample_source *source)
{
    const struct event_plan *plan = source->plan;
    source->error = -ENOENT;
    for (size_t i = 0; source->error && i < plan->count; i++)
        if (i == 0 || plan->codes[i].name != plan->codes[i - 1].name)
            open_event(source, &plan->codes[i]);
    return source->error == 0;
}

struct count_absence sample_source_explain(const struct sample_source *source)
{
    switch (source->error) {
    case NO_CPU_LIST:
        return (struct count_absence){STATUS_NOT_COUNTED,
                                      "/sys/devices/system/cpu/online cannot be read"};
    case NO_LOCKED_MEMORY:
        return (struct count_absence){STATUS_NOT_COUNTED,
                                      "no locked memory was left for the buffers; raise `ulimit "
                                      "-l` or kernel.perf_event_mlock_kb"};
    case -EOPNOTSUPP:
        return (struct count_absence){STATUS_NOT_SUPPORTED,
                                      "this event can be counted, but not sampled"};
    default:
        return counters_explain(source->code, source->error);
    }
}

void sample_source_add_name(struct text *text, const struct sample_source *source)
{
    text_add_all(text, source->code->name, !source->error && source->user_only ? ":u" : "");
}

struct draining {
    struct sample_ring *ring;
    ring_event_visitor *visit;
    void *context;
};

static void take_record(const struct perf_event_header *record, void *context)
{
    const struct draining *draining = context;
    struct ring_event event = ring_event_decode(record, draining->ring->capture);
    if (event.kind == RING_LOSS)
        draining->ring->lost_announced += event.lost;
    else if (event.kind != RING_OTHER)
        draining->visit(&event, draining->context);
}

uint64_t sample_ring_drain(struct sample_ring *ring, struct ring_scratch *scratch,
                           ring_event_visitor *visit, void *context)
{
    size_t longest = LONGEST_RECORD + (ring->capture == CAPTURE_MEMORY ? MOST_STACK_BYTES : 0);
    bool may_have_filled = ring_used(&ring->ring) + longest >= ring_size(&ring->ring);
    ring_drain(&ring->ring, scratch, take_record, &(struct draining){ring, visit, context});
    /* The kernel announces a loss only with the next record that fits, and none may follow. */
    uint64_t count_and_lost[2] = {0};
    if (may_have_filled && owned_fd_intact(&ring->fd))
        sys_call(SYS_read, ring->fd.number, count_and_lost, sizeof count_and_lost);
    uint64_t total =
        count_and_lost[1] > ring->lost_announced ? count_and_lost[1] : ring->lost_announced;
    uint64_t lost = total > ring->lost_told ? total - ring->lost_told : 0;
    ring->lost_told += lost;
    return lost;
}
