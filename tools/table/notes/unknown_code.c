#include "table/notes/unknown_code.h"

#include "symbols/runtimes.h"

#include <inttypes.h>

/* A note needs that share of the samples to be unknown, and its own cause to have a part in it. */
enum { LEAST_PERCENT = 20, LEAST_PERCENT_OF_CAUSE = 5 };

enum wanted { WANTS_SYMBOL, WANTS_LINE, WANTS_OUTER_LINE };

static const char *const causes[][2] = {
    {GAP_ZSTD, "binaries whose debug data is compressed with zstd, which this libelf cannot read; "
               "use elfutils 0.189 or later, or build with -gz=zlib"},
    {GAP_UNREADABLE, "binaries whose debug data libdw cannot read: it is damaged, or of a newer "
                     "kind; use a later elfutils, or build with -gdwarf-4"},
    {GAP_UNMATCHED, "binaries whose debug file is damaged or of another build; put the one from "
                    "this build beside them, and merge the records"},
    {GAP_NO_LINE, "code that has debug data, but for which the compiler gave no line; "
                  "--by symbol names it"},
    {GAP_SPLIT,
     "binaries whose inlined calls are in .dwo files that are missing, or in a form that "
     "this libdw cannot read: a .dwp file needs elfutils 0.191, and -gsplit-dwarf=single "
     "is not read; bring the .dwo files back and merge the records, or use --by line"},
    {GAP_OLD, "code whose names were stored without its inlined calls; merge the records where "
              "the binaries are, or use --by line"},
    {GAP_SIMULATED, "simulated code, whose inlined calls Callgrind does not give; use --by line"},
};

static enum wanted wanted_by(const struct grouping *grouping)
{
    for (const struct key_use *use = grouping->keys; use < grouping->keys + grouping->count; use++)
        if (g_str_equal(use->key->name, "line"))
            return use->argument ? WANTS_OUTER_LINE : WANTS_LINE;
    return WANTS_SYMBOL;
}

char *unknown_code_cause(const struct code_place *place, const struct table *table)
{
    enum wanted wanted = wanted_by(table->grouping);
    if (g_strcmp0(place->module, ANONYMOUS_MODULE) == 0) {
        const struct runtime *runtime = runtime_named(place->gap);
        return runtime ? g_strdup_printf("generated code that nothing announced; for %s, %s",
                                         runtime->name, runtime->advice)
                       : g_strdup("generated code that nothing announced; turn on the runtime's "
                                  "jitdump, perf map or VTune support");
    }
    bool is_known = wanted == WANTS_SYMBOL ? place->symbol != NULL
                    : wanted == WANTS_LINE ? place->file != NULL
                                           : place->inlined || (place->file && !place->gap);
    if (!is_known && g_strcmp0(place->module, "[vdso]") == 0)
        return g_strdup("the kernel's vDSO, which has no names and serves calls such as "
                        "clock_gettime; --stacks shows who made them");
    if (is_known || !place->module || place->module[0] == '[')
        return NULL;
    bool gap_explains = wanted != WANTS_SYMBOL || !place->file;
    for (size_t i = 0; gap_explains && i < G_N_ELEMENTS(causes); i++)
        if (g_strcmp0(place->gap, causes[i][0]) == 0)
            return g_strdup(causes[i][1]);
    return g_strdup_printf("binaries without %s; build with -g and do not strip, or install their "
                           "debug packages %s",
                           wanted == WANTS_SYMBOL ? "symbols" : "lines",
                           table->is_simulated ? "and simulate again"
                                               : "or set DEBUGINFOD_URLS and merge the records");
}

static int compare_texts(gconstpointer left, gconstpointer right, gpointer unused)
{
    (void)unused;
    return strcmp(left, right);
}

void note_unknown_code(struct report *report, const struct sample_reader *reader)
{
    const struct table *table = report->table;
    g_autoptr(GTree) counts = g_tree_new_full(compare_texts, NULL, g_free, NULL);
    uint64_t unknown = 0;
    GHashTableIter all;
    g_hash_table_iter_init(&all, reader->lacking);
    for (gpointer place, samples; g_hash_table_iter_next(&all, &place, &samples);) {
        char *cause = unknown_code_cause(place, table);
        if (!cause)
            continue;
        size_t before = GPOINTER_TO_SIZE(g_tree_lookup(counts, cause));
        g_tree_insert(counts, cause, GSIZE_TO_POINTER(before + GPOINTER_TO_SIZE(samples)));
        unknown += GPOINTER_TO_SIZE(samples);
    }
    if (unknown * 100 < reader->samples * LEAST_PERCENT)
        return;
    for (GTreeNode *node = g_tree_node_first(counts); node; node = g_tree_node_next(node)) {
        uint64_t percent = GPOINTER_TO_SIZE(g_tree_node_value(node)) * 100 / reader->samples;
        if (percent >= LEAST_PERCENT_OF_CAUSE)
            report_add_note(report, "unknown code", false, "%" PRIu64 "%% of %s %s in %s", percent,
                            table_sampled_words(table), table->is_simulated ? "is" : "are",
                            (const char *)g_tree_node_key(node));
    }
}

GHashTable *unknown_code_reasons(const struct table *table)
{
    GHashTable *reasons = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) most = g_hash_table_new(NULL, NULL);
    bool lacks_files = profile_unavailable(table->samples->profile)[0];
    GHashTableIter all;
    g_hash_table_iter_init(&all, table->samples->lacking);
    for (gpointer key, samples; g_hash_table_iter_next(&all, &key, &samples);) {
        const struct code_place *place = key;
        gpointer module = (gpointer)place->module;
        g_autofree char *cause = unknown_code_cause(place, table);
        if (!cause || place->in_kernel ||
            GPOINTER_TO_SIZE(samples) < GPOINTER_TO_SIZE(g_hash_table_lookup(most, module)))
            continue;
        g_hash_table_insert(most, module, samples);
        g_hash_table_insert(reasons, module,
                            lacks_files
                                ? g_strdup("in binaries that could not be read, as the gaps "
                                           "above say, or that were stripped")
                                : g_strconcat("in ", cause, NULL));
    }
    return reasons;
}
