#include "core/ring/ring_event.h"

#include <time.h>

#if defined(__x86_64__)
enum { PROGRAM_COUNTER_REGISTER = 8 };
#define GENERAL_REGISTERS 0xFF01FFULL
#else
enum { PROGRAM_COUNTER_REGISTER = 32 };
#define GENERAL_REGISTERS 0x1FFFFFFFFULL
#endif

/* The chain, the registers and the memory follow, as far as they were asked for. */
struct sample_record {
    struct perf_event_header header;
    uint64_t address;
    uint32_t pid, tid;
    uint64_t time_ns, period;
};

_Static_assert(sizeof(struct sample_record) + 2 * sizeof(uint64_t) == RING_SAMPLE_BYTES,
               "the rings are sized by it");

/* Every other record ends with its time. */
union record {
    struct perf_event_header header;
    struct sample_record sample;
    struct {
        struct perf_event_header header;
        uint32_t pid, tid;
        uint64_t address, size, offset;
        union {
            struct {
                uint64_t device, inode, generation;
            };
            struct {
                uint8_t build_id_size, padding[3];
                char build_id[20];
            };
        };
        uint32_t protection, flags;
    } mapping; /* its path follows */
    struct {
        struct perf_event_header header;
        uint32_t pid, tid;
    } thread; /* its name follows */
    struct {
        struct perf_event_header header;
        uint32_t pid, parent_pid, tid, parent_tid;
    } task;
    struct {
        struct perf_event_header header;
        uint64_t id, count;
    } lost;
};

void ring_event_request(struct perf_event_attr *attr, enum stack_capture capture,
                        uint32_t stack_bytes)
{
    attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD |
                        PERF_SAMPLE_REGS_USER;
    attr->sample_regs_user = 1ULL << PROGRAM_COUNTER_REGISTER;
    if (capture == CAPTURE_CHAIN) {
        attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
        attr->exclude_callchain_kernel = 1;
    } else if (capture == CAPTURE_MEMORY) {
        attr->sample_type |= PERF_SAMPLE_STACK_USER;
        attr->sample_regs_user = GENERAL_REGISTERS;
        attr->sample_stack_user = stack_bytes;
    }
    attr->mmap = attr->mmap2 = attr->build_id = attr->comm = attr->sample_id_all = 1;
    attr->use_clockid = 1;
    attr->clockid = CLOCK_MONOTONIC;
}

/* It begins with a mark for user space, and the sample's own address. */
static struct captured_stack take_chain(const uint64_t **next)
{
    enum { NOT_CALLERS = 2 };
    size_t length = *(*next)++;
    const uint64_t *chain = *next;
    *next += length;
    return length > NOT_CALLERS
               ? (struct captured_stack){chain + NOT_CALLERS, .word_count = length - NOT_CALLERS}
               : (struct captured_stack){0};
}

/* The room for the memory comes first, and after it how much of that was filled. */
static struct captured_stack take_memory(const uint64_t *registers)
{
    size_t count = (size_t)__builtin_popcountll(GENERAL_REGISTERS), room = registers[count];
    const uint64_t *memory = registers + count + 1;
    return (struct captured_stack){
        registers, count, {(const char *)memory, room ? memory[room / sizeof *memory] : 0}};
}

/* The kernel's own addresses are secret, and say less than the code that it was working for. */
static struct ring_event decode_sample(const struct sample_record *record,
                                       enum stack_capture capture)
{
    const uint64_t *next = (const uint64_t *)(record + 1);
    struct captured_stack stack =
        capture == CAPTURE_CHAIN ? take_chain(&next) : (struct captured_stack){0};
    uint64_t abi = *next++;
    if (capture == CAPTURE_MEMORY && abi == PERF_SAMPLE_REGS_ABI_64)
        stack = take_memory(next);
    uint64_t user_address =
        abi ? next[capture == CAPTURE_MEMORY ? PROGRAM_COUNTER_REGISTER : 0] : 0;
    bool in_kernel = (record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
    return (struct ring_event){RING_SAMPLE,
                               record->pid,
                               record->tid,
                               record->time_ns,
                               .sample = {record->time_ns / 1000,
                                          in_kernel ? user_address : record->address,
                                          record->period, record->tid, .in_kernel = in_kernel},
                               .stack = stack};
}

static struct ring_event decode_mapping(const union record *record, uint64_t time_ns)
{
    struct mapping mapping = {time_ns / 1000, record->mapping.address, record->mapping.size,
                              record->mapping.offset,
                              .path = span_of((const char *)(&record->mapping + 1))};
    if (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
        mapping.build_id = (struct span){record->mapping.build_id, record->mapping.build_id_size};
    else
        mapping.inode = record->mapping.inode;
    return (struct ring_event){RING_MAPPING, record->mapping.pid, record->mapping.tid, time_ns,
                               .mapping = mapping};
}

struct ring_event ring_event_decode(const struct perf_event_header *header,
                                    enum stack_capture capture)
{
    const union record *record = (const union record *)header;
    uint64_t time_ns = ((const uint64_t *)header)[header->size / sizeof(uint64_t) - 1];
    switch (header->type) {
    case PERF_RECORD_SAMPLE:
        return decode_sample(&record->sample, capture);
    case PERF_RECORD_MMAP2:
        return decode_mapping(record, time_ns);
    case PERF_RECORD_COMM:
        return (struct ring_event){
            header->misc & PERF_RECORD_MISC_COMM_EXEC ? RING_EXEC : RING_RENAME, record->thread.pid,
            record->thread.tid, time_ns, .name = (const char *)(&record->thread + 1)};
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        return (struct ring_event){header->type == PERF_RECORD_FORK ? RING_FORK : RING_EXIT,
                                   record->task.pid,
                                   record->task.tid,
                                   time_ns,
                                   .parent_pid = record->task.parent_pid,
                                   .parent_tid = record->task.parent_tid};
    case PERF_RECORD_LOST:
        return (struct ring_event){RING_LOSS, .time_ns = time_ns, .lost = record->lost.count};
    case PERF_RECORD_THROTTLE:
        return (struct ring_event){RING_THROTTLE, .time_ns = time_ns};
    default:
        return (struct ring_event){RING_OTHER, .time_ns = time_ns};
    }
}
