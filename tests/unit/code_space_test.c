#include "symbols/code_space.h"
#include "unit.h"

enum { ADDRESSES = 64, BASE = 0x1000, EVENTS = 3000 };

static const char *method_at(const struct code_event *events, size_t count, uint64_t address)
{
    struct code_space *space = code_space_new();
    for (size_t i = 0; i < count; i++)
        code_space_apply(space, &events[i]);
    const char *name = code_space_find(space, address).method;
    code_space_free(space);
    return name ? name : "none";
}

static void forget(const char **owners, const char *name)
{
    for (size_t i = 0; name && i < ADDRESSES; i++)
        owners[i] = owners[i] == name ? NULL : owners[i];
}

TEST(it_agrees_with_an_owner_for_each_byte)
{
    static struct code_event events[EVENTS];
    static const char names[EVENTS];
    const char *owners[ADDRESSES] = {0};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct code_space *space = code_space_new();
    for (size_t turn = 0; turn < EVENTS; turn++) {
        static const enum code_change changes[] = {CODE_LOADED, CODE_MOVED, CODE_UNLOADED};
        uint64_t at = g_rand_int(random) % (ADDRESSES - 8), size = g_rand_int(random) % 8 + 1;
        uint64_t from = g_rand_int(random) % ADDRESSES;
        enum code_change change = changes[g_rand_int(random) % 3];
        events[turn] = (struct code_event){change, turn,         BASE + at,
                                           size,   &names[turn], .old_address = BASE + from};
        code_space_apply(space, &events[turn]);

        const char *name =
            change == CODE_LOADED ? &names[turn] : owners[change == CODE_MOVED ? from : at];
        forget(owners, name);
        for (size_t i = at; name && change != CODE_UNLOADED && i < at + size; i++) {
            forget(owners, owners[i]);
            owners[i] = name;
        }
        for (size_t i = 0; i < ADDRESSES; i++)
            assert_ptr_equal(code_space_find(space, BASE + i).method, owners[i]);
    }
    code_space_free(space);
}

TEST(a_binary_replaces_methods_and_a_change_of_protection_does_not)
{
    const struct code_event events[] = {
        {CODE_LISTED, 0, BASE, 16, .name = "listed"},
        {CODE_LOADED, 1, BASE, 16, .name = "loaded"},
        {CODE_MAPPED, 2, BASE, .size = 4096},
        {CODE_MAPPED, 3, BASE, 4096, "/lib.so", .build_id = "ab"},
    };
    assert_string_equal(method_at(events, 1, BASE), "listed");
    assert_string_equal(method_at(events, 3, BASE), "loaded");
    assert_string_equal(method_at(events, 4, BASE), "none");
}

TEST(an_unload_that_could_mean_either_of_two_methods_takes_neither)
{
    const struct code_event events[] = {
        {CODE_LOADED, 1, BASE, 16, "one", .method = 5},
        {CODE_LOADED, 2, BASE + 16, 16, "other", .method = 5},
        {CODE_UNLOADED, 3, .method = 5},
    };
    assert_string_equal(method_at(events, 3, BASE), "one");
    assert_string_equal(method_at(events, 3, BASE + 16), "other");
}

TEST(a_late_unload_spares_the_method_that_has_taken_the_address)
{
    const struct code_event events[] = {
        {CODE_LOADED, 1, BASE, 16, "old", .method = 1},
        {CODE_LOADED, 2, BASE, 16, "new", .method = 2},
        {CODE_UNLOADED, 3, .method = 1},
    };
    assert_string_equal(method_at(events, 3, BASE), "new");
}

TEST(inlined_code_has_its_own_lines_and_its_callers_name)
{
    const struct code_event events[] = {
        {CODE_LOADED, 1, BASE, 48, "outer", .lines = &(struct code_line){0, "a.c", 1},
         .line_count = 1},
        {CODE_LINES, 2, BASE + 16, 16, "inner", .lines = &(struct code_line){0, "b.h", 9},
         .line_count = 1},
    };
    struct code_space *space = code_space_new();
    code_space_apply(space, &events[0]);
    code_space_apply(space, &events[1]);
    for (uint64_t offset = 0; offset < 48; offset++) {
        struct code_hit hit = code_space_find(space, BASE + offset);
        assert_string_equal(hit.method, "outer");
        assert_int_equal(hit.line->number, offset / 16 == 1 ? 9 : 1);
    }
    code_space_free(space);
}

RUN_TESTS(cmocka_unit_test(it_agrees_with_an_owner_for_each_byte),
          cmocka_unit_test(a_binary_replaces_methods_and_a_change_of_protection_does_not),
          cmocka_unit_test(an_unload_that_could_mean_either_of_two_methods_takes_neither),
          cmocka_unit_test(a_late_unload_spares_the_method_that_has_taken_the_address),
          cmocka_unit_test(inlined_code_has_its_own_lines_and_its_callers_name))
