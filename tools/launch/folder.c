#include "launch/folder.h"

#include "records/inputs.h"
#include "support/file_kind.h"
#include "support/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define OTHER_WAYS "name another with -o DIR, or add to it with --append"

struct contents {
    bool records, others;
};

/* An empty file is what a process leaves on a full disk. */
static struct contents look_inside(const char *path, int folder)
{
    static const char opening[] = LINE_OPENING "\"";
    struct contents contents = {0};
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        char start[sizeof opening - 1];
        int fd = openat(folder, name, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
        ssize_t length = fd < 0 ? -1 : pread(fd, start, sizeof start, 0);
        if (fd >= 0)
            close(fd);
        bool ours = length >= 0 && memcmp(start, opening, (size_t)length) == 0 &&
                    (length > 0 || g_str_has_suffix(name, ".jsonl"));
        contents.records |= ours;
        contents.others |= !ours && !g_str_has_prefix(name, ".pretally-");
    }
    return contents;
}

static int open_folder(const char *path)
{
    int fd = g_mkdir_with_parents(path, 0777) == 0 && access(path, W_OK | X_OK) == 0
                 ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                 : -1;
    if (fd < 0)
        fail("cannot write records to %s: %s\nname a writable folder with -o DIR", path,
             g_strerror(errno));
    return fd;
}

static void move_aside(const char *given)
{
    g_autofree char *path = g_canonicalize_filename(given, NULL);
    g_autofree char *here = g_get_current_dir();
    bool movable = !g_file_test(path, G_FILE_TEST_IS_SYMLINK) && strcmp(path, here) != 0;
    for (unsigned number = 1; movable; number++) {
        g_autofree char *aside = g_strdup_printf("%s.%u", path, number);
        /* rename() replaces only an empty folder, and this one is ours. */
        if (mkdir(aside, 0700) != 0) {
            movable = errno == EEXIST;
        } else if (rename(path, aside) == 0) {
            notice("moved the earlier records to %s", aside);
            return;
        } else {
            rmdir(aside);
            break;
        }
    }
    fail("%s holds earlier records, and cannot be moved aside\n" OTHER_WAYS, path);
}

void folder_claim(const char *path, bool append)
{
    int fd = open_folder(path);
    if (!append && flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        fail("another run is writing to %s\n" OTHER_WAYS, path);
    struct contents contents = append ? (struct contents){0} : look_inside(path, fd);
    if (contents.records && contents.others)
        fail("%s holds earlier records among other files\n" OTHER_WAYS, path);
    if (contents.records) {
        move_aside(path);
        close(fd);
        fd = open_folder(path);
    }
    flock(fd, LOCK_SH);
}
