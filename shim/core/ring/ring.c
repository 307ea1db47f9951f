#include "core/ring/ring.h"

#include "core/base/sys.h"

#include <string.h>
#include <sys/auxv.h>

int ring_map(struct ring *ring, int fd, size_t size)
{
    size += getauxval(AT_PAGESZ);
    long address = sys_call(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    ring->control = address < 0 ? NULL : (void *)address;
    if (ring->control)
        sys_exempt_from_race_checks(ring->control, size);
    return address < 0 ? (int)address : 0;
}

void ring_unmap(struct ring *ring)
{
    if (ring->control)
        sys_call(SYS_munmap, ring->control, ring->control->data_offset + ring->control->data_size);
    ring->control = NULL;
}

size_t ring_size(const struct ring *ring)
{
    return ring->control->data_size;
}

size_t ring_used(const struct ring *ring)
{
    return __atomic_load_n(&ring->control->data_head, __ATOMIC_RELAXED) - ring->control->data_tail;
}

void ring_drain(struct ring *ring, struct ring_scratch *scratch, ring_visitor *visit, void *context)
{
    struct perf_event_mmap_page *control = ring->control;
    const char *data = (const char *)control + control->data_offset;
    size_t size = control->data_size;
    /* Pairs with the kernel's barrier before it moves the head. */
    uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t tail = control->data_tail; tail < head;) {
        /* Records are whole words, so a header never wraps. */
        size_t offset = tail & (size - 1), before_end = size - offset;
        const struct perf_event_header *record = (const void *)(data + offset);
        size_t length = record->size;
        if (length < sizeof *record || length > head - tail)
            break;
        if (length > before_end) {
            memcpy(scratch->words, record, before_end);
            memcpy((char *)scratch->words + before_end, data, length - before_end);
            record = (const void *)scratch->words;
        }
        visit(record, context);
        tail += length;
    }
    /* Pairs with the kernel's read of the tail, before it writes over what we have read. */
    __atomic_store_n(&control->data_tail, head, __ATOMIC_RELEASE);
}
