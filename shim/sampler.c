#include "sampler.h"

#include "core/event_generic.h"
#include "core/files.h"
#include "core/json_text.h"
#include "core/sample_event.h"
#include "core/sample_record.h"
#include "core/sys.h"
#include "core/topology.h"
#include "cpu_split.h"
#include "descriptors.h"
#include "jit/listener.h"
#include "mappings.h"
#include "process.h"
#include "record_file.h"
#include "sample_ring.h"

#include <sys/auxv.h>
#include <sys/stat.h>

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

/* Errors of our own making, beside the kernel's and the counters'. */
enum { NO_CPU_LIST = -2000, NO_LOCKED_MEMORY = -2001, BAD_SETTING = -2002 };

struct sampler {
    uint64_t rate_hz;
    _Atomic uint64_t period_us;
    const char *mistake;
    size_t cpu_count;
    uint64_t forked_from;
    struct attempt {
        const struct event_code *code; /* the event's first */
        int error;
        bool is_open, is_recorded, user_only;
    } now;
    struct event_plan plan;
    int cpus[TOPOLOGY_MOST_CPUS];
    struct sample_ring rings[TOPOLOGY_MOST_CPUS];
};

/* NULL when sampling is off, so that it touches no page. */
static struct sampler *sampler;

/* The kernel refuses a rate above its limit, which it lowers by itself on a slow machine. */
static uint64_t allowed_rate(void)
{
    uint64_t wanted = settings_number(&self.settings, SETTING_SAMPLE_RATE), most = 0;
    TEXT_ON_STACK(limit, 24);
    file_read(&limit, "/proc/sys/kernel/perf_event_max_sample_rate");
    span_number(span_of(limit.data), 10, &most);
    return most > 0 && most < wanted ? most : wanted;
}

static uint64_t usual_period_us(void)
{
    uint64_t period = SAMPLES_PER_DRAIN * 1000000ULL / sampler->rate_hz;
    return period < SHORTEST_USUAL_PERIOD_US ? SHORTEST_USUAL_PERIOD_US
           : period > LONGEST_PERIOD_US      ? LONGEST_PERIOD_US
                                             : period;
}

static void set_period(uint64_t period_us)
{
    uint64_t usual = usual_period_us();
    sampler->period_us = period_us < SHORTEST_PERIOD_US ? SHORTEST_PERIOD_US
                         : period_us > usual            ? usual
                                                        : period_us;
}

void sampler_prepare(struct text *why)
{
    if (!sampling_is_on(&self.settings) || !(sampler = sys_map(sizeof *sampler)))
        return;
    TEXT_ON_STACK(mistake, 512);
    if (!sample_event_resolve(&sampler->plan, &self.settings, &mistake)) {
        sampler->mistake = arena_copy(&self.arena, span_of(mistake.data));
        text_add(why, why->length ? "" : mistake.data);
        return;
    }
    sampler->rate_hz = allowed_rate();
    set_period(FIRST_PERIOD_US);
    sampler->cpu_count = topology_list_cpus(sampler->cpus, "/sys");
}

/* Sampling goes on without them, so they must not take the counters' room. */
size_t sampler_descriptors(void)
{
    if (!sampler)
        return 0;
    return sampler->cpu_count + 1 <= descriptors_budget() / 2 ? sampler->cpu_count + 1 : 0;
}

uint64_t sampler_period_us(void)
{
    return sampler ? sampler->period_us : 0;
}

bool sampler_is_running(void)
{
    return sampler && sampler->now.is_open;
}

