#include "symbols/jit_files.h"

#include "core/base/files.h"
#include "core/record/sample_record.h"
#include "support/messages.h"
#include "symbols/jitdump.h"
#include "symbols/kept_files.h"
#include "symbols/perf_map.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A runtime's buffers are flushed after our last reading. */
enum { FLUSH_AFTER_END_US = 2 * G_USEC_PER_SEC };

struct file_content {
    GMappedFile *file; /* NULL if there is none */
    struct span bytes;
    uint64_t date_us;
};

static const struct kept_file *kept_for(const struct program *program, const char *path)
{
    g_autofree char *key = kept_key_of_jit_file(program->id, program->number, path);
    return kept_file_find(key);
}

int jit_file_open(int folder, const char *path)
{
    struct stat status;
    return fstatat(folder, path, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status.st_mode)
               ? openat(folder, path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)
               : -1;
}

static struct file_content map_file(const char *path, const struct kept_file *kept)
{
    struct file_content content = {0};
    struct stat status;
    int fd = kept ? kept_file_open(kept, path) : -1;
    if (fd < 0 && !(kept && kept_file_is_private(kept)))
        fd = jit_file_open(AT_FDCWD, path);
    if (fstat(fd, &status) != 0)
        return content;
    content.file = g_mapped_file_new_from_fd(fd, FALSE, NULL);
    close(fd);
    content.bytes = span_of("");
    if (content.file && g_mapped_file_get_length(content.file) > 0)
        content.bytes = (struct span){g_mapped_file_get_contents(content.file),
                                      g_mapped_file_get_length(content.file)};
    content.date_us =
        (uint64_t)status.st_mtim.tv_sec * G_USEC_PER_SEC + (uint64_t)status.st_mtim.tv_nsec / 1000;
    return content;
}

static void note_skipped(struct jit_files *files, const char *path, size_t skipped)
{
    if (skipped)
        g_ptr_array_add(files->damage, g_strdup_printf("%s: skipped %zu cut or corrupt record%s",
                                                       path, skipped, skipped == 1 ? "" : "s"));
}

static void read_jitdump(struct jit_files *files, const struct program *program, const char *path,
                         uint64_t until_us)
{
    g_autofree char *bytes = original_bytes(path);
    struct file_content content = map_file(bytes, kept_for(program, path));
    if (!content.file) {
        g_ptr_array_add(files->absences, g_strdup_printf("%s is missing or unreadable", path));
        return;
    }
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(struct code_event));
    size_t skipped = 0;
    const char *problem = jitdump_parse(content.bytes, files->pool, events, &skipped);
    g_mapped_file_unref(content.file);
    const struct code_event *all = (const struct code_event *)events->data;
    if (events->len > 0 && (all[events->len - 1].time_us < program->time_us ||
                            (program->end && all[0].time_us > program->end->time_us)))
        problem = "belongs to another process, or is not timed by CLOCK_MONOTONIC";
    if (problem) {
        g_ptr_array_add(files->refusals, g_strdup_printf("%s %s", path, problem));
        return;
    }
    note_skipped(files, path, skipped);
    for (guint i = 0; i < events->len; i++)
        if (all[i].time_us <= until_us)
            g_array_append_val(files->events, all[i]);
}

static bool pid_was_reused(const struct dataset *dataset, const struct program *program,
                           uint64_t by_date_us)
{
    for (guint i = 0; i < dataset->programs->len; i++) {
        const struct program *other = dataset->programs->pdata[i];
        if (other->pid == program->pid && other->host == program->host &&
            other->date_us > program->date_us && other->date_us <= by_date_us)
            return true;
    }
    return false;
}

/* The last that is known of a program that was killed is its last sample, at `until_us`. */
static bool written_after(const struct dataset *dataset, const struct program *program,
                          uint64_t until_us, uint64_t date_us)
{
    uint64_t end_us = program->end ? program->end->time_us : until_us;
    return date_us > program_date_us(program, end_us) + FLUSH_AFTER_END_US ||
           pid_was_reused(dataset, program, date_us);
}

/* Some runtimes replace a map that they find, and others add to it. */
static struct span without_stale_part(struct span bytes, const struct stale_map *stale)
{
    if (stale->size == 0 || stale->size >= bytes.length)
        return bytes;
    size_t tail = MIN(stale->size, STALE_MAP_TAIL);
    bool is_kept = span_hash((struct span){bytes.start + stale->size - tail, tail}) == stale->hash;
    return is_kept ? span_from(bytes, stale->size) : bytes;
}

static void read_perf_map(struct jit_files *files, const struct dataset *dataset,
                          const struct program *program, uint64_t until_us)
{
    g_autofree char *path = g_strdup_printf(PERF_MAP_PREFIX "%d" PERF_MAP_SUFFIX, program->pid);
    const struct kept_file *kept = kept_for(program, PERF_MAP_PREFIX);
    if (!kept && g_strcmp0(program->host, g_get_host_name()) != 0) {
        g_ptr_array_add(files->absences, g_strdup("perf maps are read only on the host that ran "
                                                  "the program"));
        return;
    }
    struct file_content content = map_file(path, kept);
    if (!content.file)
        return;
    struct stale_map stale = sampling_of(dataset, program).stale_map;
    bool is_earlier = content.date_us + FILE_CLOCK_LAG_US < program->date_us ||
                      (content.date_us == stale.date_us && content.bytes.length == stale.size);
    size_t skipped = 0;
    /* Processes in different containers can have one pid at one time. */
    bool is_private = kept && kept_file_is_private(kept);
    if (is_earlier || (!is_private && written_after(dataset, program, until_us, content.date_us)))
        g_ptr_array_add(
            files->refusals,
            g_strdup_printf("%s was written by %s process with that pid, and is not used", path,
                            is_earlier ? "an earlier" : "a later"));
    else
        perf_map_parse(without_stale_part(content.bytes, &stale), files->pool, files->events,
                       &skipped);
    note_skipped(files, path, skipped);
    g_mapped_file_unref(content.file);
}

bool path_is_of_jitdump(const char *path)
{
    return g_pattern_match_simple("jit-*.dump", path_base_name(path));
}

void jit_files_read(struct jit_files *files, const struct dataset *dataset,
                    const struct program *program, const GArray *mappings, uint64_t until_us)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < mappings->len; i++) {
        /* One that came with a fork is the parent's. */
        const struct code_event *mapping = &g_array_index(mappings, struct code_event, i);
        bool is_inherited = program_is_fork(program) && mapping->time_us < program->time_us;
        if (mapping->name && !is_inherited && path_is_of_jitdump(mapping->name) &&
            g_hash_table_add(seen, (gpointer)mapping->name))
            read_jitdump(files, program, mapping->name, until_us);
    }
    read_perf_map(files, dataset, program, until_us);
}
