#include "records/scanning/line_source.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { READ_SIZE = 64 * 1024 };

static void read_more(struct line_source *source)
{
    source->filled -= source->start;
    if (source->start > 0)
        memmove(source->buffer, source->buffer + source->start, source->filled);
    source->start = 0;
    if (source->size - source->filled < READ_SIZE) {
        source->size = 2 * MAX(source->size, READ_SIZE);
        source->buffer = g_realloc(source->buffer, source->size);
    }
    ssize_t got = read(source->fd, source->buffer + source->filled, READ_SIZE);
    source->at_end = got <= 0;
    source->error = got < 0 ? errno : 0;
    source->filled += (size_t)MAX(got, 0);
}

static void consume(struct line_source *source, size_t count)
{
    source->start += count;
    source->offset += (off_t)count;
}

/* The length of the line so far, of which the first `known` bytes hold no newline. */
static size_t find_newline(const struct line_source *source, size_t known)
{
    size_t held = source->filled - source->start;
    const char *line = source->buffer + source->start;
    const char *newline = held > known ? memchr(line + known, '\n', held - known) : NULL;
    return newline ? (size_t)(newline - line) : held;
}

static bool past_range(const struct line_source *source)
{
    return source->end && source->offset >= source->end;
}

void line_source_skip(struct line_source *source)
{
    for (;;) {
        consume(source, find_newline(source, 0));
        if (source->start < source->filled) {
            consume(source, 1);
            return;
        }
        if (source->at_end || past_range(source))
            return;
        read_more(source);
    }
}

void line_source_open(struct line_source *source, int fd, off_t begin, off_t end)
{
    *source = (struct line_source){source->buffer, source->size, .fd = fd, .end = end};
    if (begin > 0)
        source->offset = lseek(fd, begin - 1, SEEK_SET);
    read_more(source);
    if (begin > 0)
        line_source_skip(source);
}

enum line_result line_source_next(struct line_source *source, struct span *line)
{
    if (past_range(source))
        return LINE_NO_MORE;
    size_t length = find_newline(source, 0);
    while (source->start + length == source->filled && !source->at_end && length <= LINE_LONGEST) {
        read_more(source);
        length = find_newline(source, length);
    }
    if (source->start == source->filled)
        return LINE_NO_MORE;
    *line = (struct span){source->buffer + source->start, length};
    if (length > LINE_LONGEST)
        return LINE_TOO_LONG;
    consume(source, MIN(length + 1, source->filled - source->start));
    return LINE_WHOLE;
}
