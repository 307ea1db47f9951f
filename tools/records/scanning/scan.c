#include "records/scanning/scan.h"

#include "core/base/files.h"
#include "core/base/json_text.h"
#include "records/scanning/inputs.h"
#include "records/scanning/line_source.h"
#include "support/files/file_kind.h"
#include "support/messages.h"
#include "support/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    MOST_LINES_IN_BATCH = 16384,
    MOST_BYTES_IN_BATCH = 4 * 1024 * 1024,
    MOST_BAD_LINES_NAMED = 10, /* in one file */
    MOST_BAD_TEXT_KEPT = 4096,
    PROGRESS_AFTER_US = 500000,
    PROGRESS_STEP_US = 100000,
};

/* What a worker has found, waiting for its turn to be handed over. */
struct finding {
    enum { FILE_BEGINS, FILE_ENDS, FILE_FAILS, A_LINE, A_BLANK_LINE } kind;
    const char *text; /* the file's name, or why it fails */
    struct parsed_line line;
    size_t offset, length; /* in the worker's `texts` */
};

struct file_state {
    const char *name;
    uint64_t lines, good_lines, bad_lines;
    GHashTable *raw_line_counts; /* by hash */
};

struct scanner {
    const struct scan *scan;
    struct inputs inputs;
    gint next_piece;
    GMutex lock;
    GCond turn_changed;
    guint turn;
    /* The rest belongs to the worker whose turn it is. */
    struct file_state file;
    GHashTable *raw_lines_seen;
    GError *error;
    gint64 next_progress_us;
};

struct worker {
    struct scanner *scanner;
    struct line_parser *parser;
    struct line_source source;
    GArray *findings;
    GString *texts;
    guint piece;
    GThread *thread;
};

/* Equal lines within one file are meant; in another file, they are the same lines again. */
static void take_once(struct scanner *scanner, const struct parsed_line *line, struct span text)
{
    const struct batch *batch = line->object;
    uint64_t hash = batch ? batch->hash : XXH3_64bits(text.start, text.length);
    gpointer key = GSIZE_TO_POINTER(hash);
    gsize occurrence = GPOINTER_TO_SIZE(g_hash_table_lookup(scanner->file.raw_line_counts, key));
    if (strcmp(line->type, LINE_DAMAGE) != 0)
        g_hash_table_insert(scanner->file.raw_line_counts, key, GSIZE_TO_POINTER(occurrence + 1));
    if (g_hash_table_add(scanner->raw_lines_seen, GSIZE_TO_POINTER(hash + occurrence)))
        scanner->scan->take(line, text, scanner->scan->context);
}

static void take_damage(struct scanner *scanner, uint64_t line, const char *problem,
                        struct span content)
{
    TEXT_ON_STACK(text, 8 * MOST_BAD_TEXT_KEPT);
    text_add(&text, "{\"type\":\"" LINE_DAMAGE "\"");
    json_put_string(&text, "file", path_base_name(scanner->file.name));
    if (line)
        json_put_number(&text, "line", line);
    json_put_string(&text, "problem", problem);
    if (content.length > 0) {
        json_add_key(&text, "text");
        json_add_span(&text, (struct span){content.start, MIN(content.length, MOST_BAD_TEXT_KEPT)});
    }
    text_add_char(&text, '}');
    take_once(scanner, &(struct parsed_line){.kind = KIND_RAW, .type = LINE_DAMAGE},
              (struct span){text.data, text.length});
}

static void take_line(struct scanner *scanner, const struct parsed_line *line, struct span text)
{
    struct file_state *file = &scanner->file;
    if (line->kind == KIND_BAD) {
        /* What is not ours may be private: none of it is copied. */
        bool ours = span_skip(&(struct span){text.start, text.length}, LINE_OPENING);
        if (++file->bad_lines <= MOST_BAD_LINES_NAMED)
            take_damage(scanner, file->lines, line->type, ours ? text : span_of(""));
        return;
    }
    file->good_lines++;
    if (line->kind == KIND_NEWER && !scanner->error)
        refuse(&scanner->error,
               "%s has format version %" PRIu64 ", and this pretally reads up to version %d\n"
               "read it with a newer pretally",
               file->name, line->id, RECORD_VERSION);
    else if (line->kind >= KIND_SAMPLES && line->kind <= KIND_RAW)
        take_once(scanner, line, text);
    else if (line->kind != KIND_NEWER)
        scanner->scan->take(line, text, scanner->scan->context);
}

static void end_file(struct scanner *scanner)
{
    const struct file_state *file = &scanner->file;
    if (file->good_lines + file->bad_lines == 0)
        take_damage(scanner, 0, "is empty", span_of(""));
    if (file->bad_lines > MOST_BAD_LINES_NAMED) {
        g_autofree char *more = g_strdup_printf("has %" PRIu64 " more bad lines",
                                                file->bad_lines - MOST_BAD_LINES_NAMED);
        take_damage(scanner, 0, more, span_of(""));
    }
}

