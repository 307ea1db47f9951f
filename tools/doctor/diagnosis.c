#include "doctor/diagnosis.h"

static void clear_finding(gpointer data)
{
    struct finding *finding = data;
    g_free(finding->text);
    g_free(finding->remedy);
}

GArray *findings_new(void)
{
    GArray *findings = g_array_new(FALSE, FALSE, sizeof(struct finding));
    g_array_set_clear_func(findings, clear_finding);
    return findings;
}

void findings_add(GArray *findings, enum severity severity, const char *subject, const char *remedy,
                  const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct finding finding = {severity, subject, g_strdup_vprintf(format, arguments),
                              g_strdup(remedy)};
    va_end(arguments);
    g_array_append_val(findings, finding);
}
