/* Numbers a program's frames, so that a record holds each distinct one once. A frame is an address
 * and its caller's frame, and so stands for a whole stack. */
#pragma once

#include "core/record/sample_record.h"

struct frame_table {
    struct frame_slot *slots; /* mapped at the first use */
    uint32_t capacity;        /* a power of two */
    uint32_t used, numbered;
};

/* The addresses of a sample's callers, the innermost first. Each lies in the calling instruction.
 */
struct callers {
    const uint64_t *addresses;
    size_t count;
    bool is_cut; /* the outermost are missing */
};

typedef void new_frame_visitor(const struct taken_frame *frame, void *context);

/* Returns the number of the innermost frame, or 0 for none. Frames are numbered from 1, in the
 * order in which they are visited. A table that fills up starts afresh, and so repeats some. */
uint32_t frame_table_add(struct frame_table *table, const struct callers *callers,
                         new_frame_visitor *visit, void *context);
/* It can then be used again, for another program. */
void frame_table_clear(struct frame_table *table);
