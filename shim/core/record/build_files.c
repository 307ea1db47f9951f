#include "core/record/build_files.h"

#include "core/base/json_text.h"
#include "core/base/sys.h"

#include <string.h>
#include <sys/stat.h>

enum { MOST_RESPONSE_FILES = 8, LARGEST_RESPONSE_FILE = 64 << 20 };

/* Lists of words between spaces, since each pointer in a table would cost every process a
 * relocation. sccache is not here: the first compile starts its server, which serves them all. */
static const char compilers[] =
    "cc c++ gcc g++ gfortran clang clang++ flang flang-new f77 f95 cc1 cc1plus f951 ccache distcc "
    "icecc icx icpx ifx ifort nvcc nvc nvc++ nvfortran hipcc mpicc mpicxx mpic++ mpif90 mpifort";
static const char source_endings[] =
    "c cc cp cpp cxx c++ C CPP cppm ixx h hh hpp hxx i ii m mm cu hip "
    "f for ftn f90 f95 f03 f08 F FOR FTN F90 F95 F03 F08 fpp FPP s S sx rs";
/* Those whose value could pass for a source or an object. */
static const char options_with_values[] =
    "-include -imacros -include-pch -I -isystem -iquote -idirafter -D -U -L -J -MF -MT -MQ -T "
    "-Xclang -Xlinker -Xassembler -Xpreprocessor -main-file-name -dumpbase -dumpbase-ext -dumpdir "
    "-plugin -soname -dynamic-linker -rpath --extern --out-dir --crate-name --remap-path-prefix";

/* Options that are no -oFILE. Those with a dash or an equals sign in them need not be listed. */
static const char options_like_output[] = "-object -oformat -omagic -onetrip -openmp -optimize";

struct command_walk {
    struct build_files *files;
    enum build_tool tool;
    enum { NEXT_IS_ANY, NEXT_IS_VALUE, NEXT_IS_OUTPUT, NEXT_IS_LANGUAGE } next;
    bool stops_before_link, has_objects;
    bool has_language; /* from -x, for all the files that follow */
    int response_files_left;
};

static bool is_among(struct span word, const char *list)
{
    for (struct span rest = span_of(list); rest.length > 0;) {
        struct span other = span_take(&rest, ' ');
        if (other.length == word.length && strncmp(other.start, word.start, word.length) == 0)
            return true;
    }
    return false;
}

static struct span without_version(const char *exe)
{
    size_t length = strlen(exe), end = length;
    while (end > 0 && span_has(span_of("0123456789."), exe[end - 1]))
        end--;
    return (struct span){exe, end > 0 && exe[end - 1] == '-' ? end - 1 : length};
}

enum build_tool build_tool_of(const char *exe)
{
    for (struct span name = without_version(exe); name.length > 0; span_take(&name, '-')) {
        if (is_among(name, compilers))
            return TOOL_COMPILER;
        if (is_among(name, "rustc clippy-driver"))
            return TOOL_RUSTC;
        if (span_is(name, "as"))
            return TOOL_ASSEMBLER;
        if (is_among(name, "ld ld.bfd ld.gold ld.lld ld.mold lld mold collect2"))
            return TOOL_LINKER;
        if (is_among(name, "ar ranlib"))
            return TOOL_ARCHIVER;
    }
    return TOOL_NONE;
}

static struct span ending_of(const char *path)
{
    const char *dot = NULL;
    for (; *path; path++)
        dot = *path == '.' ? path : dot;
    return span_of(dot ? dot + 1 : "");
}

static void keep_path(char *kept, const char *path)
{
    struct text text = text_over(kept, BUILD_LONGEST_PATH + 1);
    text_add_abridged(&text, span_of(path), BUILD_LONGEST_PATH);
}

static bool names_output(const struct command_walk *walk, struct span option)
{
    if (option.start[1] != 'o' || span_has(option, '='))
        return false;
    return ending_of(option.start).length > 0 ||
           (!walk->files->output[0] && !span_has(span_from(option, 1), '-') &&
            !is_among(option, options_like_output));
}

static void take_option(struct command_walk *walk, struct span option)
{
    walk->stops_before_link |= is_among(option, "-c -S -E -M -MM -fsyntax-only");
    if (span_is(option, "-o") || span_is(option, "--output"))
        walk->next = NEXT_IS_OUTPUT;
    else if (span_is(option, "-x") && walk->tool == TOOL_COMPILER)
        walk->next = NEXT_IS_LANGUAGE;
    else if (is_among(option, "-xc -xc++ -xassembler -xassembler-with-cpp -xf95 -xf77 -xnone"))
        walk->has_language = !span_is(option, "-xnone");
    else if (span_skip(&option, "--output="))
        keep_path(walk->files->output, option.start);
    else if (is_among(option, options_with_values))
        walk->next = NEXT_IS_VALUE;
    else if (names_output(walk, option))
        keep_path(walk->files->output, option.start + strlen("-o"));
}

