#include "core/record/record_lines.h"

#include "core/base/environment.h"
#include "core/base/files.h"
#include "core/base/json_text.h"
#include "core/base/sys.h"
#include "core/counters/count_absence.h"
#include "core/record/build_files.h"

#include <limits.h>
#include <string.h>
#include <sys/utsname.h>

void line_begin(struct text *text, const char *type, struct line_owner owner)
{
    text_add_all(text, "{\"type\":\"", type, "\"");
    json_put_id(text, "id", owner.id);
    json_put_number(text, "program", owner.program);
}

void line_end(struct text *text)
{
    text_add(text, "}\n");
}

/* Of all the arguments from the first byte that is not kept, joined by ARGUMENT_SEPARATOR. */
static uint64_t hash_of_rest(const char *rest, char *const *later)
{
    uint64_t hash = span_hash(span_of(rest));
    for (; *later; later++)
        hash = span_hash_more(span_hash_more(hash, span_of(ARGUMENT_SEPARATOR)), span_of(*later));
    return hash;
}

bool line_add_arguments(struct text *text, char *const *argv)
{
    size_t room = RECORD_MOST_ARGUMENT_BYTES;
    bool cut = false;
    json_add_key(text, "args");
    text_add_char(text, '[');
    for (; *argv && !cut; argv++) {
        struct span argument = span_head(span_of(*argv), room - 1);
        room -= argument.length + 1;
        cut = (*argv)[argument.length] != '\0' || (room == 0 && argv[1]);
        json_add_comma(text);
        json_add_span(text, argument);
        if (cut) {
            json_reopen_string(text);
            text_add_cut_mark(text, hash_of_rest(*argv + argument.length, argv + 1));
            text_add_char(text, '"');
        }
    }
    text_add_char(text, ']');
    json_put_flag(text, "args_cut", cut);
    return cut;
}

/* It finds a runner's list of tests, and tells apart tests that have the same command. */
void line_add_working_folder(struct text *text)
{
    TEXT_ON_STACK(folder, PATH_MAX);
    if (path_add_absolute(&folder, ".") == 0)
        json_put_string(text, "cwd", folder.data);
}

void line_add_program(struct text *text, const struct machine *machine, const char *exe,
                      const char *path, char *const *argv, const struct settings *settings)
{
    json_put_string(text, "exe", exe);
    json_put_string(text, "path", path);
    if (argv && settings_on(settings, SETTING_ARGS)) {
        line_add_working_folder(text);
        bool are_cut = line_add_arguments(text, argv);
        line_add_build_files(text, exe, argv, are_cut);
    }
    json_put_string(text, "host", machine->host);
    json_put_string(text, "cpu_model", machine->cpu_model);
    json_put_string(text, "label", settings_get(settings, SETTING_LABEL));
    /* A name that came from the variable is recorded as one, since the program may change it. */
    const char *test = settings_get(settings, SETTING_TEST);
    if (test && span_hash(span_of(test)) != settings->seen[SETTING_TEST])
        json_put_string(text, "test", test);
    json_put_string(text, "test_variables", settings_get(settings, SETTING_TEST_VARIABLES));
    uint64_t interval = settings_number(settings, SETTING_INTERVAL);
    if (interval)
        json_put_number(text, "interval_ms", interval);
}

static bool is_listed(struct span name, const char *const *names)
{
    for (; *names; names++)
        if (name.start[0] == (*names)[0] && span_is(name, *names))
            return true;
    return false;
}

bool record_is_test_variable(struct span name, const struct settings *settings)
{
    struct span more = span_of(settings_get(settings, SETTING_TEST_VARIABLES));
    while (more.length > 0) {
        struct span other = span_trim(span_take(&more, ','));
        if (other.length == name.length && strncmp(other.start, name.start, name.length) == 0)
            return name.length > 0;
    }
    return is_listed(name, record_test_variables);
}

/* pytest ends the name with its phase, and a test must be cut alike in all three. */
static void add_variable_value(struct text *text, struct span value, size_t most)
{
    static const char *const phases[] = RECORD_PYTEST_PHASES;
    const char *phase = "";
    for (size_t i = 0; i < COUNT_OF(phases); i++) {
        size_t length = strlen(phases[i]);
        if (value.length >= length && span_is(span_from(value, value.length - length), phases[i]))
            phase = phases[i];
    }
    value.length -= strlen(phase);
    json_add_abridged(text, value, most);
    json_reopen_string(text);
    text_add_all(text, phase, "\"");
}

