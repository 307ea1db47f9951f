#include "support/packed.h"

static size_t header_size(size_t columns)
{
    return (columns + 1) / 2;
}

static size_t width_of(const uint8_t *header, size_t column)
{
    return header[column / 2] >> column % 2 * 4 & 0xF;
}

/* First each column's width in four bits, then the rows. A number is stored plus one, low byte
 * first. */
const struct packed *packed_new(struct pool *pool, const uint64_t *numbers, size_t rows,
                                size_t columns)
{
    uint8_t widths[columns];
    size_t row_size = 0;
    for (size_t column = 0; column < columns; column++) {
        uint64_t bits = 0;
        for (size_t row = 0; row < rows; row++)
            bits |= numbers[row * columns + column] + 1;
        widths[column] = bits ? (uint8_t)((g_bit_storage(bits) + 7) / 8) : 0;
        row_size += widths[column];
    }
    uint8_t *packed = pool_take(pool, header_size(columns) + rows * row_size);
    for (size_t column = 0; column < columns; column++)
        packed[column / 2] |= (uint8_t)(widths[column] << column % 2 * 4);
    uint8_t *next = packed + header_size(columns);
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < columns; column++) {
            uint64_t stored = *numbers++ + 1;
            for (size_t byte = 0; byte < widths[column]; byte++, stored >>= 8)
                *next++ = (uint8_t)stored;
        }
    }
    return (const struct packed *)packed;
}

void packed_read_row(const struct packed *packed, size_t row, size_t columns, uint64_t *numbers)
{
    const uint8_t *header = (const uint8_t *)packed, *next = header + header_size(columns);
    for (size_t column = 0; row > 0 && column < columns; column++)
        next += row * width_of(header, column);
    for (size_t column = 0; column < columns; column++) {
        uint64_t stored = 0;
        for (size_t byte = 0; byte < width_of(header, column); byte++)
            stored |= (uint64_t)*next++ << (8 * byte);
        numbers[column] = stored - 1;
    }
}
