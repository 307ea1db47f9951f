#include "usage.h"

#include "core/files.h"
#include "core/record_lines.h"
#include "core/sys.h"

/* ru_maxrss survives exec, so up to this much it may be the spawner's. */
static uint64_t inherited_peak;

static struct usage read_usage(void)
{
    struct rusage raw = {0};
    sys_call(SYS_getrusage, RUSAGE_SELF, &raw);
    return usage_from_rusage(&raw);
}

struct usage usage_at_start(bool forked)
{
    struct usage usage = read_usage();
    inherited_peak = forked ? 0 : usage.fields[USAGE_PEAK_RSS_BYTES];
    usage.fields[USAGE_PEAK_RSS_BYTES] = RECORD_UNKNOWN;
    return usage;
}

/* The thread's, since /proc/self shows no memory once the first thread has ended. */
static uint64_t peak_from_proc(struct text *scratch)
{
    if (file_read(scratch, "/proc/thread-self/status") != 0)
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

struct usage usage_now(struct text *scratch)
{
    struct usage usage = read_usage();
    if (usage.fields[USAGE_PEAK_RSS_BYTES] <= inherited_peak)
        usage.fields[USAGE_PEAK_RSS_BYTES] = scratch ? peak_from_proc(scratch) : RECORD_UNKNOWN;
    return usage;
}
