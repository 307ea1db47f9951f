#include "symbols/jitdump.h"

#include <string.h>

enum { MAGIC = 0x4A695444, FLAG_ARCH_TIMESTAMP = 1 };
enum { RECORD_LOAD, RECORD_MOVE, RECORD_LINES };
enum { RECORD_ALIGNMENT = 8, MOST_SPACES = 16 };

/* LLVM and V8 add this to the addresses of lines, for the ELF files that `perf inject` makes. */
enum { ELF_HEADER_SIZE = 0x40 };

struct file_header {
    uint32_t magic, version, size, machine, padding, pid;
    uint64_t time_ns, flags;
};

struct record_header {
    uint32_t kind, size;
    uint64_t time_ns;
};

/* The name and the code follow. */
struct load_record {
    uint32_t pid, tid;
    uint64_t vma, address, size, index;
};

struct move_record {
    uint32_t pid, tid;
    uint64_t vma, old_address, address, size, index;
};

/* Each entry follows, with its file's name. */
struct lines_record {
    uint64_t address, count;
};

struct line_entry {
    uint64_t address;
    int32_t number, discriminator;
};

struct parser {
    struct pool *pool;
    GArray *events;
    GHashTable *awaited; /* the bodies of line records, by the address of the method yet to load */
    size_t *skipped;
    uint64_t lowest_line_offset;
};

/* Records are unaligned. */
static bool take(struct span *rest, void *into, size_t size)
{
    if (rest->length < size)
        return false;
    memcpy(into, rest->start, size);
    *rest = span_from(*rest, size);
    return true;
}

static bool take_string(struct span *rest, struct span *string)
{
    size_t length = rest->length;
    *string = span_take(rest, '\0');
    return string->length < length;
}

static bool is_range(uint64_t address, uint64_t size)
{
    return address + size >= address;
}

static bool is_file_name(struct span name)
{
    for (size_t i = 0; i < name.length; i++)
        if (g_ascii_iscntrl(name.start[i]))
            return false;
    return g_utf8_validate_len(name.start, name.length, NULL);
}

/* With a `known_file`, the entries' own names are as long as that, and are passed over. Leaves what
 * follows the entries in `body`. */
static bool read_lines(struct span *body, struct span known_file, struct pool *pool, GArray *lines)
{
    struct lines_record record;
    struct code_line line = {0};
    g_array_set_size(lines, 0);
    if (!take(body, &record, sizeof record))
        return false;
    for (uint64_t i = 0; i < record.count; i++) {
        struct line_entry entry;
        struct span file;
        if (!take(body, &entry, sizeof entry))
            return false;
        *body = span_from(*body, known_file.length);
        if (!take_string(body, &file) || (known_file.length > 0 && file.length > 0) ||
            entry.address < record.address || entry.address - record.address > UINT32_MAX)
            return false;
        file = known_file.length > 0 ? known_file : file;
        bool same_file = span_is(file, "\xFF") || (line.file && span_is(file, line.file));
        if (!same_file && !is_file_name(file))
            return false;
        line = (struct code_line){entry.address - record.address,
                                  same_file ? line.file : code_name_intern(pool, file),
                                  (uint32_t)MAX(entry.number, 0)};
        g_array_append_val(lines, line);
    }
    return true;
}

/* Takes ":NUMBER" off the end. */
static bool drop_number(struct span *name)
{
    size_t length = name->length;
    while (name->length > 0 && g_ascii_isdigit(name->start[name->length - 1]))
        name->length--;
    return name->length < length && name->length > 0 && name->start[--name->length] == ':';
}

/* node 20 writes freed memory in place of the file's name. But it is as long as the name, which
 * the method's has too: "FUNCTION FILE:LINE:COLUMN". Both can have spaces. */
static bool read_garbled_lines(struct span body, struct span method, struct pool *pool,
                               GArray *lines)
{
    bool had_column = drop_number(&method);
    if (!had_column || !drop_number(&method))
        return false;
    for (int spaces = 0; spaces < MOST_SPACES && span_has(method, ' '); spaces++) {
        span_take(&method, ' ');
        struct span rest = body;
        if (read_lines(&rest, method, pool, lines) && rest.length < RECORD_ALIGNMENT)
            return true;
    }
    return false;
}

/* V8 gives these the lines of their bytecode, whose offsets say nothing about the machine code. */
static bool is_baseline_code(struct span method)
{
    return span_skip(&method, "JS:^") || span_skip(&method, "LazyCompile:^") ||
           span_skip(&method, "Function:^");
}

