/* A file of records, from its bytes to a report. The input's length picks the key and the format.
 */
#include "fuzz.h"
#include "render/format.h"

static void check_json(const struct report *report)
{
    g_autofree char *text = NULL;
    size_t length;
    FILE *output = open_memstream(&text, &length);
    format_find("json", NULL)->write(output, report, NULL);
    fclose(output);
    g_autoptr(json_t) parsed =
        json_loadb(text, length, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
    g_assert_nonnull(parsed);
}

static void report_on(const struct dataset *dataset, const char *key, const struct format *format,
                      FILE *nowhere)
{
    struct grouping grouping;
    g_autofree char *keys = g_strjoin(",", key, format->own_key, NULL);
    g_assert_true(grouping_parse(&grouping, keys, NULL));
    g_autoptr(Report) report = report_build(dataset, &grouping, &(struct report_choices){0}, NULL);
    if (report) {
        check_json(report);
        format->write(nowhere, report, NULL);
    }
    g_clear_pointer(&report, report_free);
    grouping_clear(&grouping);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *const paths[] = {fuzz_file(data, size), NULL};
    FILE *nowhere = fopen("/dev/null", "we");
    g_autoptr(Dataset) dataset = dataset_read(paths, NEEDS_ARGUMENTS | NEEDS_SAMPLES, 0, NULL);
    if (dataset && dataset_require_processes(dataset, paths, NULL))
        report_on(dataset, REGISTRY_AT(key, size % REGISTRY_SIZE(key))->name,
                  REGISTRY_AT(format, size / REGISTRY_SIZE(key) % REGISTRY_SIZE(format)), nowhere);
    fclose(nowhere);
    return 0;
}
