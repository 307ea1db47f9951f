#include "unit.h"

#include "symbols/unwind/plain_rules.h"
#include "symbols/unwind/unwind.h"

static void keep_frame(const struct taken_frame *frame, void *frames)
{
    assert_int_equal(frame->number, ((GArray *)frames)->len + 1);
    g_array_append_vals(frames, frame, 1);
}

static void assert_stack(const GArray *frames, uint32_t number, const struct callers *callers)
{
    for (size_t i = 0; i < callers->count + callers->is_cut; i++) {
        assert_in_range(number, 1, frames->len);
        const struct taken_frame *frame = &g_array_index(frames, struct taken_frame, number - 1);
        assert_int_equal(frame->address,
                         i < callers->count ? callers->addresses[i] : ADDRESS_OF_CUT);
        number = frame->caller;
    }
    assert_int_equal(number, 0);
}

/* Adds random stacks of up to four frames at three addresses. Returns how many frames that took. */
static guint frames_for_random_stacks(uint32_t capacity)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(14);
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(struct taken_frame));
    struct frame_table table = {.capacity = capacity};
    for (int turn = 0; turn < 20000; turn++) {
        uint64_t addresses[4];
        for (size_t i = 0; i < G_N_ELEMENTS(addresses); i++)
            addresses[i] = (uint64_t)g_rand_int_range(random, 1, 4) << 12;
        struct callers callers = {addresses, (size_t)g_rand_int_range(random, 0, 5),
                                  g_rand_boolean(random)};
        assert_stack(frames, frame_table_add(&table, &callers, keep_frame, frames), &callers);
    }
    frame_table_clear(&table);
    return frames->len;
}

enum { DISTINCT_FRAMES = 1 + 2 * (3 + 9 + 27 + 81) };

TEST(each_distinct_frame_is_numbered_once)
{
    assert_int_equal(frames_for_random_stacks(1024), DISTINCT_FRAMES);
}

TEST(a_full_table_repeats_frames_and_keeps_every_stack)
{
    assert_true(frames_for_random_stacks(16) > DISTINCT_FRAMES);
}

static const struct rule_step *by_frame_pointer(void *context, uint64_t address, uint64_t resume)
{
    (void)context, (void)address, (void)resume;
    return frame_pointer_rule;
}

enum { STACK_ADDRESS = 0x7000, STACK_WORDS = 8 };

/* Every register holds the stack's address. */
static struct callers unwind_words(const uint64_t words[STACK_WORDS])
{
    static uint64_t room[MOST_UNWOUND_CALLERS];
    uint64_t registers[REGISTER_COUNT];
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        registers[i] = STACK_ADDRESS;
    g_autofree char *memory = g_memdup2(words, STACK_WORDS * sizeof *words);
    struct captured_stack stack = {
        registers, REGISTER_COUNT, {memory, STACK_WORDS * sizeof *words}};
    return unwind(&stack, by_frame_pointer, NULL, room);
}

TEST(a_chain_ends_at_a_null_frame_pointer)
{
    struct callers callers =
        unwind_words((uint64_t[STACK_WORDS]){STACK_ADDRESS + 32, 0x101, 0, 0, 0, 0x201});
    assert_false(callers.is_cut);
    assert_int_equal(callers.count, 2);
    assert_int_equal(callers.addresses[0], 0x100);
    assert_int_equal(callers.addresses[1], 0x200);
}

TEST(a_chain_that_loops_or_leaves_the_copy_is_cut)
{
    const uint64_t wrong[] = {STACK_ADDRESS, STACK_ADDRESS - 16,
                              STACK_ADDRESS + 8 * STACK_WORDS - 9, UINT64_MAX - 7};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
        struct callers callers = unwind_words((uint64_t[STACK_WORDS]){wrong[i], 0x101});
        assert_true(callers.is_cut);
        assert_int_equal(callers.count, 1);
    }
}

RUN_TESTS(cmocka_unit_test(each_distinct_frame_is_numbered_once),
          cmocka_unit_test(a_full_table_repeats_frames_and_keeps_every_stack),
          cmocka_unit_test(a_chain_ends_at_a_null_frame_pointer),
          cmocka_unit_test(a_chain_that_loops_or_leaves_the_copy_is_cut))
