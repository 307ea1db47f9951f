#include "support/files/output.h"

#include "support/files/file_kind.h"
#include "support/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define OTHER_WAYS "name another file, or remove this one first"

enum { MOST_LINKS = 40 }; /* the kernel's limit */

struct destination {
    char *file;     /* NULL for a stream */
    int descriptor; /* the one of this process that the path names, or -1 */
};

/* realpath() would go on through /proc/PID/fd to the file behind the descriptor. */
static struct destination follow(const char *given)
{
    if (strcmp(given, "-") == 0)
        return (struct destination){NULL, STDOUT_FILENO};
    g_autofree char *path = g_strdup(given);
    for (int links = 0; links < MOST_LINKS; links++) {
        g_autofree char *spelled_folder = g_path_get_dirname(path);
        g_autofree char *folder = realpath(spelled_folder, NULL);
        g_autofree char *name = g_path_get_basename(path);
        guint64 number;
        if (folder && g_pattern_match_simple("/proc/*/fd", folder) &&
            g_ascii_string_to_unsigned(name, 10, 0, INT_MAX, &number, NULL)) {
            g_autofree char *self = realpath("/proc/self", NULL);
            bool is_ours = self && g_str_has_prefix(folder, self) && folder[strlen(self)] == '/';
            return (struct destination){NULL, is_ours ? (int)number : -1};
        }
        g_autofree char *link = g_file_read_link(path, NULL);
        if (!link)
            break;
        g_free(path);
        path = g_build_filename(g_path_is_absolute(link) ? "" : spelled_folder, link, NULL);
    }
    struct stat status;
    bool is_file = stat(path, &status) == 0 ? S_ISREG(status.st_mode) : errno != ELOOP;
    return (struct destination){is_file ? g_steal_pointer(&path) : NULL, -1};
}

char *output_file_of(const char *path)
{
    return follow(path).file;
}

gboolean output_refuse(const char *path, GError **error)
{
    return refuse(error, "cannot write to %s: %s; name a file in a folder that you can write to",
                  path, g_strerror(errno));
}

static const char *reason_to_spare(enum file_kind kind, enum output_rule rule)
{
    switch (kind) {
    case FILE_OTHER:
    case FILE_EMPTY:
    case FILE_UTF16:
    case FILE_REPORT:
        return NULL;
    case FILE_MERGED:
        return rule == MAY_REPLACE_MERGED ? NULL : "holds records";
    case FILE_TYPED_LINES:
        return "starts as records do";
    case FILE_COMPRESSED:
    case FILE_ZIP:
    case FILE_TAR:
        return "is a packed file that may hold records";
    default:
        return "holds records";
    }
}

gboolean output_guard(const char *path, enum output_rule rule, GError **error)
{
    struct destination destination = follow(path);
    g_autofree char *file = destination.file;
    if (destination.descriptor >= 0) {
        int flags = fcntl(destination.descriptor, F_GETFL);
        return (flags >= 0 && (flags & O_ACCMODE) != O_RDONLY) ||
               refuse(error, "cannot write to %s: descriptor %d is not open for writing", path,
                      destination.descriptor);
    }
    struct stat status;
    if (!file || stat(file, &status) != 0)
        return TRUE;
    const char *reason = reason_to_spare(file_kind_at(file), rule);
    if (reason)
        return refuse(error, "%s %s, and would be replaced; " OTHER_WAYS, path, reason);
    /* Neither root nor rename() would mind. */
    if (!(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) || access(file, W_OK) != 0)
        return refuse(error, "%s is read-only; name another file, or make this one writable", path);
    return TRUE;
}

FILE *output_open(const char *path, bool append, GError **error)
{
    if (!output_guard(path, SPARE_ALL_RECORDS, error))
        return NULL;
    struct destination destination = follow(path);
    g_autofree char *file = destination.file;
    /* A copy of the descriptor shares its position with the others that write to it. */
    FILE *stream = destination.descriptor >= 0
                       ? fdopen(fcntl(destination.descriptor, F_DUPFD_CLOEXEC, 3), "w")
                       : fopen(path, file && !append ? "we" : "ae");
    if (!stream)
        output_refuse(path, error);
    return stream;
}
