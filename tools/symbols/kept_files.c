#include "symbols/kept_files.h"

#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* A copy is the surest, and the program cannot notice it. But it takes memory, and time in which no
 * samples are read. The second limit is for files that could be had in no other way. */
enum { MIB = 1024 * 1024 };
enum { LARGEST_USUAL_COPY = 16 * MIB, MOST_USUAL_COPIES = 128 * MIB, MOST_COPIES = 1024 * MIB };
enum { SHARE_OF_DESCRIPTORS = 4 };

struct identity {
    uint64_t device, inode, size, seconds, nanoseconds;
};

struct kept_file {
    struct identity original;
    int fd;
    bool is_copy, is_private;
};

static struct {
    GHashTable *by_key; /* NULL for what was not kept */
    GPtrArray *files;
    uint64_t copied_bytes;
} kept;

char *kept_key_of_binary(const char *path, const char *build_id, uint64_t mapped_us)
{
    return build_id ? g_strdup_printf("%s %s", build_id, path)
                    : g_strdup_printf("@%" PRIu64 " %s", mapped_us, path);
}

char *kept_key_of_jit_file(uint64_t id, uint64_t program, const char *path)
{
    return g_strdup_printf("%" PRIx64 ".%" PRIu64 " %s", id, program, path);
}

static struct identity identity_of(const struct stat *status)
{
    return (struct identity){status->st_dev, status->st_ino, (uint64_t)status->st_size,
                             (uint64_t)status->st_mtim.tv_sec, (uint64_t)status->st_mtim.tv_nsec};
}

static bool is_same(const struct stat *status, const struct identity *wanted)
{
    struct identity found = identity_of(status);
    return memcmp(&found, wanted, sizeof found) == 0;
}

static bool is_at(const char *path, const struct identity *wanted)
{
    struct stat status;
    return stat(path, &status) == 0 && is_same(&status, wanted);
}

static bool is_of_system(const char *path)
{
    static const char *const folders[] = {"/usr/", "/lib/", "/lib64/", "/bin/", "/sbin/"};
    bool found = false;
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        found |= g_str_has_prefix(path, folders[i]);
    return found && !g_str_has_prefix(path, "/usr/local/") && !g_str_has_prefix(path, "/usr/src/");
}

static bool is_on_device(const char *folder, uint64_t device)
{
    struct stat status;
    return stat(folder, &status) == 0 && status.st_dev == device;
}

/* An open file stops an unmount, which these folders would hardly get anyway. Where it is deleted,
 * NFS and FUSE leave a hidden file in its place. */
bool file_may_stay_open(int fd)
{
    enum { FUSE_MAGIC = 0x65735546 };
    struct statfs system;
    struct stat status;
    return fstat(fd, &status) == 0 &&
           (is_on_device("/", status.st_dev) || is_on_device(".", status.st_dev) ||
            is_on_device(g_get_tmp_dir(), status.st_dev)) &&
           fstatfs(fd, &system) == 0 && system.f_type != NFS_SUPER_MAGIC &&
           system.f_type != FUSE_MAGIC;
}

static uint64_t limit_on(int resource)
{
    struct rlimit limit = {0};
    getrlimit(resource, &limit);
    return limit.rlim_cur;
}

static int copy_of(int fd, const struct stat *status)
{
    int copy = memfd_create("pretally", MFD_CLOEXEC);
    off_t offset = 0;
    while (offset < status->st_size &&
           sendfile(copy, fd, &offset, (size_t)(status->st_size - offset)) > 0)
        continue;
    if (offset < status->st_size) {
        close(copy);
        return -1;
    }
    futimens(copy, (struct timespec[]){status->st_atim, status->st_mtim});
    kept.copied_bytes += (uint64_t)offset;
    return copy;
}

static struct kept_file *keep(int fd, const char *path, bool is_private)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return NULL;
    struct kept_file file = {identity_of(&status), -1, .is_private = is_private};
    for (guint i = 0; i < kept.files->len; i++)
        if (is_same(&status, &((struct kept_file *)kept.files->pdata[i])->original))
            return kept.files->pdata[i];
    bool is_visible = is_at(path, &file.original);
    if ((is_visible && is_of_system(path)) ||
        kept.files->len >= limit_on(RLIMIT_NOFILE) / SHARE_OF_DESCRIPTORS)
        return NULL;
    uint64_t size = file.original.size, total = kept.copied_bytes + size;
    file.is_copy = size <= limit_on(RLIMIT_FSIZE) &&
                   (is_visible ? size <= LARGEST_USUAL_COPY && total <= MOST_USUAL_COPIES
                               : total <= MOST_COPIES);
    if (file.is_copy)
        file.fd = copy_of(fd, &status);
    else if (file_may_stay_open(fd))
        file.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (file.fd < 0)
        return NULL;
    g_ptr_array_add(kept.files, g_memdup2(&file, sizeof file));
    return kept.files->pdata[kept.files->len - 1];
}

void kept_file_add(const char *key, int fd, const char *path, bool is_private)
{
    if (!kept.by_key) {
        kept.by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        kept.files = g_ptr_array_new();
    }
    /* Our file at that path is not the program's. */
    static struct kept_file out_of_reach = {.fd = -1, .is_private = true};
    struct kept_file *file = keep(fd, path, is_private);
    g_hash_table_insert(kept.by_key, g_strdup(key), !file && is_private ? &out_of_reach : file);
}

bool kept_file_was_added(const char *key)
{
    return kept.by_key && g_hash_table_contains(kept.by_key, key);
}

size_t kept_file_count(void)
{
    return kept.files ? kept.files->len : 0;
}

const struct kept_file *kept_file_find(const char *key)
{
    return kept.by_key ? g_hash_table_lookup(kept.by_key, key) : NULL;
}

int kept_file_open(const struct kept_file *file, const char *path)
{
    if (is_at(path, &file->original))
        return open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    bool is_whole =
        file->is_copy || (fstat(file->fd, &status) == 0 && is_same(&status, &file->original));
    return is_whole ? fcntl(file->fd, F_DUPFD_CLOEXEC, 0) : -1;
}

bool kept_file_is_private(const struct kept_file *file)
{
    return file->is_private;
}
