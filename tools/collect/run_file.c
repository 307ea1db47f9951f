#include "collect/run_file.h"

#include "collect/run_hook.h"
#include "core/base/files.h"
#include "core/base/json_text.h"
#include "core/record/record_lines.h"
#include "support/files/whole_file.h"
#include "support/messages.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/wait.h>
#include <unistd.h>

static void add_pairing(struct text *line, const struct job *job, const struct outcome *outcome)
{
    json_put_id(line, "versus", job->versus);
    json_put_flag(line, "together", job->together);
    json_put_flag(line, "timed_out", outcome->timed_out);
    json_put_number(line, "tests_shared", outcome->tests_shared);
    json_put_number(line, "tests_met", outcome->tests_met);
}

static void add_cost(struct text *line, const struct outcome *outcome)
{
    json_put_number(line, "wall_us", outcome->wall_us);
    struct usage usage = usage_from_rusage(&outcome->usage);
    usage.fields[USAGE_PEAK_RSS_BYTES] = RECORD_UNKNOWN;
    line_add_usage(line, &usage);
}

static void add_run_line(struct text *line, const struct job *job, const struct job_run *run)
{
    const struct setup *setup = job->setup;
    const struct outcome *outcome = &run->outcome;
    text_add(line, "{\"type\":\"" LINE_RUN "\"");
    json_put_number(line, "version", RECORD_VERSION);
    json_put_id(line, "run", setup->handoff.run);
    json_put_number(line, "repeat", run->repeat);
    line_add_program(line, &setup->machine, path_base_name(job->path), job->path, job->command,
                     &setup->settings);
    json_put_string(line, "metrics", settings_get(&setup->settings, SETTING_METRICS));
    json_put_flag(line, "filtered", settings_have_filter(&setup->settings));
    if (WIFSIGNALED(outcome->status))
        json_put_number(line, "signal", (uint64_t)WTERMSIG(outcome->status));
    else
        json_put_number(line, "status", (uint64_t)WEXITSTATUS(outcome->status));
    json_put_flag(line, "interrupted", outcome->interrupted_by);
    if (job->versus)
        add_pairing(line, job, outcome);
    json_put_number(line, "date_us", run->date_us);
    if (setup->simulation.is_on)
        json_put_string(line, "valgrind", setup->simulation.version);
    else
        add_cost(line, outcome);
    line_end(line);
}

static void write_runs_from(const struct job *job, guint first, FILE *output)
{
    g_autofree char *buffer = g_malloc(SETTINGS_ARENA_SIZE);
    for (guint i = first; i < job->runs->len; i++) {
        struct text line = text_over(buffer, SETTINGS_ARENA_SIZE);
        add_run_line(&line, job, &g_array_index(job->runs, struct job_run, i));
        fputs(line.data, output);
    }
}

void run_file_write_runs(const struct job *job, FILE *output)
{
    write_runs_from(job, 0, output);
}

static char *path_of(const struct job *job)
{
    return g_strdup_printf("%s/run.%016" PRIx64 ".jsonl",
                           settings_get(&job->setup->settings, SETTING_DIR),
                           job->setup->handoff.run);
}

void run_file_extend(const struct job *job, unsigned stored)
{
    g_autofree char *path = path_of(job);
    FILE *output = fopen(path, "ae");
    if (output)
        write_runs_from(job, stored, output);
    if (!output || fclose(output) != 0)
        notice("cannot write to %s: %s", path, g_strerror(errno));
}

void run_file_store(const struct job *job)
{
    const struct setup *setup = job->setup;
    g_autofree char *path = path_of(job);
    g_autoptr(GError) error = NULL;
    struct whole_file file;
    /* An earlier one of this run says less, and the guard would take it for records to keep. */
    unlink(path);
    if (whole_file_open(&file, path, &error)) {
        run_file_write_runs(job, file.stream);
        for (size_t i = 0; i < REGISTRY_SIZE(run_hook); i++)
            if (REGISTRY_AT(run_hook, i)->add_lines)
                REGISTRY_AT(run_hook, i)->add_lines(setup, job->command, file.stream);
        whole_file_finish(&file, &error);
    }
    if (error)
        notice("%s", error->message);
}
