/* The ring's reader, on memory that stands in for the kernel's. */
#include "core/ring/name_tag.h"
#include "core/ring/ring.h"
#include "unit.h"

enum { DATA_OFFSET = 4096, DATA_SIZE = 128 * 1024, LONGEST_RECORD = UINT16_MAX & ~7 };

struct made_ring {
    struct perf_event_mmap_page *control;
    uint32_t written, visited;
};

/* Its type is its number, and each byte after the header follows from both. */
static void put_record(struct made_ring *made, uint16_t size)
{
    struct perf_event_header header = {made->written++, 0, size};
    char *data = (char *)made->control + DATA_OFFSET;
    /* Records are whole words, so a header never wraps. */
    memcpy(data + made->control->data_head % DATA_SIZE, &header, sizeof header);
    for (size_t i = sizeof header; i < size; i++)
        data[(made->control->data_head + i) % DATA_SIZE] = (char)(header.type + i % 251);
    made->control->data_head += size;
}

static void check_record(const struct perf_event_header *record, void *context)
{
    struct made_ring *made = context;
    assert_int_equal(record->type, made->visited++);
    size_t wrong = 0;
    for (size_t i = sizeof *record; i < record->size; i++)
        wrong += ((const char *)record)[i] != (char)(record->type + i % 251);
    assert_int_equal(wrong, 0);
}

static struct made_ring made_ring_new(void)
{
    struct made_ring made = {.control = g_malloc0(DATA_OFFSET + DATA_SIZE)};
    made.control->data_offset = DATA_OFFSET;
    made.control->data_size = DATA_SIZE;
    return made;
}

static void drain(struct made_ring *made)
{
    static struct ring_scratch scratch;
    struct ring ring = {made->control};
    ring_drain(&ring, &scratch, check_record, made);
    assert_int_equal(ring_used(&ring), 0);
}

TEST(records_of_any_length_arrive_whole_and_in_order_wherever_they_wrap)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct made_ring made = made_ring_new();
    for (int turn = 0; turn < 200; turn++) {
        put_record(&made, turn % 3 ? (uint16_t)(g_rand_int_range(random, 1, 8192) * 8)
                                   : (uint16_t)LONGEST_RECORD);
        for (int left = g_rand_int_range(random, 0, 20); left > 0; left--)
            put_record(&made, (uint16_t)(g_rand_int_range(random, 1, 40) * 8));
        drain(&made);
        assert_int_equal(made.visited, made.written);
    }
    assert_true(made.control->data_head > 10 * DATA_SIZE);
    g_free(made.control);
}

TEST(a_header_that_makes_no_sense_ends_the_drain_and_frees_the_ring)
{
    const uint16_t sizes[] = {0, 4000};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        struct made_ring made = made_ring_new();
        put_record(&made, 16);
        put_record(&made, 16);
        ((struct perf_event_header *)((char *)made.control + DATA_OFFSET + 16))->size = sizes[i];
        drain(&made);
        assert_int_equal(made.visited, 1);
        g_free(made.control);
    }
}

TEST(a_name_tag_spells_any_id_and_is_told_from_other_names)
{
    const uint64_t ids[] = {1, 0x8000000000000000, 0x0100ff0000000a00, UINT64_MAX};
    char name[NAME_TAG_SIZE];
    struct line_owner owner;
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
        assert_true(name_tag_encode(name, 77, (struct line_owner){ids[i], i * 5000}));
        assert_int_equal(name_tag_decode(name, 77, &owner), NAME_TAG_OF_RUN);
        assert_int_equal(owner.id, ids[i]);
        assert_int_equal(owner.program, i * 5000);
        assert_int_equal(name_tag_decode(name, 78, &owner), NAME_TAG_OF_OTHER_RUN);
    }
    assert_false(name_tag_encode(name, 77, (struct line_owner){1, 20000}));
    assert_int_equal(name_tag_decode("fifteen letters", 77, &owner), NAME_PLAIN);
}

RUN_TESTS(cmocka_unit_test(records_of_any_length_arrive_whole_and_in_order_wherever_they_wrap),
          cmocka_unit_test(a_header_that_makes_no_sense_ends_the_drain_and_frees_the_ring),
          cmocka_unit_test(a_name_tag_spells_any_id_and_is_told_from_other_names))
