#include "sample_ring.h"

#include "core/json_text.h"
#include "core/sample_record.h"
#include "core/sys.h"
#include "mappings.h"
#include "process.h"
#include "record_file.h"

#include <limits.h>
#include <string.h>
#include <sys/auxv.h>

#if defined(__x86_64__)
enum { PROGRAM_COUNTER_REGISTER = 8 };
#else
enum { PROGRAM_COUNTER_REGISTER = 32 };
#endif

enum { MOST_SAMPLES_IN_LINE = 512, LONGEST_RECORD = PATH_MAX + 256 };

struct sample_record {
    struct perf_event_header header;
    uint64_t address;
    uint32_t pid, tid;
    uint64_t time_ns, period;
    uint64_t user_abi, user_address; /* without an ABI, the record ends before the address */
};

_Static_assert(sizeof(struct sample_record) == SAMPLE_BYTES, "the rings are sized by it");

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
        char path[PATH_MAX];
    } mapping;
    struct {
        struct perf_event_header header;
        uint32_t pid, tid;
        char name[16];
    } thread;
    struct {
        struct perf_event_header header;
        uint64_t id, count;
    } lost;
    uint64_t words[LONGEST_RECORD / sizeof(uint64_t)];
};

struct batch {
    union record record;
    size_t count;
    uint64_t throttled;
    struct sample_record samples[MOST_SAMPLES_IN_LINE];
};

/* Not on the stack, which in a signal handler may be small. */
static struct batch *batch;

void sample_ring_describe(struct perf_event_attr *attr)
{
    attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD |
                        PERF_SAMPLE_REGS_USER;
    attr->sample_regs_user = 1ULL << PROGRAM_COUNTER_REGISTER;
    attr->read_format = READ_FORMAT_LOST;
    attr->mmap = attr->mmap2 = attr->build_id = attr->comm = attr->sample_id_all = 1;
    attr->use_clockid = 1;
    attr->clockid = CLOCK_MONOTONIC;
}

int sample_ring_map(struct sample_ring *ring, size_t size)
{
    if (!batch)
        batch = sys_map(sizeof *batch);
    long address = batch ? sys_call(SYS_mmap, 0, getauxval(AT_PAGESZ) + size,
                                    PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd.number, 0)
                         : -ENOMEM;
    ring->control = address < 0 ? NULL : (void *)address;
    if (ring->control)
        sys_exempt_from_race_checks(ring->control, getauxval(AT_PAGESZ) + size);
    return address < 0 ? (int)address : 0;
}

void sample_ring_unmap(struct sample_ring *ring)
{
    if (ring->control)
        sys_call(SYS_munmap, ring->control, ring->control->data_offset + ring->control->data_size);
    ring->control = NULL;
}

static bool is_in_kernel(const struct sample_record *sample)
{
    return (sample->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
}

enum column { AFTER_US, ADDRESSES, TIDS, PERIODS, IN_KERNEL, COLUMN_COUNT };

/* The kernel's own addresses are secret, and say less than the code that it was working for. */
static void add_cell(struct text *line, enum column column, size_t index, uint64_t *time_us)
{
    const struct sample_record *sample = &batch->samples[index];
    if (column == IN_KERNEL && !is_in_kernel(sample))
        return;
    json_add_comma(line);
    if (column == ADDRESSES) {
        uint64_t user_address = sample->user_abi ? sample->user_address : 0;
        text_add_char(line, '"');
        text_add_hex(line, is_in_kernel(sample) ? user_address : sample->address, 1);
        text_add_char(line, '"');
    } else if (column == AFTER_US) {
        uint64_t after = sample->time_ns / 1000 > *time_us ? sample->time_ns / 1000 - *time_us : 0;
        *time_us += after;
        text_add_decimal(line, after);
    } else {
        text_add_decimal(line, column == TIDS      ? sample->tid
                               : column == PERIODS ? sample->period
                                                   : index);
    }
}

static void write_batch(const struct sample_ring *ring, uint64_t lost)
{
    static const char keys[COLUMN_COUNT][12] = {"after_us", "addresses", "tids", "periods",
                                                "in_kernel"};
    uint64_t time_us =
        batch->count ? batch->samples[0].time_ns / 1000 : sys_clock_us(CLOCK_MONOTONIC);
    struct text line = arena_text(&self.arena);
    line_begin(&line, LINE_SAMPLES, self.owner);
    json_put_number(&line, "cpu", (uint64_t)ring->cpu);
    json_put_number(&line, "time_us", time_us);
    if (lost)
        json_put_number(&line, "lost", lost);
    if (batch->throttled)
        json_put_number(&line, "throttled", batch->throttled);
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        json_add_key(&line, keys[column]);
        text_add_char(&line, '[');
        for (size_t i = 0; i < batch->count; i++)
            add_cell(&line, column, i, &time_us);
        text_add_char(&line, ']');
    }
    line_end(&line);
    record_file_append(&line);
    batch->count = batch->throttled = 0;
}

