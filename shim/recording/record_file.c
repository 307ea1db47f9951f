#include "recording/record_file.h"

#include "core/base/files.h"
#include "core/base/json_text.h"
#include "core/base/sys.h"
#include "core/config/file_pattern.h"
#include "recording/descriptors.h"
#include "recording/self.h"
#include "recording/usage.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define UNWRITTEN "lacks lines that could not be written (a full disk, or a limit)"

static struct {
    struct owned_fd fd; /* held open, since the host may give up the right to open it */
    struct text path;
    size_t folder_length;
    atomic_bool is_fresh;      /* the host has not run since it was opened */
    const char *_Atomic loss;  /* why it lacks lines; the next write that succeeds tells it */
    _Atomic rlim_t size_limit; /* at the last write */
    atomic_bool has_lines, has_told_loss;
} file;

void record_file_prepare(void)
{
    const char *folder = settings_get(&self.settings, SETTING_DIR);
    file.folder_length = strlen(folder) + 1;
    size_t size = file.folder_length + NAME_MAX + 1;
    file.path = text_over(arena_take(&self.arena, size), size);
    text_add_all(&file.path, folder, "/");
    file.fd.number = -1;
    descriptors_watch(&file.fd, 0, 1);
}

static void name_file(uint64_t date_us, uint64_t suffix)
{
    text_truncate(&file.path, file.folder_length);
    file_pattern_finish(&file.path, self.file_pattern, self.pid, date_us, suffix);
}

static bool still_has_a_name(const struct owned_fd *fd)
{
    struct stat status = {0};
    return owned_fd_intact(fd) && sys_call(SYS_fstat, fd->number, &status) == 0 &&
           status.st_nlink > 0;
}

/* O_EXCL follows no symbolic link, and is atomic between the hosts of a shared folder. */
static int create(uint64_t date_us)
{
    const int flags = O_WRONLY | O_APPEND | O_CREAT | O_EXCL;
    name_file(date_us, 0);
    int fd = sys_open(file.path.data, flags, 0666);
    /* If the parent's record lives on, a chroot or a mount hides the folder: leave no other there.
     */
    if (fd == -ENOENT && !still_has_a_name(&file.fd)) {
        int error = folder_create(settings_get(&self.settings, SETTING_DIR));
        fd = error ? error : sys_open(file.path.data, flags, 0666);
    }
    if (fd == -EEXIST) {
        name_file(date_us, self.owner.id + self.owner.program);
        fd = sys_open(file.path.data, flags, 0666);
    }
    return fd;
}

/* Whatever else has taken the name is left alone. */
static struct owned_fd reopen(const char *path, uint64_t identity)
{
    int fd = sys_open(path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK, 0);
    struct owned_fd opened = owned_fd_adopt(fd, false);
    if (fd >= 0 && (!identity || opened.identity != identity)) {
        sys_close(fd);
        opened.number = -1;
    }
    return opened;
}

static bool rename_from(const char *old)
{
    return strcmp(old, file.path.data) == 0 ||
           sys_call(SYS_renameat2, AT_FDCWD, old, AT_FDCWD, file.path.data, RENAME_NOREPLACE) == 0;
}

static struct owned_fd take_up(uint64_t date_us)
{
    struct text old = arena_text(&self.arena);
    text_add_bytes(&old, file.path.data, file.folder_length);
    text_add(&old, path_base_name(self.handoff.record));
    struct owned_fd fd = reopen(old.data, self.handoff.inode);
    if (fd.number < 0)
        return fd;
    name_file(date_us, 0);
    if (rename_from(old.data))
        return fd;
    name_file(date_us, self.owner.id);
    if (!rename_from(old.data)) {
        text_truncate(&file.path, 0);
        text_add(&file.path, old.data);
    }
    return fd;
}

int record_file_open(bool after_exec, uint64_t date_us)
{
    struct owned_fd fd = {.number = -1};
    if (after_exec && self.handoff.record)
        fd = take_up(date_us);
    if (fd.number < 0)
        fd = owned_fd_adopt(create(date_us), false);
    if (fd.number < 0) {
        self.handoff.record = NULL;
        self.handoff.inode = 0;
        return owned_fd_intact(&file.fd) ? 0 : fd.number;
    }
    owned_fd_close(&file.fd);
    file.fd = fd;
    file.loss = NULL;
    file.has_lines = file.has_told_loss = false;
    if (!descriptors_keep(&file.fd))
        owned_fd_close(&file.fd);
    file.is_fresh = file.fd.number >= 0;
    self.handoff.record = file.path.data + file.folder_length;
    self.handoff.inode = fd.identity;
    return 0;
}