static void take_finding(struct scanner *scanner, const struct finding *finding, const char *texts)
{
    struct file_state *file = &scanner->file;
    if (finding->kind == FILE_BEGINS) {
        *file = (struct file_state){finding->text, .raw_line_counts = file->raw_line_counts};
        if (g_hash_table_size(file->raw_line_counts) > 0)
            g_hash_table_remove_all(file->raw_line_counts);
    } else if (!file->name) {
        return; /* a later piece of a file that has failed */
    } else if (finding->kind == FILE_ENDS) {
        end_file(scanner);
    } else if (finding->kind == FILE_FAILS) {
        take_damage(scanner, 0, finding->text, span_of(""));
        file->name = NULL;
    } else {
        file->lines++;
        if (finding->kind == A_LINE)
            take_line(scanner, &finding->line,
                      (struct span){texts + finding->offset, finding->length});
    }
}

static void hand_over(struct worker *worker, bool ends_piece)
{
    struct scanner *scanner = worker->scanner;
    g_mutex_lock(&scanner->lock);
    while (scanner->turn != worker->piece)
        g_cond_wait(&scanner->turn_changed, &scanner->lock);
    for (guint i = 0; i < worker->findings->len; i++)
        take_finding(scanner, &g_array_index(worker->findings, struct finding, i),
                     worker->texts->str);
    if (g_get_monotonic_time() > scanner->next_progress_us) {
        progress_show("reading", worker->piece, scanner->inputs.pieces->len);
        scanner->next_progress_us = g_get_monotonic_time() + PROGRESS_STEP_US;
    }
    scanner->turn += ends_piece;
    g_cond_broadcast(&scanner->turn_changed);
    g_mutex_unlock(&scanner->lock);
    g_array_set_size(worker->findings, 0);
    g_string_truncate(worker->texts, 0);
}

static void find(struct worker *worker, struct finding finding)
{
    g_array_append_val(worker->findings, finding);
    if (worker->findings->len >= MOST_LINES_IN_BATCH || worker->texts->len >= MOST_BYTES_IN_BATCH)
        hand_over(worker, false);
}

static void find_line(struct worker *worker, struct parsed_line line, struct span text)
{
    struct finding finding = {A_LINE, .line = line, .offset = worker->texts->len};
    if (worker->scanner->scan->keeps_text || line.kind == KIND_RAW || line.kind == KIND_BAD)
        finding.length = line.kind == KIND_BAD ? MIN(text.length, MOST_BAD_TEXT_KEPT) : text.length;
    g_string_append_len(worker->texts, text.start, (gssize)finding.length);
    find(worker, finding);
}

/* A record's first line may be damaged, but it still starts as ours do. */
static bool is_foreign(const struct parsed_line *first, struct span text)
{
    return first->kind == KIND_BAD &&
           strncmp(text.start, LINE_OPENING, MIN(text.length, strlen(LINE_OPENING))) != 0;
}

#define PIPE_IN(command) "pipe it in: " command " | pretally report -"

/* NULL for a file that is worth reading. */
static const char *describe_kind(enum file_kind kind)
{
    switch (kind) {
    case FILE_UTF16:
    case FILE_UTF16_RECORDS:
        return "is UTF-16; save it as UTF-8";
    case FILE_COMPRESSED:
        return "is compressed; unpack it, or " PIPE_IN(
            "zcat FILE") " (or xzcat, zstdcat, bzcat or lz4cat, for their formats)";
    case FILE_ZIP:
        return "is a zip archive; unpack it, or " PIPE_IN("unzip -p FILE");
    case FILE_TAR:
        return "is a tar archive; unpack it, or " PIPE_IN("tar -xOf FILE");
    case FILE_PRETTY_RECORDS:
        return "is pretty-printed, and each record needs one line; " PIPE_IN("jq -c . FILE");
    case FILE_ARRAY_OF_RECORDS:
        return "is a JSON array, and each record needs one line; " PIPE_IN("jq -c '.[]' FILE");
    case FILE_REPORT:
        return "is a report; name the records that it was made from";
    default:
        return NULL;
    }
}

/* Before any line is taken. Nearly all files start as ours do, and need no closer look. */
static enum file_kind kind_of_source(const struct line_source *source)
{
    struct span start = {source->buffer, MIN(source->filled, FILE_KIND_BYTES)};
    return span_skip(&start, LINE_OPENING "\"") ? FILE_TYPED_LINES : file_kind_of(start);
}

