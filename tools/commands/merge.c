#include "records/merge.h"
#include "commands/command.h"
#include "profile/profile.h"
#include "support/files/file_kind.h"
#include "support/files/whole_file.h"

#include <sys/stat.h>

enum { OUTPUT, STRICT };

static const struct option_spec merge_options[] = {
    {"output", 'o', "FILE", "the merged file; - for standard output", OUTPUT},
    {"strict", 0, NULL,
     "if a file or a line cannot be read, replace nothing\nand end with status 1", STRICT},
    {0},
};

static const struct usage_spec usage = {
    "pretally merge -o FILE PATH...",
    "Writes the records of folders, process files and merged files to one file, each once.\n"
    "FILE appears whole or not at all, and gives the same reports as its inputs. A merged file\n"
    "that it replaces is kept as FILE.~1~, FILE.~2~ and so on.\n"
    "Records have commands' arguments, which can hold secrets; mind that before you share FILE.",
    "  pretally merge -o build.jsonl pretally.out\n"
    "  pretally merge -o job.jsonl node*.jsonl\n",
    (const struct option_spec *const[]){merge_options, NULL},
    .stops_at_operand = false,
};

struct merge_flags {
    const char *output;
    bool strict;
};

static void take_option(const struct option_spec *option, const char *value, void *context)
{
    struct merge_flags *flags = context;
    if (option->tag == OUTPUT)
        flags->output = value;
    else
        flags->strict = true;
}

/* The merged lines are read back, or else the inputs again; a pipe gives its lines only once. */
static void add_names(const struct whole_file *file, const char *const *paths)
{
    const char *const written[] = {file->temporary, NULL};
    for (const char *const *path = paths; !file->temporary && *path; path++) {
        if (!g_file_test(*path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR)) {
            notice("no names were stored, from one pipe to another; name a file with -o");
            return;
        }
    }
    g_autoptr(Dataset) dataset =
        fflush(file->stream) == 0 ? names_read(file->temporary ? written : paths, 0) : NULL;
    if (!dataset)
        return;
    for (const char *const *text = names_store(dataset, file->stream); *text; text++)
        notice("no names: %s", *text);
}

static bool is_among(const char *file, const char *const *paths)
{
    struct stat wanted, status;
    for (; stat(file, &wanted) == 0 && *paths; paths++)
        if (stat(*paths, &status) == 0 && status.st_dev == wanted.st_dev &&
            status.st_ino == wanted.st_ino)
            return true;
    return false;
}

/* With the name after -o forgotten, the first of the inputs has taken its place. That cannot be
 * told from the refreshing of a baseline, so what is not in the new file is kept. */
static void finish(struct whole_file *file, const char *const *paths, bool has_damage, bool strict,
                   GError **error)
{
    enum file_kind old = file->temporary && g_file_test(file->path, G_FILE_TEST_EXISTS)
                             ? file_kind_at(file->path)
                             : FILE_EMPTY;
    g_autofree char *kept = NULL;
    if (old != FILE_EMPTY && strict && has_damage) {
        notice("left %s as it was; to replace it all the same, leave out --strict", file->path);
        whole_file_discard(file);
    } else if (old != FILE_MERGED || (!has_damage && is_among(file->path, paths))) {
        whole_file_finish(file, error);
    } else if (whole_file_finish_keeping(file, &kept, error)) {
        notice("kept the replaced file as %s", kept);
    }
}

static int merge(char **argv)
{
    struct merge_flags flags = {0};
    const char *const *paths =
        (const char *const *)options_parse(&usage, argv, take_option, &flags);
    if (!flags.output || !paths[0])
        fail("merge needs %s\nusage: %s", flags.output ? "a PATH" : "-o FILE", usage.synopsis);
    g_autoptr(GError) error = NULL;
    struct whole_file file;
    if (!whole_file_open_under(MAY_REPLACE_MERGED, &file, flags.output, &error))
        fail_on(error);
    struct merge_result result;
    if (merge_paths(paths, file.stream, &result, &error) && result.starts == 0)
        refuse(&error, "no records in %s%s\nto make some: pretally run -o DIR -- COMMAND", paths[0],
               paths[1] ? " or the other paths" : "");
    if (!error && result.sample_lines > 0)
        add_names(&file, paths);
    g_autoptr(GPtrArray) damage = result.damage;
    for (guint i = 0; i < damage->len; i++)
        notice("%s", (char *)damage->pdata[i]);
    if (error)
        whole_file_discard(&file);
    else
        finish(&file, paths, damage->len > 0, flags.strict, &error);
    fail_on(error);
    return flags.strict && damage->len > 0 ? EXIT_GAP : 0;
}

static const struct command merge_command = {"merge", "join records into one file", 40, merge};
REGISTER(command, merge_command);