static void take_operand(struct command_walk *walk, const char *path)
{
    struct build_files *files = walk->files;
    struct span ending = ending_of(path);
    if (walk->tool == TOOL_ARCHIVER) {
        if (!files->output[0] && span_is(ending, "a"))
            keep_path(files->output, path);
    } else if (is_among(ending, "o lo obj a so")) {
        walk->has_objects = true;
    } else if (walk->tool != TOOL_LINKER &&
               (walk->has_language || is_among(ending, source_endings))) {
        if (files->source_count++ == 0)
            keep_path(files->source, path);
    } else if (walk->tool == TOOL_COMPILER && files->source_count == 0 && ending.length > 0) {
        /* Not counted, unless nothing better is found. */
        keep_path(files->source, path);
    }
}

static void take_word(struct command_walk *walk, const char *word)
{
    int role = walk->next;
    walk->next = NEXT_IS_ANY;
    if (role == NEXT_IS_OUTPUT)
        keep_path(walk->files->output, word);
    else if (role == NEXT_IS_LANGUAGE)
        walk->has_language = strcmp(word, "none") != 0;
    else if (role == NEXT_IS_VALUE || word[0] == '@' || !word[0])
        return;
    else if (word[0] == '-')
        take_option(walk, span_of(word));
    else
        take_operand(walk, word);
}

/* Only a regular file: to open a pipe or a device could disturb the program that is to read it. */
static int open_response_file(struct command_walk *walk, const char *word)
{
    struct stat status = {0};
    if (word[0] != '@' || walk->response_files_left == 0 ||
        sys_call(SYS_newfstatat, AT_FDCWD, word + 1, &status, 0) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size > LARGEST_RESPONSE_FILE)
        return -1;
    walk->response_files_left--;
    return sys_open(word + 1, O_RDONLY | O_NONBLOCK, 0);
}

struct response_file {
    int fd;
    char bytes[1024];
    long next, length;
};

/* -1 at the end. */
static int next_byte(struct response_file *file)
{
    if (file->next == file->length) {
        file->length = sys_call(SYS_read, file->fd, file->bytes, sizeof file->bytes);
        file->next = 0;
    }
    return file->length > 0 ? (unsigned char)file->bytes[file->next++] : -1;
}

/* rustc has an argument on each line. The others have quotes and backslashes, much as a shell has.
 * False at the end of the file. */
static bool read_word(struct response_file *file, struct text *word, bool is_line)
{
    text_truncate(word, 0);
    for (int byte, quote = 0; (byte = next_byte(file)) >= 0;) {
        bool is_space = byte == '\n' || byte == '\r' || (!is_line && (byte == ' ' || byte == '\t'));
        if (is_space && !quote) {
            if (word->length > 0)
                return true;
        } else if (!is_line && (quote ? byte == quote : byte == '"' || byte == '\'')) {
            quote = quote ? 0 : byte;
        } else if (is_line || byte != '\\' || (byte = next_byte(file)) >= 0) {
            text_add_char(word, (char)byte);
        }
    }
    return word->length > 0;
}

/* A response file may name others. */
static void take_argument(struct command_walk *walk, const char *argument)
{
    struct response_file open[MOST_RESPONSE_FILES];
    TEXT_ON_STACK(word, 4096);
    for (int depth = 0;; argument = word.data) {
        int fd = open_response_file(walk, argument);
        if (fd >= 0) {
            open[depth].fd = fd;
            open[depth].next = open[depth].length = 0;
            depth++;
        } else {
            take_word(walk, argument);
        }
        while (depth > 0 && !read_word(&open[depth - 1], &word, walk->tool == TOOL_RUSTC))
            sys_close(open[--depth].fd);
        if (depth == 0)
            return;
    }
}

static void walk_command(struct command_walk walk, const char *const *argv)
{
    struct build_files *files = walk.files;
    files->source[0] = files->output[0] = '\0';
    files->source_count = 0;
    for (size_t i = 1; argv[0] && argv[i]; i++)
        take_argument(&walk, argv[i]);
    if (files->source_count == 0 && files->source[0] && walk.stops_before_link)
        files->source_count = 1;
    else if (files->source_count == 0)
        files->source[0] = '\0';
    if (!files->output[0] && !walk.stops_before_link &&
        (walk.has_objects || files->source_count > 1))
        keep_path(files->output, "a.out");
}

void build_files_find(struct build_files *files, enum build_tool tool, const char *const *argv)
{
    walk_command((struct command_walk){files, .tool = tool}, argv);
}

/* Not inlined, so that only such a program takes this much stack. */
__attribute__((noinline)) static void add_files(struct text *text, enum build_tool tool,
                                                char *const *argv)
{
    struct build_files files;
    walk_command((struct command_walk){&files, tool, .response_files_left = MOST_RESPONSE_FILES},
                 (const char *const *)argv);
    json_put_string(text, "source_file", files.source[0] ? files.source : NULL);
    if (files.source_count > 1)
        json_put_number(text, "more_source_files", files.source_count - 1);
    json_put_string(text, "output_file", files.output[0] ? files.output : NULL);
}

void line_add_build_files(struct text *text, const char *exe, char *const *argv, bool are_cut)
{
    bool hides_some = are_cut;
    for (char *const *argument = argv; *argument; argument++)
        hides_some |= (*argument)[0] == '@';
    enum build_tool tool = hides_some ? build_tool_of(exe) : TOOL_NONE;
    if (tool != TOOL_NONE)
        add_files(text, tool, argv);
}