void line_add_variables(struct text *text, char *const *envp, const struct settings *settings)
{
    text_add_char(text, '{');
    for (; envp && *envp; envp++) {
        const char *equals = strchr(*envp, '=');
        struct span name = {*envp, equals ? (size_t)(equals - *envp) : 0};
        if (!equals ||
            (!record_is_test_variable(name, settings) && !is_listed(name, record_rank_variables)))
            continue;
        size_t before = text->length;
        json_add_comma(text);
        json_add_span(text, name);
        text_add_char(text, ':');
        size_t before_value = text->length;
        add_variable_value(text, span_of(equals + 1), RECORD_LONGEST_VARIABLE);
        /* The last quarter of the room is kept for short forms, so that none is left out. */
        if (text->length > text->size / 4 * 3 && before_value + 2 < text->size) {
            text_truncate(text, before_value);
            add_variable_value(text, span_of(equals + 1), (size_t)2 * CUT_MARK_LENGTH);
        }
        if (text->length + 2 > text->size)
            text_truncate(text, before);
    }
    text_add_char(text, '}');
}

static uint64_t microseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_usec;
}

struct usage usage_from_rusage(const struct rusage *raw)
{
    return (struct usage){{
        [USAGE_USER_US] = microseconds(raw->ru_utime),
        [USAGE_SYSTEM_US] = microseconds(raw->ru_stime),
        [USAGE_MINOR_FAULTS] = (uint64_t)raw->ru_minflt,
        [USAGE_MAJOR_FAULTS] = (uint64_t)raw->ru_majflt,
        [USAGE_VOLUNTARY_SWITCHES] = (uint64_t)raw->ru_nvcsw,
        [USAGE_INVOLUNTARY_SWITCHES] = (uint64_t)raw->ru_nivcsw,
        [USAGE_BLOCKS_IN] = (uint64_t)raw->ru_inblock,
        [USAGE_BLOCKS_OUT] = (uint64_t)raw->ru_oublock,
        [USAGE_PEAK_RSS_BYTES] = (uint64_t)raw->ru_maxrss * 1024,
        [USAGE_PROGRAM_BLOCKS_OUT] = RECORD_UNKNOWN,
    }};
}

void line_add_usage(struct text *text, const struct usage *usage)
{
    json_add_key(text, "usage");
    text_add_char(text, '{');
    for (size_t i = 0; i < USAGE_FIELD_COUNT; i++)
        if (usage->fields[i] != RECORD_UNKNOWN)
            json_put_number(text, record_usage_names[i], usage->fields[i]);
    text_add_char(text, '}');
}

static void begin_event(struct text *text, const struct event_code *code,
                        const struct counter *counter)
{
    json_add_comma(text);
    text_add(text, "{\"event\":");
    json_add_span(text, span_of(code->name));
    if (counter->user_only) {
        json_reopen_string(text);
        text_add(text, ":u\"");
    }
}

static void add_events(struct text *text, const struct counter_set *set)
{
    bool first_thread_only = false;
    json_add_key(text, "events");
    text_add_char(text, '[');
    for (size_t i = 0; i < set->plan->count;) {
        struct event_total event = counters_next_event(set, &i);
        begin_event(text, event.code, &event.sum);
        if (event.sum.error) {
            struct count_absence absence = counters_explain(event.code, event.sum.error);
            json_put_string(text, "status", record_status_names[absence.status]);
            json_put_string(text, "why", absence.reason);
        }
        json_put_flag(text, "one_core_type", event.one_core_type);
        text_add_char(text, '}');
        first_thread_only |= event.sum.first_thread_only;
    }
    text_add_char(text, ']');
    json_put_flag(text, "first_thread_only", first_thread_only);
}

void line_add_start(struct text *text, const struct start_line *start,
                    const struct counter_set *counters)
{
    line_begin(text, LINE_START, start->owner);
    json_put_number(text, "version", RECORD_VERSION);
    json_put_id(text, "parent", start->parent);
    json_put_id(text, "run", start->run);
    json_put_number(text, "repeat", start->repeat);
    json_put_number(text, "pid", (uint64_t)start->pid);
    json_put_number(text, "ppid", (uint64_t)start->ppid);
    json_put_string(text, "origin", start->origin);
    text_add_all(text, ",", start->program, ",\"vars\":", start->variables);
    json_put_string(text, "split", start->split);
    json_put_string(text, "problem", start->problem);
    if (start->epoch_us)
        json_put_number(text, "epoch_us", start->epoch_us);
    json_put_number(text, "date_us", start->date_us);
    json_put_number(text, "time_us", start->time_us);
    add_events(text, counters);
    line_add_usage(text, &start->usage);
    line_end(text);
}

