/* The keys that a record states outright. */
#include "core/base/text.h"
#include "table/keys.h"

static void find_nothing(const struct key_use *use, const struct slice *slice,
                         struct key_value *values)
{
    (void)use, (void)slice, (void)values;
}

static const struct key total_key = {"total", .find = find_nothing};
REGISTER(key, total_key);

#define TEXT_KEY(word, member, ...)                                               \
    static void find_##word(const struct key_use *use, const struct slice *slice, \
                            struct key_value *values)                             \
    {                                                                             \
        (void)use;                                                                \
        values[0] = value_of_text(slice->program->member);                        \
    }                                                                             \
    static const struct key word##_key = {                                        \
        #word, {{.name = #word}}, .find = find_##word, __VA_ARGS__};              \
    REGISTER(key, word##_key)

TEXT_KEY(exe, exe);
TEXT_KEY(label, traits->label);
TEXT_KEY(host, host);

static void find_thread(const struct key_use *use, const struct slice *slice,
                        struct key_value *values)
{
    values[0] = value_of_text(slice->thread);
    values[1] = value_of_number(slice->tid);
    if (slice->tid >= 0)
        values[2] = value_of_id(use, slice->program->id);
}

static const struct key thread_key = {"thread",
                                      {{"thread", .null_text = "(other)"},
                                       {"tid", .null_text = ""},
                                       {"id", .shown = FIELD_JSON_ONLY}},
                                      .split = SPLIT_THREAD,
                                      .is_one_off = true,
                                      .prepare = key_require_split,
                                      .find = find_thread};
REGISTER(key, thread_key);

static void find_rank(const struct key_use *use, const struct slice *slice,
                      struct key_value *values)
{
    (void)use;
    for (const char *const *name = record_rank_variables; *name; name++) {
        uint64_t rank;
        if (span_number(span_of(variable_value(slice->program->variables, *name)), 10, &rank)) {
            values[0] = value_of_number((int64_t)rank);
            return;
        }
    }
}

static const struct key rank_key = {
    "rank", {{.name = "rank"}}, .is_ordered = true, .find = find_rank};
REGISTER(key, rank_key);

static void find_repeat(const struct key_use *use, const struct slice *slice,
                        struct key_value *values)
{
    (void)use;
    values[0] = value_of_number(slice->program->traits->repeat);
}

static const struct key repeat_key = {
    "repeat", {{.name = "repeat"}}, .is_ordered = true, .is_one_off = true, .find = find_repeat};
REGISTER(key, repeat_key);
