#include "recording/usage.h"

#include "core/base/files.h"
#include "core/base/sys.h"
#include "core/record/record_lines.h"
#include "recording/self.h"

/* ru_maxrss survives exec, so up to this much it may be the spawner's. */
static uint64_t inherited_peak;

static struct {
    atomic_bool are_counted;
    _Atomic uint64_t others; /* written before the start, or by us */
    uint64_t programs;       /* at the last reading */
} blocks;

static struct usage read_usage(int whose)
{
    struct rusage raw = {0};
    /* Under Callgrind, it would be Callgrind's. */
    bool is_refused = self.simulated || sys_call(SYS_getrusage, whose, &raw) != 0;
    struct usage usage = usage_from_rusage(&raw);
    for (size_t i = 0; is_refused && i < USAGE_FIELD_COUNT; i++)
        usage.fields[i] = RECORD_UNKNOWN;
    return usage;
}

void usage_count_blocks(bool counts)
{
    if (counts)
        blocks.others = read_usage(RUSAGE_SELF).fields[USAGE_BLOCKS_OUT];
    blocks.are_counted = counts;
}

uint64_t usage_before_own_write(void)
{
    return blocks.are_counted ? read_usage(RUSAGE_THREAD).fields[USAGE_BLOCKS_OUT] : RECORD_UNKNOWN;
}

void usage_after_own_write(uint64_t before)
{
    uint64_t after = before == RECORD_UNKNOWN ? 0 : usage_before_own_write();
    /* The child of a vfork is charged for its write itself. */
    if (after > before && after != RECORD_UNKNOWN && self_is_recorded())
        blocks.others += after - before;
}

void usage_add_thread(struct usage *sum)
{
    struct usage own = read_usage(RUSAGE_THREAD);
    own.fields[USAGE_PEAK_RSS_BYTES] = RECORD_UNKNOWN;
    for (size_t i = 0; i < USAGE_FIELD_COUNT; i++) {
        bool is_known = own.fields[i] != RECORD_UNKNOWN && sum->fields[i] != RECORD_UNKNOWN;
        sum->fields[i] = is_known ? sum->fields[i] + own.fields[i] : RECORD_UNKNOWN;
    }
}

struct usage usage_of_child(void)
{
    struct usage usage = read_usage(RUSAGE_SELF);
    usage.fields[USAGE_PEAK_RSS_BYTES] = RECORD_UNKNOWN;
    return usage;
}

struct usage usage_at_start(bool forked)
{
    struct usage usage = read_usage(RUSAGE_SELF);
    blocks.are_counted = false;
    usage.fields[USAGE_PROGRAM_BLOCKS_OUT] = blocks.programs = 0;
    inherited_peak = forked ? 0 : usage.fields[USAGE_PEAK_RSS_BYTES];
    usage.fields[USAGE_PEAK_RSS_BYTES] = RECORD_UNKNOWN;
    return usage;
}

static uint64_t peak_in(const char *status_path, struct text *scratch)
{
    if (file_read(scratch, status_path) != 0)
        return RECORD_UNKNOWN;
    for (struct span rest = {scratch->data, scratch->length}; rest.length > 0;) {
        struct span line = span_take(&rest, '\n');
        uint64_t kibibytes;
        if (!span_skip(&line, "VmHWM:"))
            continue;
        line = span_trim(line);
        return span_number(span_take(&line, ' '), 10, &kibibytes) ? kibibytes * 1024
                                                                  : RECORD_UNKNOWN;
    }
    return RECORD_UNKNOWN;
}

/* The process's file is quicker to open, but shows no memory once the first thread has ended. */
static uint64_t peak_from_proc(struct text *scratch)
{
    uint64_t peak = peak_in("/proc/self/status", scratch);
    return peak != RECORD_UNKNOWN ? peak : peak_in("/proc/thread-self/status", scratch);
}

struct usage usage_now(struct text *scratch)
{
    struct usage usage = read_usage(RUSAGE_SELF);
    if (usage.fields[USAGE_BLOCKS_OUT] == RECORD_UNKNOWN)
        return usage;
    uint64_t others = blocks.others;
    if (blocks.are_counted && usage.fields[USAGE_BLOCKS_OUT] >= others)
        blocks.programs = usage.fields[USAGE_BLOCKS_OUT] - others;
    usage.fields[USAGE_PROGRAM_BLOCKS_OUT] = blocks.programs;
    if (usage.fields[USAGE_PEAK_RSS_BYTES] <= inherited_peak)
        usage.fields[USAGE_PEAK_RSS_BYTES] = scratch ? peak_from_proc(scratch) : RECORD_UNKNOWN;
    return usage;
}