/* `row` is one CPU's counters, or NULL for the totals. */
static void add_counts(struct text *text, const struct counter_set *set, const struct counter *row)
{
    json_add_key(text, "counts");
    text_add_char(text, '[');
    for (size_t i = 0; i < set->plan->count; i++) {
        struct counter counter = row ? row[i] : counters_total(set, i);
        if (counter.error)
            continue;
        begin_event(text, &set->plan->codes[i], &counter);
        json_put_string(text, "pmu", set->plan->codes[i].pmu);
        if (counter.lost) {
            json_put_string(text, "status", record_status_names[STATUS_LOST]);
        } else {
            json_put_number(text, "value", counter.count.value);
            json_put_number(text, "enabled_ns", counter.count.enabled_ns);
            json_put_number(text, "running_ns", counter.count.running_ns);
        }
        text_add_char(text, '}');
    }
    text_add_char(text, ']');
}

static void begin_reading(struct text *text, const struct reading_line *reading)
{
    line_begin(text, LINE_READING, reading->owner);
    json_put_string(text, "reason", record_reason_names[reading->reason]);
    json_put_number(text, "time_us", reading->time_us);
}

static bool has_run(const struct counter *row, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (row[i].count.running_ns > 0)
            return true;
    return false;
}

void line_add_reading(struct text *text, const struct reading_line *reading,
                      const struct counter_set *counters)
{
    for (size_t i = 0; counters->cpus && i < counters->cpu_count; i++) {
        const struct counter *row = counters->counters + i * counters->plan->count;
        if (!reading->with_idle_cpus && !has_run(row, counters->plan->count))
            continue;
        begin_reading(text, reading);
        json_put_number(text, "cpu", (uint64_t)counters->cpus[i]);
        add_counts(text, counters, row);
        line_end(text);
    }

    begin_reading(text, reading);
    const char *code_key = reading->reason == REASON_EXIT          ? "status"
                           : reading->reason == REASON_SIGNAL      ? "signal"
                           : reading->reason == REASON_FAILED_EXEC ? "errno"
                                                                   : NULL;
    if (code_key && reading->code >= 0)
        json_put_number(text, code_key, (uint64_t)reading->code);
    json_put_string(text, "target", reading->target);
    json_put_flag(text, "excluded", reading->target_place == RECORD_EXCLUDED);
    json_put_flag(text, "elsewhere", reading->target_place == RECORD_ELSEWHERE);
    if (reading->variables)
        text_add_all(text, ",\"vars\":", reading->variables);
    add_counts(text, counters, NULL);
    line_add_usage(text, &reading->usage);
    line_end(text);
}

void line_add_thread_reading(struct text *text, const struct reading_line *reading, pid_t tid,
                             const char *name, const struct counter_set *counters)
{
    begin_reading(text, reading);
    json_put_number(text, "tid", (uint64_t)tid);
    json_put_string(text, "thread", name);
    if (reading->born_us)
        json_put_number(text, "born_us", reading->born_us);
    json_put_string(text, "test", reading->test);
    add_counts(text, counters, NULL);
    if (reading->test)
        line_add_usage(text, &reading->usage);
    line_end(text);
}

void line_add_spawn(struct text *text, struct line_owner owner, const struct spawn_line *spawn)
{
    line_begin(text, LINE_SPAWN, owner);
    json_put_number(text, "pid", (uint64_t)spawn->pid);
    json_put_string(text, "exe", spawn->exe);
    json_put_flag(text, "elsewhere", spawn->place == RECORD_ELSEWHERE);
    json_put_string(text, "test", spawn->test);
    if (spawn->error)
        json_put_number(text, "errno", (uint64_t)spawn->error);
    json_put_number(text, "time_us", spawn->time_us);
    line_end(text);
}

void line_add_stand_in(struct text *text, uint64_t id, const struct handoff *handoff,
                       const struct spawn_line *spawn)
{
    struct utsname names = {0};
    sys_call(SYS_uname, &names);
    line_begin(text, LINE_START, (struct line_owner){id, 0});
    json_put_number(text, "version", RECORD_VERSION);
    json_put_id(text, "parent", handoff->id);
    json_put_id(text, "run", handoff->run);
    json_put_number(text, "repeat", handoff->repeat);
    json_put_number(text, "pid", (uint64_t)spawn->pid);
    json_add_key(text, "exe");
    json_add_abridged(text, span_of(spawn->exe), NAME_MAX);
    json_put_string(text, "host", names.nodename);
    json_put_flag(text, "elsewhere", true);
    json_put_number(text, "date_us", sys_clock_us(CLOCK_REALTIME));
    json_put_number(text, "time_us", spawn->time_us);
    line_end(text);
}
