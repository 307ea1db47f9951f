#include "records/merge.h"
#include "commands/command.h"
#include "records/inputs.h"
#include "support/whole_file.h"
#include "symbols/resolver.h"

enum { OUTPUT, STRICT };

static const struct option_spec merge_options[] = {
    {"output", 'o', "FILE", "the merged file; - for standard output", OUTPUT},
    {"strict", 0, NULL, "end with status 1 if a file or a line cannot be read", STRICT},
    {0},
};

static const struct usage_spec usage = {
    "pretally merge -o FILE PATH...",
    "Writes the records of folders, process files and merged files to one file, each once.\n"
    "FILE appears whole or not at all, and gives the same reports as its inputs.",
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

static int merge(char **argv)
{
    struct merge_flags flags = {0};
    const char *const *paths =
        (const char *const *)options_parse(&usage, argv, take_option, &flags);
    if (!flags.output || !paths[0])
        fail("merge needs %s\nusage: %s", flags.output ? "a PATH" : "-o FILE", usage.synopsis);
    g_autoptr(GError) error = NULL;
    inputs_protect(flags.output, true, &error);
    fail_on(error);
    struct whole_file file;
    if (!whole_file_open(&file, flags.output, &error))
        fail_on(error);
    struct merge_result result;
    if (merge_paths(paths, file.stream, &result, &error) && result.starts == 0)
        refuse(&error, "no records in %s%s\nto make some: pretally run -o DIR -- COMMAND", paths[0],
               paths[1] ? " or the other paths" : "");
    if (!error && result.sample_lines > 0)
        add_names(&file, paths);
    if (error)
        whole_file_discard(&file);
    else
        whole_file_finish(&file, &error);
    g_autoptr(GPtrArray) damage = result.damage;
    for (guint i = 0; i < damage->len; i++)
        notice("%s", (char *)damage->pdata[i]);
    fail_on(error);
    return flags.strict && damage->len > 0 ? EXIT_GAP : 0;
}

static const struct command merge_command = {"merge", "join records into one file", 40, merge};
REGISTER(command, merge_command);