/* NULL, or why the file fails. */
static const char *read_lines(struct worker *worker, bool at_first_line)
{
    struct span text;
    for (enum line_result result;
         (result = line_source_next(&worker->source, &text)) != LINE_NO_MORE;) {
        span_skip(&text, "\xEF\xBB\xBF");
        text = span_trim(text);
        if (text.length == 0 && result == LINE_WHOLE) {
            find(worker, (struct finding){.kind = A_BLANK_LINE});
            continue;
        }
        struct parsed_line line = {.kind = KIND_BAD, .type = "is longer than 16 MiB"};
        if (result == LINE_WHOLE)
            line = line_parse(worker->parser, text);
        if (at_first_line && is_foreign(&line, text))
            return "is not a pretally record";
        at_first_line = false;
        find_line(worker, line, text);
        if (result == LINE_TOO_LONG)
            line_source_skip(&worker->source);
    }
    return worker->source.error == EISDIR ? "is a folder; name it too, to have it read"
           : worker->source.error         ? "cannot be read"
                                          : NULL;
}

static void read_piece(struct worker *worker, const struct input_piece *piece)
{
    int folder = piece->folder ? open(piece->folder, O_PATH | O_CLOEXEC) : AT_FDCWD;
    for (size_t i = 0; i < piece->name_count; i++) {
        if (piece->begin == 0)
            find(worker, (struct finding){FILE_BEGINS, .text = piece->names[i]});
        /* A pipe that was named is waited for; one that lies in a folder is not. */
        int fd = openat(folder, piece->names[i],
                        O_RDONLY | O_CLOEXEC | O_NOCTTY | (piece->folder ? O_NONBLOCK : 0));
        const char *problem = "cannot be opened";
        enum file_kind kind = FILE_OTHER;
        if (fd >= 0) {
            line_source_open(&worker->source, fd, piece->begin, piece->end);
            kind = piece->begin == 0 ? kind_of_source(&worker->source) : FILE_OTHER;
            problem = describe_kind(kind);
            problem = problem ? problem : read_lines(worker, piece->begin == 0);
            close(fd);
        }
        /* A report that lies beside its records is no gap in them. */
        if (kind == FILE_REPORT && piece->folder)
            continue;
        if (problem || piece->end == 0)
            find(worker, (struct finding){problem ? FILE_FAILS : FILE_ENDS, .text = problem});
    }
    if (folder >= 0)
        close(folder);
}

static gpointer work(gpointer context)
{
    struct worker *worker = context;
    GArray *pieces = worker->scanner->inputs.pieces;
    while ((worker->piece = (guint)g_atomic_int_add(&worker->scanner->next_piece, 1)) <
           pieces->len) {
        read_piece(worker, &g_array_index(pieces, struct input_piece, worker->piece));
        hand_over(worker, true);
    }
    return NULL;
}

static void run_workers(struct scanner *scanner)
{
    guint count = CLAMP(scanner->inputs.pieces->len, 1, g_get_num_processors());
    g_autofree struct worker *workers = g_new0(struct worker, count);
    for (guint i = 0; i < count; i++)
        workers[i] = (struct worker){
            scanner, line_parser_new(pool_new(scanner->scan->pool), scanner->scan->wanted),
            .findings = g_array_new(FALSE, FALSE, sizeof(struct finding)),
            .texts = g_string_new(NULL)};
    for (guint i = 1; i < count; i++)
        workers[i].thread = g_thread_try_new("reader", work, &workers[i], NULL);
    work(&workers[0]);
    for (guint i = 0; i < count; i++) {
        g_clear_pointer(&workers[i].thread, g_thread_join);
        line_parser_free(workers[i].parser);
        g_free(workers[i].source.buffer);
        g_array_unref(workers[i].findings);
        g_string_free(workers[i].texts, TRUE);
    }
}

gboolean scan_paths(const struct scan *scan, const char *const *paths, GError **error)
{
    struct scanner scanner = {scan, .file.raw_line_counts = g_hash_table_new(NULL, NULL),
                              .raw_lines_seen = g_hash_table_new(NULL, NULL),
                              .next_progress_us = g_get_monotonic_time() + PROGRESS_AFTER_US};
    g_mutex_init(&scanner.lock);
    g_cond_init(&scanner.turn_changed);
    if (inputs_list(&scanner.inputs, paths, &scanner.error))
        run_workers(&scanner);
    progress_clear();
    inputs_clear(&scanner.inputs);
    g_hash_table_unref(scanner.file.raw_line_counts);
    g_hash_table_unref(scanner.raw_lines_seen);
    g_cond_clear(&scanner.turn_changed);
    g_mutex_clear(&scanner.lock);
    if (scanner.error)
        g_propagate_error(error, scanner.error);
    return !scanner.error;
}
