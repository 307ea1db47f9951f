/* The keys that a record states outright. */
#include "analysis/keys.h"
#include "core/text.h"
#include "support/messages.h"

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
TEXT_KEY(host, host, .shows_balance = true);

static struct key_value value_of_id(const struct key_use *use, uint64_t id)
{
    TEXT_ON_STACK(hex, 17);
    text_add_hex(&hex, id, 16);
    return value_of_text(pool_intern_string(use->dataset->pool, hex.data));
}

static void find_process(const struct key_use *use, const struct slice *slice,
                         struct key_value *values)
{
    values[0] = value_of_number(slice->program->pid);
    values[1] = value_of_text(slice->program->exe);
    values[2] = value_of_id(use, slice->program->id);
    values[3] = value_of_number(slice->program->number);
}

static const struct key process_key = {"process",
                                       {{.name = "pid"},
                                        {.name = "exe"},
                                        {"id", .shown = FIELD_JSON_ONLY},
                                        {"program", .shown = FIELD_JSON_ONLY}},
                                       .is_one_off = true,
                                       .find = find_process};
REGISTER(key, process_key);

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
    "rank", {{.name = "rank"}}, .is_ordered = true, .shows_balance = true, .find = find_rank};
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

static gboolean require_intervals(struct key_use *use, GError **error)
{
    for (guint i = 0; i < use->dataset->programs->len; i++)
        if (((const struct program *)use->dataset->programs->pdata[i])->traits->interval_ms)
            return TRUE;
    return refuse(error, "--by interval needs readings over time, and these records have none\n"
                         "record with interval = 100 under [counters], PRETALLY_INTERVAL=100, or "
                         "run --interval 100");
}

/* All the processes of a run take their readings at the same moments, or just after. */
static void find_interval(const struct key_use *use, const struct slice *slice,
                          struct key_value *values)
{
    (void)use;
    const struct program *program = slice->program;
    uint64_t length_us = (uint64_t)program->traits->interval_ms * 1000;
    if (length_us == 0)
        return;
    uint64_t date_us = program_date_us(program, slice->end_us);
    uint64_t passed = date_us > program->epoch_us ? (date_us - program->epoch_us) / length_us : 0;
    bool on_the_tick = slice->reading && slice->reading->reason == REASON_INTERVAL &&
                       slice->end_us == slice->reading->time_us;
    values[0] = (struct key_value){VALUE_SECONDS,
                                   .number = (int64_t)(MAX(passed + !on_the_tick, 1) * length_us)};
}

static const struct key interval_key = {"interval",
                                        {{.name = "interval"}},
                                        .is_ordered = true,
                                        .prepare = require_intervals,
                                        .find = find_interval};
REGISTER(key, interval_key);