/* Only an event that is bound to a CPU can both follow threads and have a ring. */
static int open_code(const struct event_code *code, int cpu, bool *user_only)
{
    if (code->problem != EVENT_FINE)
        return -ENOENT;
    struct perf_event_attr attr =
        counters_attributes(code, &(struct counter_target){.scope = SCOPE_PROCESS}, -1);
    sample_ring_describe(&attr);
    attr.freq = 1;
    attr.sample_freq = sampler->rate_hz;
    if (code->flags & EVENT_PRECISE)
        attr.precise_ip = 2;
    if (attr.exclude_kernel && event_is_kernel_only(code))
        return COUNTER_KERNEL_ONLY;
    for (;;) {
        int fd = counters_open_event(&attr, 0, cpu, -1);
        if (fd == -EINVAL && attr.read_format) {
            attr.read_format = 0;
        } else if (fd == -EOPNOTSUPP && attr.precise_ip) {
            attr.precise_ip--;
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
static int open_on_cpu(const struct event_code *first, int cpu)
{
    int fd = -ENOENT;
    for (const struct event_code *code = first;
         fd < 0 && code < sampler->plan.codes + sampler->plan.count && code->name == first->name;
         code++)
        fd = open_code(code, cpu, &sampler->now.user_only);
    return fd;
}

/* Where the event cannot be had, the ring is still needed for what is mapped on that CPU. */
static int open_stand_in(int cpu)
{
    const struct event_code nothing = {.type = PERF_TYPE_SOFTWARE, .config = {PERF_COUNT_SW_DUMMY}};
    return open_code(&nothing, cpu, &(bool){false});
}

static void close_rings(void)
{
    for (size_t i = 0; i < sampler->cpu_count; i++) {
        sample_ring_unmap(&sampler->rings[i]);
        owned_fd_close(&sampler->rings[i].fd);
    }
}

static int open_ring(struct sample_ring *ring, int fd, size_t size)
{
    ring->fd = owned_fd_adopt(fd, true);
    int error = sample_ring_map(ring, size);
    if (error)
        return error == -EPERM || error == -ENOMEM ? NO_LOCKED_MEMORY : error;
    if (!sampler_descriptors() || !descriptors_keep(&ring->fd)) {
        sys_call(SYS_ioctl, fd, PERF_EVENT_IOC_ENABLE, 0);
        owned_fd_close(&ring->fd);
    }
    return 0;
}

static int open_rings(const struct event_code *code, size_t size)
{
    for (size_t i = 0; i < sampler->cpu_count; i++)
        sampler->rings[i] = (struct sample_ring){.fd.number = -1, .cpu = sampler->cpus[i]};
    int error = sampler->cpu_count ? 0 : NO_CPU_LIST;
    bool samples_anywhere = false;
    for (size_t i = 0; !error && i < sampler->cpu_count; i++) {
        int fd = open_on_cpu(code, sampler->cpus[i]);
        samples_anywhere |= fd >= 0;
        if ((fd == -ENOENT || fd == -EINVAL) && code->pmu)
            fd = open_stand_in(sampler->cpus[i]);
        error = fd < 0 ? fd : open_ring(&sampler->rings[i], fd, size);
    }
    error = error || samples_anywhere ? error : -ENOENT;
    if (error)
        close_rings();
    return error;
}

static void open_event(const struct event_code *code)
{
    uint64_t needed = sampler->rate_hz * usual_period_us() / 1000000 * SAMPLE_BYTES * RING_HEADROOM;
    size_t page = getauxval(AT_PAGESZ), size = page;
    while (size < needed || size < SMALLEST_USUAL_RING)
        size *= 2;
    sampler->now = (struct attempt){code, .error = NO_LOCKED_MEMORY};
    for (; sampler->now.error == NO_LOCKED_MEMORY && size >= page; size /= 2)
        sampler->now.error = open_rings(code, size);
    sampler->now.is_open = sampler->now.error == 0;
}

void sampler_open(void)
{
    if (!sampler)
        return;
    sampler->now = (struct attempt){.error = BAD_SETTING};
    const struct event_plan *plan = &sampler->plan;
    for (size_t i = 0; !sampler->mistake && !sampler->now.is_open && i < plan->count; i++)
        if (i == 0 || plan->codes[i].name != plan->codes[i - 1].name)
            open_event(&plan->codes[i]);
    if (!sampler->now.is_open)
        return;
    descriptors_watch(&sampler->rings[0].fd, sizeof sampler->rings[0], sampler->cpu_count);
    mappings_open();
}

static struct count_absence explain_failure(void)
{
    switch (sampler->now.error) {
    case BAD_SETTING:
        return (struct count_absence){STATUS_NOT_SUPPORTED, sampler->mistake};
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
        return counters_explain(sampler->now.code, sampler->now.error);
    }
}

/* What an earlier process or program with our pid has left, so that the tool can pass over it. */
static void add_stale_map(struct text *line)
{
    TEXT_ON_STACK(path, 64);
    text_add(&path, PERF_MAP_PREFIX);
    text_add_decimal(&path, (uint64_t)self.pid);
    text_add(&path, PERF_MAP_SUFFIX);
    struct stat status = {0};
    if (sys_call(SYS_newfstatat, AT_FDCWD, path.data, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !S_ISREG(status.st_mode))
        return;
    char tail[STALE_MAP_TAIL];
    int fd = sys_open(path.data, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, 0);
    long length = sys_call(SYS_pread64, fd, tail, sizeof tail,
                           status.st_size > STALE_MAP_TAIL ? status.st_size - STALE_MAP_TAIL : 0);
    sys_close(fd);
    text_add(line, ",\"stale_map\":{");
    json_put_number(line, "size", (uint64_t)status.st_size);
    json_put_number(line, "date_us",
                    (uint64_t)(status.st_mtim.tv_sec * 1000000 + status.st_mtim.tv_nsec / 1000));
    json_put_id(line, "hash", span_hash((struct span){tail, length > 0 ? (size_t)length : 0}));
    text_add_char(line, '}');
}

static void write_sampling_line(void)
{
    const struct attempt *now = &sampler->now;
    TEXT_ON_STACK(event, EVENT_LONGEST_NAME + 8);
    text_add_all(&event, now->code ? now->code->name : settings_get(&self.settings, SETTING_SAMPLE),
                 now->is_open && now->user_only ? ":u" : "");
    struct text line = arena_text(&self.arena);
    line_begin(&line, LINE_SAMPLING, self.owner);
    json_put_string(&line, "event", event.data);
    if (now->is_open) {
        json_put_number(&line, "rate_hz", sampler->rate_hz);
        add_stale_map(&line);
    } else {
        struct count_absence absence = explain_failure();
        json_put_string(&line, "status", record_status_names[absence.status]);
        json_put_string(&line, "why", absence.reason);
    }
    if (self.forked) {
        json_put_number(&line, "forked_from", sampler->forked_from);
        json_put_number(&line, "jit_number", jit_listener_next_number());
    }
    line_end(&line);
    record_file_append(&line);
}

void sampler_enable(void)
{
    if (!sampler)
        return;
    if (!sampler->now.is_recorded) {
        sampler->now.is_recorded = true;
        write_sampling_line();
        mappings_write_all(0);
        if (sampler->now.is_open)
            cpu_split_write_topology(sampler->cpus, sampler->cpu_count);
    }
    for (size_t i = 0; sampler->now.is_open && i < sampler->cpu_count; i++)
        if (owned_fd_intact(&sampler->rings[i].fd))
            sys_call(SYS_ioctl, sampler->rings[i].fd.number, PERF_EVENT_IOC_ENABLE, 0);
}

void sampler_drain(void)
{
    if (!sampler_is_running())
        return;
    bool is_whole = true;
    unsigned fullest = 0;
    for (size_t i = 0; i < sampler->cpu_count; i++) {
        unsigned percent = sample_ring_percent_full(&sampler->rings[i]);
        fullest = percent > fullest ? percent : fullest;
        is_whole &= sample_ring_drain(&sampler->rings[i]);
    }
    if (fullest > 100 / RING_HEADROOM)
        set_period(sampler->period_us / RING_HEADROOM);
    else if (fullest <= 100 / RING_HEADROOM / 2)
        set_period(sampler->period_us * 2);
    /* Mappings may be among what was lost. */
    if (!is_whole)
        mappings_write_all(sys_clock_us(CLOCK_MONOTONIC));
}

/* The kernel gives the child no copy of the rings. */
void sampler_forget(void)
{
    if (!sampler)
        return;
    for (size_t i = 0; sampler->now.is_open && i < sampler->cpu_count; i++)
        owned_fd_close(&sampler->rings[i].fd);
    mappings_close();
    if (sampler->period_us)
        set_period(FIRST_PERIOD_US);
    sampler->now.is_open = false;
    sampler->forked_from = self.owner.program;
}
