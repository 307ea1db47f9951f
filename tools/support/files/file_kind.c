#include "support/files/file_kind.h"

#include <fcntl.h>
#include <glib.h>
#include <jansson.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "(\\xEF\\xBB\\xBF)?"
#define UTF16_MARK "(\\xFF\\xFE|\\xFE\\xFF\\x00)"

/* The first that matches at the file's start holds. Records as we write them are known without
 * parsing, since their first line may be cut short, or longer than what is read. */
static const struct {
    enum file_kind kind;
    const char *pattern;
} signatures[] = {
    {FILE_RECORDS, BYTE_ORDER_MARK "\\{\"type\":\"(\\w+\",\"id\":\"[0-9a-f]{16}\",\"program\":|"
                                   "run\",\"version\":\\d+,\"run\":\"|tests\",\"runner\":\")"},
    {FILE_MERGED, BYTE_ORDER_MARK "\\{\"type\":\"merged\",\"version\":\\d+\\}"},
    {FILE_UTF16_RECORDS, UTF16_MARK "\\{\\x00\"\\x00t\\x00y\\x00p\\x00e\\x00\""},
    {FILE_UTF16, "\\xFF\\xFE|\\xFE\\xFF"},
    /* gzip, xz, zstd, bzip2, lz4 */
    {FILE_COMPRESSED,
     "\\x1F\\x8B|\\xFD7zXZ|\\x28\\xB5\\x2F\\xFD|BZh[1-9]1AY&SY|\\x04\\x22\\x4D\\x18"},
    {FILE_ZIP, "PK\\x03\\x04"},
    {FILE_TAR, ".{257}ustar(\\x0000|  \\x00)"},
    /* Of run, report and compare: text and markdown, json, csv, html, trace. */
    {FILE_REPORT,
     "(\\*\\*|\n)?[0-9,]+ process(es)?([,;][^\n]*| in \\d+ repeats[^\n]*|\\*\\*)?\n\n"},
    {FILE_REPORT, "(### )?(Passed|Failed|Nothing could be judged)(: \\d+ |, since "
                  ")[^\n]*\n(geometric mean: [^\n]*\n)?\n"},
    {FILE_REPORT,
     "\\{\"version\": \\d+,\n \"(processes\": \\{\"total|passed\": \\w+,\n \"confidence)\":"},
    {FILE_REPORT,
     "[^\n]{0,8192}\\b(processes|samples),[^\n]*remarks(,detail)?(,weighted_wall_ns)?\r\n"},
    {FILE_REPORT, "<!DOCTYPE html>\n.{0,1024}<title>pretally</title>"},
    {FILE_REPORT, "\\{\"displayTimeUnit\": \"ms\", \"traceEvents\": \\[\n"},
    /* folded, whose first line may be longer than what is read, and pprof. */
    {FILE_REPORT, "(?!\\{)([^;\n]+;)+[^;\n]*[^;\\s] \\d+\n"},
    {FILE_REPORT, "(?!\\{)(?=[^\n]{4096,}\\z)([^;\n]+;){4}"},
    {FILE_REPORT, "\\x32\\x00\\x32\\x08pretally"},
    /* The log of a side of versus. */
    {FILE_REPORT, "== warm-up ==\n"},
    /* lit, bencher, github-benchmark. */
    {FILE_REPORT, "\\{\"tests\": \\[\n \\{\"name\": [^\n]*\"metrics\": \\{"},
    {FILE_REPORT, "\\{\n \"[^\n]*\": (\\[\\{\"measures\": )?\\{\"[^\"]+\": \\{\"value\": "},
    {FILE_REPORT, "\\[\n \\{\"name\": [^\n]*\", \"unit\": \"[^\"]*\", \"value\": "},
    /* Of stat and hpmcount, and perf's formats in report. */
    {FILE_REPORT,
     "# started on \\w{3} \\w{3} |\n Performance counter stats for | Workload context: "},
    {FILE_REPORT, "# +time [^\n]* counts +unit events\n"},
    {FILE_REPORT, "\\{[^\n]{0,256}\"counter-value\" : \""},
    {FILE_REPORT,
     "[^\n]{0,256},(msec|ns|),[^,\n]+,([0-9.]+%,)?\\d+,\\d+\\.\\d\\d,[^,\n]*,[^,\n]*\n"},
};

/* For lines that another program has rewritten: keys that each type of ours always has. */
static const struct {
    const char *type, *keys[3];
} line_shapes[] = {
    {"start", {"version", "id", "exe"}},
    {"reading", {"id", "program", "reason"}},
    {"spawn", {"id", "program", "exe"}},
    {"run", {"version", "run", "wall_us"}},
    {"merged", {"version"}},
    {"tests", {"runner", "tests"}},
    {"topology", {"host", "cpu", "core"}},
};

static enum file_kind kind_by_signature(struct span start)
{
    static GRegex *compiled[G_N_ELEMENTS(signatures)];
    for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++) {
        if (g_once_init_enter(&compiled[i]))
            g_once_init_leave(&compiled[i],
                              g_regex_new(signatures[i].pattern,
                                          G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_ANCHORED, 0,
                                          NULL));
        if (g_regex_match_full(compiled[i], start.start, (gssize)start.length, 0, 0, NULL, NULL))
            return signatures[i].kind;
    }
    return FILE_OTHER;
}

static bool is_our_line(const json_t *line, const char *type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(line_shapes); i++) {
        bool fits = strcmp(type, line_shapes[i].type) == 0;
        for (size_t j = 0; fits && j < G_N_ELEMENTS(line_shapes[i].keys); j++)
            fits = !line_shapes[i].keys[j] || json_object_get(line, line_shapes[i].keys[j]);
        if (fits)
            return true;
    }
    return false;
}

static enum file_kind kind_by_first_value(struct span text)
{
    bool in_array = span_skip(&text, "[");
    json_error_t end;
    json_t *line =
        json_loadb(text.start, text.length,
                   JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &end);
    const char *type = json_string_value(json_object_get(line, "type"));
    enum file_kind kind = !type || !is_our_line(line, type)                ? FILE_OTHER
                          : in_array                                       ? FILE_ARRAY_OF_RECORDS
                          : memchr(text.start, '\n', (size_t)end.position) ? FILE_PRETTY_RECORDS
                          : strcmp(type, "merged") == 0                    ? FILE_MERGED
                                                                           : FILE_RECORDS;
    json_decref(line);
    return kind;
}

enum file_kind file_kind_of(struct span start)
{
    if (start.length == 0)
        return FILE_EMPTY;
    enum file_kind kind = kind_by_signature(start);
    span_skip(&start, "\xEF\xBB\xBF");
    start = span_trim(start);
    if (kind == FILE_OTHER)
        kind = kind_by_first_value(start);
    return kind == FILE_OTHER && span_skip(&start, LINE_OPENING) ? FILE_TYPED_LINES : kind;
}

enum file_kind file_kind_at(const char *path)
{
    struct stat status;
    int fd = stat(path, &status) == 0 && S_ISREG(status.st_mode)
                 ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                 : -1;
    if (fd < 0)
        return FILE_OTHER;
    char start[FILE_KIND_BYTES];
    ssize_t length = read(fd, start, sizeof start);
    close(fd);
    return length < 0 ? FILE_OTHER : file_kind_of((struct span){start, (size_t)length});
}