static bool add_lines(struct parser *parser, struct span body, struct span method,
                      struct code_event *event)
{
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(struct code_line));
    g_autoptr(GArray) mended = g_array_new(FALSE, FALSE, sizeof(struct code_line));
    struct span rest = body;
    bool is_readable = read_lines(&rest, span_of(""), parser->pool, lines);
    bool is_mended = (!is_readable || rest.length >= RECORD_ALIGNMENT) &&
                     read_garbled_lines(body, method, parser->pool, mended);
    if (!is_readable && !is_mended)
        return false;
    code_event_set_lines(event, is_mended ? mended : lines, parser->pool);
    if (event->line_count > 0)
        parser->lowest_line_offset = MIN(parser->lowest_line_offset, event->lines[0].offset);
    return true;
}

static bool take_load(struct parser *parser, struct span body, struct code_event event)
{
    struct load_record load;
    struct span name;
    if (!take(&body, &load, sizeof load) || !take_string(&body, &name) ||
        !is_range(load.address, load.size))
        return false;
    event.change = CODE_LOADED;
    event.address = load.address;
    event.size = load.size;
    event.name = code_name_intern(parser->pool, name);
    const struct span *lines = g_hash_table_lookup(parser->awaited, GSIZE_TO_POINTER(load.address));
    *parser->skipped +=
        lines && !is_baseline_code(name) && !add_lines(parser, *lines, name, &event);
    g_hash_table_remove(parser->awaited, GSIZE_TO_POINTER(load.address));
    g_array_append_val(parser->events, event);
    return true;
}

static bool take_move(struct parser *parser, struct span body, struct code_event event)
{
    struct move_record move;
    if (!take(&body, &move, sizeof move) || !is_range(move.address, move.size))
        return false;
    event.change = CODE_MOVED;
    event.old_address = move.old_address;
    event.address = move.address;
    event.size = move.size;
    g_array_append_val(parser->events, event);
    return true;
}

static bool take_lines(struct parser *parser, struct span body)
{
    struct lines_record record;
    if (!take(&(struct span){body.start, body.length}, &record, sizeof record))
        return false;
    g_hash_table_insert(parser->awaited, GSIZE_TO_POINTER(record.address),
                        g_memdup2(&body, sizeof body));
    return true;
}

static bool take_record(struct span *rest, struct record_header *header, struct span *body)
{
    *body = *rest;
    if (!take(body, header, sizeof *header) || header->size < sizeof *header ||
        header->size > rest->length)
        return false;
    body->length = header->size - sizeof *header;
    *rest = span_from(*rest, header->size);
    return true;
}

/* After a size that cannot be right, the next load is known by its pid and its sizes. */
static struct span find_next_load(struct span rest, uint32_t pid)
{
    while ((rest = span_from(rest, 1)).length > 0) {
        struct record_header header;
        struct load_record load;
        struct span body;
        if (take_record(&(struct span){rest.start, rest.length}, &header, &body) &&
            header.kind == RECORD_LOAD && take(&body, &load, sizeof load) && load.pid == pid &&
            load.size < body.length)
            break;
    }
    return rest;
}

/* Nothing says whether it was added. Where it was not, some method has a line near its start. */
static void remove_elf_header(GArray *events, guint first)
{
    for (guint i = first; i < events->len; i++) {
        const struct code_event *event = &g_array_index(events, struct code_event, i);
        for (size_t j = 0; j < event->line_count; j++)
            event->lines[j].offset -= ELF_HEADER_SIZE;
    }
}

const char *jitdump_parse(struct span bytes, struct pool *pool, GArray *events, size_t *skipped)
{
    struct file_header file;
    if (!take(&(struct span){bytes.start, bytes.length}, &file, sizeof file) ||
        file.magic != MAGIC || file.size < sizeof file)
        return "has no jitdump header";
    if (file.flags & FLAG_ARCH_TIMESTAMP)
        return "is timed by the CPU's own clock; unset JITDUMP_USE_ARCH_TIMESTAMP";
    g_autoptr(GHashTable) awaited = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct parser parser = {pool, events, awaited, skipped, UINT64_MAX};
    guint first = events->len;
    for (struct span rest = span_from(bytes, file.size), body; rest.length > 0;) {
        struct record_header header;
        if (!take_record(&rest, &header, &body)) {
            ++*skipped;
            rest = find_next_load(rest, file.pid);
            continue;
        }
        struct code_event event = {.time_us = header.time_ns / 1000};
        bool is_corrupt = (header.kind == RECORD_LOAD && !take_load(&parser, body, event)) ||
                          (header.kind == RECORD_MOVE && !take_move(&parser, body, event)) ||
                          (header.kind == RECORD_LINES && !take_lines(&parser, body));
        *skipped += is_corrupt;
    }
    if (parser.lowest_line_offset >= ELF_HEADER_SIZE)
        remove_elf_header(events, first);
    return NULL;
}
