#include "unit.h"

#include "records/numbers.h"
#include "table/sums.h"

/* Widths change at powers of two, so most numbers lie next to one. */
static uint64_t random_number(GRand *random, int most_bits)
{
    uint64_t power = 1ULL << g_rand_int_range(random, 0, most_bits);
    return power + (uint64_t)g_rand_int_range(random, -2, 2);
}

TEST(every_number_comes_back)
{
    enum { MOST_ROWS = 6, MOST_COLUMNS = 9 };
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    struct pool *pool = pool_new(NULL);
    for (int turn = 0; turn < 5000; turn++) {
        size_t rows = 1 + (size_t)turn % MOST_ROWS;
        size_t columns = (size_t)g_rand_int_range(random, 1, MOST_COLUMNS + 1);
        uint64_t numbers[MOST_ROWS * MOST_COLUMNS], read[MOST_COLUMNS];
        for (size_t i = 0; i < rows * columns; i++)
            numbers[i] = random_number(random, 1 + turn % 64);
        const struct packed *packed = packed_new(pool, numbers, rows, columns);
        for (size_t row = 0; row < rows; row++) {
            packed_read_row(packed, row, columns, read);
            assert_memory_equal(read, &numbers[row * columns], columns * sizeof *read);
        }
    }
    pool_free(pool);
}

TEST(counts_keep_their_times_and_their_losses)
{
    const struct count counts[] = {{"steady", 7, 5000000000, 5000000000},
                                   {"multiplexed", INT64_MAX, 4096, 4095},
                                   {"lost", RECORD_UNKNOWN, 0, 0}};
    struct pool *pool = pool_new(NULL);
    struct reading reading;
    reading_set_counts(&reading, pool, counts, G_N_ELEMENTS(counts));
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        struct count count = reading_count(&reading, i);
        assert_memory_equal(&count, &counts[i], sizeof count);
    }
    assert_null(reading.events[G_N_ELEMENTS(counts)]);
    reading_set_counts(&reading, pool, NULL, 0);
    assert_null(reading.events[0]);
    pool_free(pool);
}

TEST(sums_come_back_whole)
{
    const struct cell cells[] = {{INT64_MAX, 4096, 4095, 3, 70000, STATUS_SCALED},
                                 {0, .status = STATUS_COUNTED}};
    struct cell room[G_N_ELEMENTS(cells)];
    struct sums sums = sums_empty(room, G_N_ELEMENTS(cells));
    sums = (struct sums){.processes = UINT32_MAX,
                         .incomplete = 1,
                         .wall_us = 5000000000,
                         .weight = 77,
                         .usage = sums.usage,
                         .cells = (struct cell *)cells,
                         .lacks_unplaced = true};
    sums.usage.fields[USAGE_USER_US] = 0;
    sums.usage.fields[USAGE_PEAK_RSS_BYTES] = 1 << 30;
    struct pool *pool = pool_new(NULL);
    struct sums read =
        sums_unpack(sums_pack(pool, &sums, G_N_ELEMENTS(cells)), room, G_N_ELEMENTS(cells));
    assert_memory_equal(&read, &sums, offsetof(struct sums, cells));
    assert_true(read.lacks_unplaced);
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
        assert_memory_equal(&read.cells[i], &cells[i], offsetof(struct cell, status));
        assert_int_equal(read.cells[i].status, cells[i].status);
    }
    pool_free(pool);
}

RUN_TESTS(cmocka_unit_test(sums_come_back_whole), cmocka_unit_test(every_number_comes_back),
          cmocka_unit_test(counts_keep_their_times_and_their_losses))
