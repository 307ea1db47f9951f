#include "core/events/event_generic.h"

#include "core/base/sys.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>

/* Arrays, not pointers: the loader then has nothing to relocate here in every process. */
static const struct {
    char names[48];
    uint8_t type;
    uint8_t config;
} simple_events[] = {
    {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"page-faults|faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"context-switches|cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
    {"cpu-migrations|migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS},
    {"cycles|cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    {"branches|branch-instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"bus-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES},
    {"ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES},
    {"stalled-cycles-frontend|idle-cycles-frontend", PERF_TYPE_HARDWARE,
     PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
    {"stalled-cycles-backend|idle-cycles-backend", PERF_TYPE_HARDWARE,
     PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
    {"cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
    {"minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
    {"alignment-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_ALIGNMENT_FAULTS},
    {"emulation-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_EMULATION_FAULTS},
    {"cgroup-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CGROUP_SWITCHES},
};

/* Indexed by the kernel's numbers. The first spelling is the usual one. */
typedef char spellings[56];
static const spellings caches[] = {"L1-dcache|l1-d|l1d|L1-data",
                                   "L1-icache|l1-i|l1i|L1-instruction",
                                   "LLC|L2",
                                   "dTLB|d-tlb|Data-TLB",
                                   "iTLB|i-tlb|Instruction-TLB",
                                   "branch|bpu|btb|bpc",
                                   "node"};
static const spellings operations[] = {"load|loads|read", "store|stores|write",
                                       "prefetch|prefetches|speculative-read|speculative-load"};
static const spellings results[] = {"refs|reference|ops|access", "misses|miss"};

/* Removes one of the spellings, and a dash after it, from the front of the name. */
static bool skip_word(struct span *name, const char *choices)
{
    for (const char *next = choices;; next++) {
        size_t length = 0;
        while (length < name->length && *next != '|' && *next &&
               ascii_lower(*next) == ascii_lower(name->start[length])) {
            length++;
            next++;
        }
        bool ends_here =
            length == name->length || (name->start[length] == '-' && length + 1 < name->length);
        if ((*next == '|' || !*next) && ends_here) {
            *name = span_from(*name, length + 1);
            return true;
        }
        while (*next != '|')
            if (!*next++)
                return false;
    }
}

static int skip_any(struct span *name, const spellings *table, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (skip_word(name, table[i]))
            return (int)i;
    return -1;
}

static bool encode_cache(struct span name, struct event_code *code)
{
    int cache = skip_any(&name, caches, COUNT_OF(caches));
    if (cache < 0)
        return false;
    int operation = skip_any(&name, operations, COUNT_OF(operations));
    int result = skip_any(&name, results, COUNT_OF(results));
    if (operation < 0)
        operation = skip_any(&name, operations, COUNT_OF(operations));
    bool is_branch_preset = cache == PERF_COUNT_HW_CACHE_BPU && operation < 0 && result < 0;
    if (name.length > 0 || is_branch_preset)
        return false;
    code->type = PERF_TYPE_HW_CACHE;
    code->config[0] =
        (uint64_t)(cache | (operation < 0 ? 0 : operation) << 8 | (result < 0 ? 0 : result) << 16);
    return true;
}

static bool happens_in_kernel(uint64_t software_event)
{
    return software_event == PERF_COUNT_SW_CONTEXT_SWITCHES ||
           software_event == PERF_COUNT_SW_CPU_MIGRATIONS ||
           software_event == PERF_COUNT_SW_CGROUP_SWITCHES;
}

bool event_generic_encode(struct span name, struct event_code *code)
{
    for (size_t i = 0; i < COUNT_OF(simple_events); i++) {
        struct span rest = name;
        if (!skip_word(&rest, simple_events[i].names) || rest.length > 0)
            continue;
        code->type = simple_events[i].type;
        code->config[0] = simple_events[i].config;
        return true;
    }
    return encode_cache(name, code);
}

bool event_is_kernel_only(const struct event_code *code)
{
    return code->flags & EVENT_KERNEL_ONLY ||
           (code->type == PERF_TYPE_SOFTWARE && happens_in_kernel(code->config[0]));
}

bool event_raw_encode(struct span name, struct event_code *code)
{
    if (name.length == 0 || name.start[0] != 'r')
        return false;
    name = span_from(name, 1);
    span_skip(&name, "0x");
    if (!span_number(name, 16, &code->config[0]))
        return false;
    code->type = PERF_TYPE_RAW;
    return true;
}

bool event_breakpoint_encode(struct span text, struct event_code *code)
{
    struct span length = span_take(&text, ':');
    if (!span_number(span_take(&length, '/'), 0, &code->config[1]))
        return false;
    unsigned access = text.length > 0 ? 0 : HW_BREAKPOINT_RW;
    for (size_t i = 0; i < text.length; i++) {
        if (!span_has(span_of("rwx"), text.start[i]))
            return false;
        access |= text.start[i] == 'r'   ? HW_BREAKPOINT_R
                  : text.start[i] == 'w' ? HW_BREAKPOINT_W
                                         : HW_BREAKPOINT_X;
    }
    code->type = PERF_TYPE_BREAKPOINT;
    code->breakpoint_type = (uint8_t)access;
    code->config[2] = HW_BREAKPOINT_LEN_4;
#if defined(__x86_64__)
    if (access == HW_BREAKPOINT_X)
        code->config[2] = sizeof(long);
#endif
    return length.length == 0 || span_number(length, 0, &code->config[2]);
}

static unsigned add_levels(unsigned flags, struct span letters)
{
    const unsigned all = EVENT_NO_USER | EVENT_NO_KERNEL | EVENT_NO_HYPERVISOR;
    unsigned wanted = (span_has(letters, 'u') ? EVENT_NO_USER : 0) |
                      (span_has(letters, 'k') ? EVENT_NO_KERNEL : 0) |
                      (span_has(letters, 'h') ? EVENT_NO_HYPERVISOR : 0);
    if (wanted && !(flags & EVENT_LEVELS_CHOSEN))
        flags |= all | EVENT_LEVELS_CHOSEN;
    return flags & ~wanted;
}

/* perf's S and b change how it reads a counter, and not what is counted. */
bool event_modifiers_parse(struct span letters, uint16_t *flags)
{
    for (size_t i = 0; i < letters.length; i++)
        if (!span_has(span_of("ukhGHIDWepPSb"), letters.start[i]))
            return false;
    unsigned all = add_levels(*flags, letters);
    if (span_has(letters, 'G') != span_has(letters, 'H'))
        all |= span_has(letters, 'G') ? EVENT_NO_HOST : EVENT_NO_GUEST;
    all |= (span_has(letters, 'G') || span_has(letters, 'H') ? EVENT_GUESTS_CHOSEN : 0) |
           (span_has(letters, 'I') ? EVENT_NO_IDLE : 0) |
           (span_has(letters, 'D') ? EVENT_PINNED : 0) |
           (span_has(letters, 'W') ? EVENT_WEAK_GROUP : 0) |
           (span_has(letters, 'e') ? EVENT_EXCLUSIVE : 0) |
           (span_has(letters, 'p') || span_has(letters, 'P') ? EVENT_PRECISE : 0);
    *flags = (uint16_t)all;
    return letters.length > 0;
}

bool event_modifiers_take_last(struct span *name, uint16_t *flags)
{
    size_t start = name->length;
    while (start > 0 && name->start[start - 1] != ':')
        start--;
    if (start == 0 || !event_modifiers_parse(span_from(*name, start), flags))
        return false;
    name->length = start - 1;
    return true;
}

struct span event_without_modifiers(struct span name, uint16_t *flags)
{
    while (event_modifiers_take_last(&name, flags))
        continue;
    return name;
}

/* Instructions are never stored, and of their caches only the first level prefetches. */
static bool cache_has(size_t cache, size_t operation)
{
    bool only_loads = cache == PERF_COUNT_HW_CACHE_ITLB || cache == PERF_COUNT_HW_CACHE_BPU;
    return operation == PERF_COUNT_HW_CACHE_OP_READ ||
           !(only_loads ||
             (cache == PERF_COUNT_HW_CACHE_L1I && operation == PERF_COUNT_HW_CACHE_OP_WRITE));
}

void event_generic_each(void (*visit)(const char *names, void *context), void *context)
{
    static const char endings[][16] = {"loads",        "load-misses", "stores",
                                       "store-misses", "prefetches",  "prefetch-misses"};
    for (size_t i = 0; i < COUNT_OF(simple_events); i++)
        visit(simple_events[i].names, context);
    for (size_t cache = 0; cache < COUNT_OF(caches); cache++) {
        for (size_t i = 0; i < COUNT_OF(endings); i++) {
            if (!cache_has(cache, i / 2))
                continue;
            struct span cache_names = span_of(caches[cache]);
            TEXT_ON_STACK(name, 64);
            text_add_span(&name, span_take(&cache_names, '|'));
            text_add_all(&name, "-", endings[i]);
            visit(name.data, context);
        }
    }
}