static uint64_t time_of(const union record *record)
{
    return record->words[record->header.size / sizeof(uint64_t) - 1] / 1000;
}

static void write_mapping(const union record *record)
{
    struct mapping mapping = {time_of(record), record->mapping.address, record->mapping.size,
                              record->mapping.offset, .path = span_of(record->mapping.path)};
    if (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
        mapping.build_id = (struct span){record->mapping.build_id, record->mapping.build_id_size};
    else
        mapping.inode = record->mapping.inode;
    mapping_write(&mapping);
}

static void write_thread_name(const union record *record)
{
    struct text line = arena_text(&self.arena);
    line_begin(&line, LINE_THREAD_NAME, self.owner);
    json_put_number(&line, "time_us", time_of(record));
    json_put_number(&line, "tid", record->thread.tid);
    json_put_string(&line, "thread", record->thread.name);
    line_end(&line);
    record_file_append(&line);
}

static void take_record(struct sample_ring *ring, const union record *record)
{
    switch (record->header.type) {
    case PERF_RECORD_SAMPLE:
        if (batch->count == MOST_SAMPLES_IN_LINE)
            write_batch(ring, 0);
        batch->samples[batch->count++] = record->sample;
        break;
    case PERF_RECORD_MMAP2:
        write_mapping(record);
        break;
    case PERF_RECORD_COMM:
        write_thread_name(record);
        break;
    case PERF_RECORD_LOST:
        ring->lost_announced += record->lost.count;
        break;
    case PERF_RECORD_THROTTLE:
        batch->throttled++;
        break;
    default:
        break;
    }
}

/* Records are whole words, and may wrap around the ring's end. */
static void copy_record(const struct perf_event_mmap_page *control, uint64_t position)
{
    const uint64_t *words = (const uint64_t *)((const char *)control + control->data_offset);
    size_t first = position / sizeof *words, mask = control->data_size / sizeof *words - 1;
    union record *record = &batch->record;
    record->words[0] = words[first & mask];
    for (size_t i = 1; i < record->header.size / sizeof *words && i < COUNT_OF(record->words); i++)
        record->words[i] = words[(first + i) & mask];
}

/* The kernel announces a loss only with the next record that fits, and none may follow. */
static uint64_t count_lost(const struct sample_ring *ring, bool may_have_filled)
{
    uint64_t count_and_lost[2] = {0};
    if (may_have_filled && owned_fd_intact(&ring->fd))
        sys_call(SYS_read, ring->fd.number, count_and_lost, sizeof count_and_lost);
    return count_and_lost[1] > ring->lost_announced ? count_and_lost[1] : ring->lost_announced;
}

unsigned sample_ring_percent_full(const struct sample_ring *ring)
{
    const struct perf_event_mmap_page *control = ring->control;
    uint64_t used = __atomic_load_n(&control->data_head, __ATOMIC_RELAXED) - control->data_tail;
    return (unsigned)(used * 100 / control->data_size);
}

bool sample_ring_drain(struct sample_ring *ring)
{
    struct perf_event_mmap_page *control = ring->control;
    uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
    uint64_t tail = control->data_tail;
    bool may_have_filled = head - tail + LONGEST_RECORD >= control->data_size;
    for (; tail < head; tail += batch->record.header.size) {
        copy_record(control, tail);
        if (batch->record.header.size == 0)
            break;
        if (batch->record.header.size <= LONGEST_RECORD)
            take_record(ring, &batch->record);
    }
    __atomic_store_n(&control->data_tail, head, __ATOMIC_RELEASE);
    uint64_t total_lost = count_lost(ring, may_have_filled);
    uint64_t lost = total_lost > ring->lost_written ? total_lost - ring->lost_written : 0;
    ring->lost_written += lost;
    if (batch->count || batch->throttled || lost)
        write_batch(ring, lost);
    return lost == 0;
}
