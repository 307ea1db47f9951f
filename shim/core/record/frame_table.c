#include "core/record/frame_table.h"

#include "core/base/sys.h"

struct frame_slot {
    uint64_t address;
    uint32_t caller, number;
};

static void drop_slots(struct frame_table *table)
{
    if (table->slots)
        sys_call(SYS_munmap, table->slots, table->capacity * sizeof *table->slots);
    table->slots = NULL;
    table->used = 0;
}

void frame_table_clear(struct frame_table *table)
{
    drop_slots(table);
    table->numbered = 0;
}

/* The frame's slot, or the free one that it would take. NULL for want of memory. */
static struct frame_slot *find_slot(struct frame_table *table, uint64_t address, uint32_t caller)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    if (table->used > table->capacity / 4 * 3)
        drop_slots(table);
    if (!table->slots && !(table->slots = sys_map(table->capacity * sizeof *table->slots)))
        return NULL;
    for (uint64_t at = (address * golden_ratio + caller) * golden_ratio >> 32;; at++) {
        struct frame_slot *slot = &table->slots[at & (table->capacity - 1)];
        if (!slot->number || (slot->address == address && slot->caller == caller))
            return slot;
    }
}

uint32_t frame_table_add(struct frame_table *table, const struct callers *callers,
                         new_frame_visitor *visit, void *context)
{
    uint32_t caller = 0;
    for (size_t i = callers->count + callers->is_cut; i-- > 0;) {
        uint64_t address = i < callers->count ? callers->addresses[i] : ADDRESS_OF_CUT;
        struct frame_slot *slot = find_slot(table, address, caller);
        if (slot && slot->number) {
            caller = slot->number;
            continue;
        }
        struct taken_frame frame = {address, caller, ++table->numbered};
        if (slot)
            *slot = (struct frame_slot){address, caller, frame.number};
        table->used++;
        visit(&frame, context);
        caller = frame.number;
    }
    return caller;
}
