#include "versus/side_log.h"

#include "support/files/output.h"
#include "support/messages.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TAIL_BYTES = 4096, TAIL_LINES = 15 };

struct side_log {
    char *path;
    FILE *stream;
    off_t run_start;
    struct {
        struct outcome outcome;
        off_t start, end;
    } failure;
};

struct scribe {
    struct watcher watcher;
    struct side_log *log;
};

struct side_log *side_log_open(const char *path)
{
    g_autoptr(GError) error = NULL;
    struct side_log *log = g_new0(struct side_log, 1);
    log->path = g_strdup(path);
    log->stream = output_open(path, false, &error);
    fail_on(error);
    return log;
}

static off_t size_of(const struct side_log *log)
{
    return lseek(fileno(log->stream), 0, SEEK_END);
}

static void write_heading(struct watcher *watcher, struct launch *launch)
{
    struct side_log *log = ((struct scribe *)watcher)->log;
    if (launch->handoff.repeat)
        dprintf(fileno(log->stream), "== round %" PRIu64 " ==\n", launch->handoff.repeat);
    else
        dprintf(fileno(log->stream), "== warm-up ==\n");
    log->run_start = size_of(log);
}

static void note_failure(struct watcher *watcher, const struct outcome *outcome)
{
    struct side_log *log = ((struct scribe *)watcher)->log;
    if (!outcome_failed(outcome))
        return;
    log->failure.outcome = *outcome;
    log->failure.start = log->run_start;
    log->failure.end = size_of(log);
}

void side_log_watch(struct side_log *log, struct job *job)
{
    struct scribe *scribe = g_new(struct scribe, 1);
    *scribe = (struct scribe){{write_heading, .finish = note_failure, .descriptor = -1}, log};
    job->log = log->stream;
    job_add_watcher(job, &scribe->watcher);
}

static char *read_tail(const struct side_log *log)
{
    off_t start = MAX(log->failure.start, log->failure.end - TAIL_BYTES);
    char bytes[TAIL_BYTES];
    int fd = open(log->path, O_RDONLY | O_CLOEXEC);
    ssize_t length = pread(fd, bytes, (size_t)MAX(log->failure.end - start, 0), start);
    close(fd);
    g_autofree char *text = g_utf8_make_valid(bytes, MAX(length, 0));
    g_auto(GStrv) lines = g_strsplit(g_strdelimit(g_strchomp(text), "\t\r", ' '), "\n", -1);
    guint count = g_strv_length(lines);
    return g_strjoinv("\n| ", lines + count - MIN(count, TAIL_LINES));
}

static char *words_for_end(const struct outcome *outcome)
{
    if (outcome->timed_out)
        return g_strdup_printf("it was stopped after %.0f s (--timeout allows more)",
                               (double)outcome->wall_us / G_USEC_PER_SEC);
    if (WIFSIGNALED(outcome->status))
        return g_strdup_printf("it died of signal %d (%s)", WTERMSIG(outcome->status),
                               g_strsignal(WTERMSIG(outcome->status)));
    return g_strdup_printf("it ended with status %d", WEXITSTATUS(outcome->status));
}

void side_log_show_failure(const struct side_log *log, const char *headline)
{
    g_autofree char *end = words_for_end(&log->failure.outcome);
    g_autofree char *tail = read_tail(log);
    if (tail[0])
        notice("%s: %s\nthe end of its output, from %s:\n| %s", headline, end, log->path, tail);
    else
        notice("%s: %s, and printed nothing", headline, end);
}
