#include "collect/folder.h"

#include "support/files/access.h"
#include "support/files/file_kind.h"
#include "support/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define STUMP_OPENING LINE_OPENING "\"start\",\"id\":\""

enum { STUMP_BYTES = 64 };

struct contents {
    bool records;
    char *other; /* the name of something that is not ours */
};

/* On a full disk, a process leaves an empty file or a few bytes. Only its name tells whose that is:
 * by default, it has a pid before .jsonl. */
static bool is_stump(const char *path)
{
    struct stat status;
    g_autofree char *content = NULL;
    return g_regex_match_simple("\\.[0-9]+(-[0-9a-f]{16})?\\.jsonl$", path, G_REGEX_RAW, 0) &&
           stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size < STUMP_BYTES &&
           g_file_get_contents(path, &content, NULL, NULL) &&
           strncmp(content, STUMP_OPENING, MIN(strlen(content), strlen(STUMP_OPENING))) == 0;
}

/* Our reports go wherever their records go. */
static struct contents look_inside(const char *folder)
{
    struct contents contents = {0};
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        enum file_kind kind =
            g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? FILE_OTHER : file_kind_at(path);
        bool is_record = kind == FILE_RECORDS || kind == FILE_MERGED || is_stump(path);
        bool is_ours = is_record || kind == FILE_REPORT || g_str_has_prefix(name, ".pretally-") ||
                       (kind == FILE_EMPTY && g_str_has_suffix(name, ".jsonl"));
        contents.records |= is_record;
        if (!is_ours && !contents.other)
            contents.other = g_strdup(name);
    }
    return contents;
}

static int open_folder(const char *path, int mode)
{
    int fd = g_mkdir_with_parents(path, mode) == 0 && access(path, W_OK | X_OK) == 0
                 ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                 : -1;
    if (fd < 0)
        fail("cannot write records to %s: %s\nname a writable folder with -o DIR", path,
             g_strerror(errno));
    return fd;
}

/* Returns where it is now. */
static char *move_aside(const char *given, const char *remedy)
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
            return g_steal_pointer(&aside);
        } else {
            rmdir(aside);
            break;
        }
    }
    fail("%s holds earlier records, and cannot be moved aside\n%s", path, remedy);
}

void folder_claim(const char *path, enum folder_use use)
{
    bool append = use == FOLDER_TO_APPEND;
    const char *remedy = use == FOLDER_FOR_US_ALONE
                             ? "name another folder with -o DIR"
                             : "name another with -o DIR, or add to it with --append";
    int fd = open_folder(path, 0777);
    if (!append && flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        fail("another run is writing to %s\n%s", path, remedy);
    struct contents contents = append ? (struct contents){0} : look_inside(path);
    g_autofree char *other = contents.other;
    if (contents.records && other)
        fail("%s holds earlier records among other files, such as %s\n%s", path, other, remedy);
    if (other && use == FOLDER_FOR_US_ALONE)
        fail("the records would go to %s, which holds other files, such as %s\n%s", path, other,
             remedy);
    if (contents.records) {
        g_autofree char *aside = move_aside(path, remedy);
        close(fd);
        fd = open_folder(path, 0700);
        access_copy(aside, fd);
    }
    flock(fd, LOCK_SH);
}
