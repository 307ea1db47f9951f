#include "sampling/sampler.h"

#include "core/base/json_text.h"
#include "core/base/sys.h"
#include "core/events/sample_event.h"
#include "core/record/sample_record.h"
#include "recording/record_file.h"
#include "recording/self.h"
#include "sampling/run_coverage.h"
#include "sampling/self_sampler.h"

#include <sys/stat.h>

static struct {
    struct self_sampler *own; /* NULL if sampling is off, or is `run`'s work */
    bool is_running, is_recorded;
    uint64_t forked_from;
    uint64_t jit_events; /* recorded in this program, and before its fork */
} sampling;

static bool is_by_run(void)
{
    return self.handoff.sampler != 0;
}

static bool has_own_rings(void)
{
    return sampling.own && sampling.is_running;
}

void sampler_prepare(struct text *why)
{
    if (sampling_is_on(&self.settings) && !is_by_run())
        sampling.own = self_sampler_new(why);
}

size_t sampler_descriptors(void)
{
    return sampling.own ? self_sampler_descriptors(sampling.own) : 0;
}

uint64_t sampler_period_us(void)
{
    return sampling.own ? self_sampler_period_us(sampling.own) : 0;
}

bool sampler_is_running(void)
{
    return sampling.is_running;
}

uint64_t sampler_take_jit_number(void)
{
    return sampling.jit_events++;
}

void sampler_open(void)
{
    sampling.is_running = sampling.own ? self_sampler_open(sampling.own) : is_by_run();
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
    struct text line = arena_text(&self.arena);
    line_begin(&line, LINE_SAMPLING, self.owner);
    if (sampling.own)
        self_sampler_describe(sampling.own, &line);
    else
        json_put_string(&line, "event", sample_event_chosen(&self.settings));
    json_put_flag(&line, "by_run", is_by_run());
    if (sampling.is_running)
        add_stale_map(&line);
    if (self.forked) {
        json_put_number(&line, "forked_from", sampling.forked_from);
        json_put_number(&line, "jit_number", sampling.jit_events);
    }
    line_end(&line);
    record_file_append(&line);
}

void sampler_enable(void)
{
    if (!sampling.is_recorded && (sampling.own || is_by_run())) {
        sampling.is_recorded = true;
        write_sampling_line();
        if (is_by_run())
            run_coverage_name_record();
        else if (sampling.is_running)
            self_sampler_write_setting(sampling.own);
    }
    if (has_own_rings())
        self_sampler_enable(sampling.own);
}

void sampler_drain(void)
{
    if (has_own_rings())
        self_sampler_drain(sampling.own);
}

void sampler_forget(void)
{
    if (has_own_rings())
        self_sampler_forget(sampling.own);
    sampling.is_running = sampling.is_recorded = false;
    sampling.forked_from = self.owner.program;
}
