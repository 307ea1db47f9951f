#include "core/base/files.h"

#include "core/base/sys.h"

#include <dirent.h>
#include <limits.h>
#include <string.h>

const char *path_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

int path_add_absolute(struct text *text, const char *path)
{
    if (path[0] != '/') {
        char *end = text->data + text->length;
        long length = sys_call(SYS_getcwd, end, text->size - text->length);
        if (length < 0 || end[0] != '/') {
            *end = '\0';
            return length < 0 ? (int)length : -ENOENT;
        }
        text->length += (size_t)length - 1;
        if (length > 2)
            text_add_char(text, '/');
        while (strncmp(path, "./", 2) == 0)
            path += 2;
    }
    text_add(text, path);
    return text->overflowed ? -ENAMETOOLONG : 0;
}

int folder_create(const char *path)
{
    TEXT_ON_STACK(prefix, PATH_MAX);
    long result = 0;
    for (struct span rest = span_of(path); rest.length > 0;) {
        text_add_span(&prefix, span_take(&rest, '/'));
        text_add_char(&prefix, '/');
        if (prefix.overflowed)
            return -ENAMETOOLONG;
        long made = sys_call(SYS_mkdirat, AT_FDCWD, prefix.data, 0777);
        /* Below a parent that could not be made, its error is the cause. */
        if (made != -ENOENT || result == 0)
            result = made == -EEXIST ? 0 : made;
    }
    return (int)result;
}

int folder_each(const char *path, void (*visit)(const char *name, void *context), void *context)
{
    int fd = sys_open(path, O_RDONLY | O_DIRECTORY, 0);
    if (fd < 0)
        return fd;
    _Alignas(struct dirent64) char entries[1024] = {0};
    long size;
    while ((size = sys_call(SYS_getdents64, fd, entries, sizeof entries)) > 0) {
        for (long offset = 0; offset < size;) {
            unsigned short length;
            memcpy(&length, entries + offset + offsetof(struct dirent64, d_reclen), sizeof length);
            const char *name = entries + offset + offsetof(struct dirent64, d_name);
            if (name[0] != '.')
                visit(name, context);
            offset += length;
        }
    }
    sys_close(fd);
    return (int)size;
}

int file_read(struct text *content, const char *path)
{
    text_truncate(content, 0);
    int fd = sys_open(path, O_RDONLY, 0);
    if (fd < 0)
        return fd;
    long length = sys_call(SYS_read, fd, content->data, content->size - 1);
    sys_close(fd);
    if (length < 0)
        return (int)length;
    while (length > 0 && (unsigned char)content->data[length - 1] <= ' ')
        length--;
    text_truncate(content, (size_t)length);
    return 0;
}

int file_read_list(struct text *content, const char *const *pieces)
{
    TEXT_ON_STACK(path, 1024);
    text_add_list(&path, pieces);
    return path.overflowed ? -ENAMETOOLONG : file_read(content, path.data);
}

bool range_list_next(struct span *rest, uint64_t *first, uint64_t *last)
{
    struct span after = *rest;
    struct span range = span_take(&after, ',');
    bool has_end = span_has(range, '-');
    if (!span_number(span_take(&range, '-'), 10, first))
        return false;
    *last = *first;
    if (has_end && (!span_number(range, 10, last) || *last < *first))
        return false;
    *rest = after;
    return true;
}

const char *error_words(int negative_errno)
{
    switch (-negative_errno) {
    case EACCES:
        return "permission denied";
    case EPERM:
        return "operation not permitted";
    case ENOENT:
        return "no such file or directory";
    case ENOTDIR:
        return "not a directory";
    case EISDIR:
        return "it is a directory";
    case EROFS:
        return "read-only file system";
    case ENOSPC:
        return "no space left on device";
    case EDQUOT:
        return "disk quota exceeded";
    case ENAMETOOLONG:
        return "file name too long";
    case ELOOP:
        return "too many symbolic links";
    case EMFILE:
    case ENFILE:
        return "too many open files";
    case ENOMEM:
        return "out of memory";
    default:
        return "input/output error";
    }
}
