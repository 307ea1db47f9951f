#include "table/built_in_metrics.h"

__asm__(".pushsection .rodata\n"
        ".globl builtin_metrics_ini\n"
        ".hidden builtin_metrics_ini\n"
        "builtin_metrics_ini: .incbin \"config/metrics.ini\"\n"
        ".byte 0\n"
        ".popsection");
extern const char builtin_metrics_ini[] __attribute__((visibility("hidden")));

static gpointer read_metrics(gpointer unused)
{
    (void)unused;
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(GError) error = NULL;
    if (!g_key_file_load_from_data(file, builtin_metrics_ini, (gsize)-1, G_KEY_FILE_NONE, &error))
        g_error("config/metrics.ini: %s", error->message);
    gsize count;
    g_autofree char **names = g_key_file_get_groups(file, &count);
    struct built_in_metric *metrics = g_new0(struct built_in_metric, count + 1);
    for (gsize i = 0; i < count; i++)
        metrics[i] = (struct built_in_metric){
            names[i], g_key_file_get_string(file, names[i], "title", NULL),
            g_key_file_get_boolean(file, names[i], "percent", NULL) ? UNIT_FRACTION : UNIT_RATIO,
            g_key_file_get_string_list(file, names[i], "formula", NULL, NULL),
            g_key_file_get_string_list(file, names[i], "on_x86", NULL, NULL)};
    return metrics;
}

const struct built_in_metric *built_in_metrics(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, read_metrics, NULL);
}

char *const *built_in_formulas(const struct built_in_metric *metric, const struct dataset *dataset)
{
    bool has_arm = false, has_x86 = false;
    for (guint i = 0; metric->x86_formulas && i < dataset->programs->len; i++) {
        const char *model =
            ((const struct program *)dataset->programs->pdata[i])->traits->cpu_model;
        if (model)
            *(g_str_has_prefix(model, "arm64") ? &has_arm : &has_x86) = true;
    }
    return !has_x86 ? metric->formulas : has_arm ? NULL : metric->x86_formulas;
}
