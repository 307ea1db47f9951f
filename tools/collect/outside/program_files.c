#include "collect/outside/program_files.h"

#include "collect/outside/mapped_file.h"
#include "support/messages.h"
#include "symbols/jit_files.h"
#include "symbols/kept_files.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A runtime may make its map at any time, or never. */
enum { MAP_SEARCH_PERIOD_US = 20000 };

struct program_files {
    uint32_t pid;
    uint64_t start_us;
    GHashTable *jitdumps; /* descriptors, by path */
    char *map_path;       /* as the program spells it; NULL until it has generated code */
    int private_folder;   /* of the map, or -1 if that is our own */
    int map;
    int64_t searched_us;
};

static void close_descriptor(gpointer fd)
{
    close(GPOINTER_TO_INT(fd));
}

struct program_files *program_files_new(uint32_t pid, uint64_t start_us)
{
    struct program_files *files = g_new(struct program_files, 1);
    *files = (struct program_files){
        pid, start_us, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_descriptor),
        .private_folder = -1, .map = -1};
    return files;
}

static char *path_of(const struct mapping *mapping)
{
    struct span path = mapping_path(mapping);
    return g_strndup(path.start, path.length);
}

/* The last of its pids is that in its own namespace. */
static uint64_t own_pid_of(uint32_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/status", pid);
    g_autofree char *status = NULL;
    g_file_get_contents(path, &status, NULL, NULL);
    uint64_t own = pid;
    for (struct span rest = span_of(status); rest.length > 0;) {
        struct span line = span_take(&rest, '\n');
        for (bool has_pids = span_skip(&line, "NSpid:\t"); has_pids && line.length > 0;)
            span_number(span_take(&line, '\t'), 10, &own);
    }
    return own;
}

/* The descriptor keeps a container's folder within reach after its last process has ended. */
static int open_folder_if_private(uint32_t pid, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *its_folder = g_strdup_printf("/proc/%u/root%s", pid, folder);
    struct stat ours = {0}, its;
    stat(folder, &ours);
    bool is_private =
        stat(its_folder, &its) == 0 && (its.st_dev != ours.st_dev || its.st_ino != ours.st_ino);
    return is_private ? open(its_folder, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
}

static int open_map(const struct program_files *files)
{
    const char *path = files->map_path;
    return jit_file_open(files->private_folder,
                         files->private_folder < 0 ? path : strrchr(path, '/') + 1);
}

/* Takes the descriptor. Returns it, or -1 if the program could notice that we have it. */
static int hold(int fd, bool is_private)
{
    if (fd < 0 || is_private || file_may_stay_open(fd))
        return fd;
    close(fd);
    return -1;
}

static void search_map(struct program_files *files)
{
    int64_t now_us = g_get_monotonic_time();
    if (files->map >= 0 || now_us < files->searched_us + MAP_SEARCH_PERIOD_US)
        return;
    files->searched_us = now_us;
    if (!files->map_path) {
        files->map_path = g_strdup_printf(PERF_MAP_PREFIX "%ju" PERF_MAP_SUFFIX,
                                          (uintmax_t)own_pid_of(files->pid));
        files->private_folder = open_folder_if_private(files->pid, files->map_path);
    }
    files->map = hold(open_map(files), files->private_folder >= 0);
}

static void hold_jitdump(struct program_files *files, const struct mapping *mapping)
{
    g_autofree char *path = path_of(mapping);
    int folder = open_folder_if_private(files->pid, path);
    int fd = hold(mapped_file_open(files->pid, mapping), folder >= 0);
    if (fd >= 0)
        g_hash_table_insert(files->jitdumps, g_steal_pointer(&path), GINT_TO_POINTER(fd));
    if (folder >= 0)
        close(folder);
}

static bool is_generated(const struct mapping *mapping)
{
    return mapping->build_id.length == 0 && path_is_of_memory(mapping->path.start);
}

bool program_files_see_mapping(struct program_files *files, const struct mapping *mapping)
{
    g_autofree char *path = path_of(mapping);
    if (path_is_of_jitdump(path))
        hold_jitdump(files, mapping);
    else if (is_generated(mapping))
        search_map(files);
    else
        return false;
    return true;
}

static bool written_since(int fd, uint64_t time_us)
{
    struct stat status = {0};
    fstat(fd, &status);
    return status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000 >
           (int64_t)time_us - g_get_monotonic_time() + g_get_real_time();
}

/* Without a build id, only its date tells that it was not written again since it was mapped. */
static bool is_binary_that_ran(int fd, const struct mapping *mapping)
{
    char magic[SELFMAG];
    return pread(fd, magic, SELFMAG, 0) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0 &&
           (mapping->build_id.length > 0 || !written_since(fd, mapping->time_us));
}

static void keep_binary(uint32_t pid, const struct mapping *mapping)
{
    g_autofree char *path = path_of(mapping);
    g_autofree char *spelling = record_spelling(path);
    TEXT_ON_STACK(build_id, 256);
    mapping_add_build_id(&build_id, mapping);
    g_autofree char *key =
        kept_key_of_binary(spelling, build_id.length ? build_id.data : NULL, mapping->time_us);
    int fd = kept_file_was_added(key) ? -1 : mapped_file_open(pid, mapping);
    if (fd < 0)
        return;
    if (is_binary_that_ran(fd, mapping))
        kept_file_add(key, fd, path, false);
    close(fd);
}

bool program_files_see_use(struct program_files *files, uint32_t pid, const struct mapping *mapping)
{
    if (is_generated(mapping)) {
        search_map(files);
        return files->map >= 0;
    }
    keep_binary(pid, mapping);
    return true;
}

static void keep_jit_files(const struct program_files *files, struct line_owner owner)
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, files->jitdumps);
    for (gpointer path, fd; g_hash_table_iter_next(&all, &path, &fd);) {
        g_autofree char *spelling = record_spelling(path);
        g_autofree char *key = kept_key_of_jit_file(owner.id, owner.program, spelling);
        kept_file_add(key, GPOINTER_TO_INT(fd), path, false);
    }
    /* Java writes its map as it ends, and other runtimes replace the one that they find. */
    bool is_own = files->map >= 0 && written_since(files->map, files->start_us - FILE_CLOCK_LAG_US);
    int latest = files->map_path && !is_own ? open_map(files) : -1;
    g_autofree char *key = kept_key_of_jit_file(owner.id, owner.program, PERF_MAP_PREFIX);
    if (latest >= 0 || files->map >= 0 || files->private_folder >= 0)
        kept_file_add(key, latest >= 0 ? latest : files->map, files->map_path,
                      files->private_folder >= 0);
    if (latest >= 0)
        close(latest);
}

void program_files_finish(struct program_files *files, const struct line_owner *owner)
{
    if (owner)
        keep_jit_files(files, *owner);
    g_hash_table_unref(files->jitdumps);
    if (files->private_folder >= 0)
        close(files->private_folder);
    if (files->map >= 0)
        close(files->map);
    g_free(files->map_path);
    g_free(files);
}
