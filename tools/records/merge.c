#include "records/merge.h"

#include "core/record/sample_record.h"
#include "records/dataset.h"
#include "records/scanning/scan.h"

#include <xxhash.h>

struct merging {
    FILE *output;
    GHashTable *seen;
    struct merge_result *result;
};

static void copy_line(const struct parsed_line *line, struct span text, void *context)
{
    struct merging *merging = context;
    bool is_raw = line->kind == KIND_RAW;
    if (is_raw ? strcmp(line->type, LINE_MERGED) == 0
               : !g_hash_table_add(merging->seen,
                                   GSIZE_TO_POINTER(XXH3_64bits(text.start, text.length))))
        return;
    fwrite_unlocked(text.start, 1, text.length, merging->output);
    putc_unlocked('\n', merging->output);
    merging->result->starts += line->kind == KIND_START;
    merging->result->sample_lines += is_raw && strcmp(line->type, LINE_SAMPLES) == 0;
    if (is_raw && strcmp(line->type, LINE_DAMAGE) == 0) {
        g_autoptr(json_t) damage = json_loadb(text.start, text.length, JSON_ALLOW_NUL, NULL);
        g_ptr_array_add(merging->result->damage, damage_describe(damage));
    }
}

gboolean merge_paths(const char *const *paths, FILE *output, struct merge_result *result,
                     GError **error)
{
    *result = (struct merge_result){.damage = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct merging merging = {output, seen, result};
    struct scan scan = {pool_new(NULL), .keeps_text = true, .take = copy_line, .context = &merging};
    fprintf(output, "{\"type\":\"" LINE_MERGED "\",\"version\":%d}\n", RECORD_VERSION);
    gboolean merged = scan_paths(&scan, paths, error);
    pool_free(scan.pool);
    return merged;
}
