#include "simulate/dump_queue.h"

#include "simulate/callgrind_file.h"
#include "simulate/workspace.h"

#include <unistd.h>

/* The dumps of one process, until its exec or its end. */
struct series {
    struct transcript *transcript;
    unsigned taken;
};

struct dump_queue {
    struct transcription *shared;
    GHashTable *series; /* by the path of the last dump */
};

static void series_free(gpointer series)
{
    transcript_free(((struct series *)series)->transcript);
    g_free(series);
}

struct dump_queue *dump_queue_new(struct transcription *shared)
{
    struct dump_queue *queue = g_new(struct dump_queue, 1);
    *queue = (struct dump_queue){
        shared, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, series_free)};
    return queue;
}

void dump_queue_free(struct dump_queue *queue)
{
    g_hash_table_unref(queue->series);
    record_output_flush(&queue->shared->output);
    g_free(queue);
}

/* NULL if it is missing, or still being written. */
static FILE *open_whole(const char *path)
{
    FILE *dump = fopen(path, "re");
    if (dump && !callgrind_file_is_whole(dump))
        g_clear_pointer(&dump, fclose);
    return dump;
}

static void take(struct series *series, FILE *dump, const char *path)
{
    rewind(dump);
    transcript_add(series->transcript, dump, path);
    fclose(dump);
    unlink(path);
}

/* Once the series has ended, a dump that is not whole never will be. */
static void take_numbered(struct series *series, const char *last_path, bool has_ended)
{
    for (;; series->taken++) {
        g_autofree char *path = g_strdup_printf("%s.%u", last_path, series->taken + 1);
        FILE *dump = has_ended ? fopen(path, "re") : open_whole(path);
        if (!dump)
            return;
        take(series, dump, path);
    }
}

static void drain_series(struct dump_queue *queue, uint64_t launch, pid_t pid)
{
    g_autofree char *path = workspace_last_dump(queue->shared->workspace, launch, pid);
    struct series *series = g_hash_table_lookup(queue->series, path);
    if (!series) {
        series = g_new(struct series, 1);
        *series = (struct series){transcript_new(queue->shared, launch, pid), 0};
        g_hash_table_insert(queue->series, g_strdup(path), series);
    }
    FILE *last = open_whole(path);
    take_numbered(series, path, last != NULL);
    if (last) {
        take(series, last, path);
        g_hash_table_remove(queue->series, path);
    }
}

void dump_queue_drain(struct dump_queue *queue)
{
    g_autofree char *folder = g_build_filename(queue->shared->workspace, WORKSPACE_DUMPS, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        struct span rest = span_of(name);
        uint64_t launch, pid;
        if (span_number(span_take(&rest, '.'), 16, &launch) && span_number(rest, 10, &pid))
            drain_series(queue, launch, (pid_t)pid);
    }
    record_output_flush(&queue->shared->output);
}