/* Writing past the limit would kill the host with SIGXFSZ. */
static bool fits_size_limit(int fd, size_t length)
{
    struct rlimit limit = {.rlim_cur = file.size_limit};
    struct stat status = {0};
    /* A filter that refuses this keeps the host from changing the limit too. */
    sys_call(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
    file.size_limit = limit.rlim_cur;
    if (limit.rlim_cur == RLIM_INFINITY)
        return true;
    return sys_call(SYS_fstat, fd, &status) == 0 &&
           (rlim_t)status.st_size + length <= limit.rlim_cur;
}

static bool write_whole(int fd, struct span lines)
{
    if (!fits_size_limit(fd, lines.length))
        return false;
    long written = sys_call(SYS_write, fd, lines.start, lines.length);
    /* On a full disk, end the cut line with its last byte, so that it cannot spoil the next. */
    if (written > 0 && (size_t)written < lines.length) {
        sys_call(SYS_ftruncate, fd, sys_call(SYS_lseek, fd, 0, SEEK_CUR) - 1);
        sys_call(SYS_write, fd, "\n", 1);
    }
    return written == (long)lines.length;
}

/* Not inlined, so that only a loss takes this much stack. */
__attribute__((noinline)) static void tell_loss(int fd, const char *loss)
{
    TEXT_ON_STACK(line, RECORD_SHORT_LINE_SIZE);
    text_add(&line, "{\"type\":\"" LINE_DAMAGE "\"");
    json_put_string(&line, "file", path_base_name(file.path.data));
    json_put_string(&line, "problem", loss);
    line_end(&line);
    file.has_told_loss = write_whole(fd, (struct span){line.data, line.length});
}

/* Of a text that overflowed, those before the one that was cut. */
static struct span whole_lines(const struct text *lines)
{
    struct span whole = {lines->data, lines->length};
    while (whole.length > 0 && whole.start[whole.length - 1] != '\n')
        whole.length--;
    return whole;
}

static void append_to(int fd, const struct text *lines)
{
    uint64_t blocks = usage_before_own_write();
    if (!write_whole(fd, whole_lines(lines)))
        file.loss = UNWRITTEN;
    else if (lines->overflowed)
        file.loss = "lacks a line that was too long to write";
    else
        file.has_lines = true;
    /* A file without a first line is a gap already. */
    if (file.loss && !file.has_told_loss && file.has_lines)
        tell_loss(fd, file.loss);
    usage_after_own_write(blocks);
}

bool record_file_is_held(void)
{
    return owned_fd_intact(&file.fd);
}

void record_file_append(const struct text *lines)
{
    if (lines->length == 0 && !lines->overflowed)
        return;
    if (atomic_exchange(&file.is_fresh, false) || record_file_is_held()) {
        append_to(file.fd.number, lines);
        return;
    }
    /* Our thread would take the descriptor that the host is about to get. */
    bool is_in_tick = bare_thread_is_caller(&self.ticker) && !self.ticker.is_ending;
    int fd = is_in_tick ? -1 : reopen(file.path.data, self.handoff.inode).number;
    if (fd < 0) {
        file.loss = UNWRITTEN;
        return;
    }
    append_to(fd, lines);
    sys_close(fd);
}

static int open_folder(void)
{
    return sys_open(settings_get(&self.settings, SETTING_DIR), O_PATH | O_DIRECTORY, 0);
}

long record_file_append_other(const char *name, struct span bytes)
{
    int folder = open_folder();
    if (folder < 0)
        return -1;
    int fd = (int)sys_call(SYS_openat, folder, name,
                           O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    sys_close(folder);
    if (fd < 0)
        return -1;
    uint64_t blocks = usage_before_own_write();
    long end = write_whole(fd, bytes) ? sys_call(SYS_lseek, fd, 0, SEEK_CUR) : -1;
    usage_after_own_write(blocks);
    sys_close(fd);
    return end < 0 ? -1 : end - (long)bytes.length;
}

/* Returns the folder's descriptor. */
static int locate_other(struct text *name, uint64_t id)
{
    text_add(name, "elsewhere.");
    text_add_hex(name, id, 16);
    text_add(name, ".jsonl");
    return open_folder();
}

void record_file_write_other(uint64_t id, const struct text *lines)
{
    TEXT_ON_STACK(name, 64);
    int folder = locate_other(&name, id);
    if (folder < 0)
        return;
    int fd =
        (int)sys_call(SYS_openat, folder, name.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    sys_close(folder);
    if (fd < 0)
        return;
    write_whole(fd, whole_lines(lines));
    sys_close(fd);
}

void record_file_remove_other(uint64_t id)
{
    TEXT_ON_STACK(name, 64);
    int folder = locate_other(&name, id);
    if (folder < 0)
        return;
    sys_call(SYS_unlinkat, folder, name.data, 0);
    sys_close(folder);
}
