#include "symbols/dropped_lines.h"

#include <dwarf.h>
#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* An address made of this byte is far above any code, and far from wrapping around. */
enum { FAR_BYTE = 0xEE };

struct cursor {
    uint8_t *at, *end;
};

static uint8_t *skip(struct cursor *cursor, uint64_t size)
{
    uint8_t *start = cursor->at;
    cursor->at += MIN(size, (uint64_t)(cursor->end - start));
    return start;
}

/* Little-endian, as is every machine that we sample on. */
static uint64_t take_fixed(struct cursor *cursor, size_t size)
{
    const uint8_t *start = skip(cursor, size);
    uint64_t value = 0;
    for (const uint8_t *byte = cursor->at; byte > start;)
        value = value << 8 | *--byte;
    return value;
}

static uint64_t take_leb128(struct cursor *cursor)
{
    uint64_t value = 0, byte = 0x80;
    for (unsigned shift = 0; byte & 0x80; shift = MIN(shift + 7, 63)) {
        byte = take_fixed(cursor, 1);
        value |= (byte & 0x7F) << shift;
    }
    return value;
}

static struct cursor take_part(struct cursor *cursor, uint64_t size)
{
    uint8_t *start = skip(cursor, size);
    return (struct cursor){start, cursor->at};
}

/* Returns the program, and in `operand_counts` how many operands each standard opcode has. */
static struct cursor take_header(struct cursor section, struct cursor *operand_counts)
{
    uint64_t length = take_fixed(&section, 4);
    size_t offset_size = length == UINT32_MAX ? 8 : 4;
    struct cursor table = take_part(&section, offset_size == 8 ? take_fixed(&section, 8) : length);
    uint64_t version = take_fixed(&table, 2);
    skip(&table, version >= 5 ? 2 : 0);
    struct cursor header = take_part(&table, take_fixed(&table, offset_size));
    skip(&header, version >= 4 ? 5 : 4);
    uint64_t opcode_base = take_fixed(&header, 1);
    *operand_counts = take_part(&header, MAX(opcode_base, 1) - 1);
    return table;
}

void dropped_lines_move_away(uint8_t *table, size_t size, uint64_t code_start)
{
    struct cursor counts, program = take_header((struct cursor){table, table + size}, &counts);
    bool is_dropped = false;
    while (program.at < program.end) {
        uint8_t opcode = *program.at++;
        if (opcode > counts.end - counts.at)
            continue;
        if (opcode == DW_LNS_fixed_advance_pc) {
            skip(&program, 2);
        } else if (opcode != 0) {
            for (int i = 0; i < counts.at[opcode - 1]; i++)
                take_leb128(&program);
        } else {
            struct cursor operands = take_part(&program, take_leb128(&program));
            uint64_t extended = take_fixed(&operands, 1);
            is_dropped &= extended != DW_LNE_end_sequence;
            if (extended != DW_LNE_set_address)
                continue;
            uint8_t *address = operands.at;
            size_t address_size = (size_t)(operands.end - address);
            is_dropped |= take_fixed(&operands, address_size) < code_start;
            if (is_dropped)
                memset(address, FAR_BYTE, address_size);
        }
    }
}
