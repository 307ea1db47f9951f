#include "hpmcount/sheet.h"

#include "support/messages.h"

#include <inttypes.h>
#include <math.h>

static const struct {
    const char *event, *description;
} descriptions[] = {
    {"task-clock", "CPU time in nanoseconds"},
    {"cpu-clock", "CPU time in nanoseconds"},
    {"page-faults", "Page faults"},
    {"context-switches", "Context switches"},
    {"cpu-migrations", "Moves to another CPU"},
    {"cycles", "Processor cycles"},
    {"instructions", "Instructions completed"},
    {"branches", "Branches completed"},
    {"branch-misses", "Branches mispredicted"},
    {"cache-references", "Cache accesses"},
    {"cache-misses", "Cache misses"},
};

static void write_entry(FILE *output, const char *label, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
static void write_entry(FILE *output, const char *label, const char *format, ...)
{
    g_autofree char *safe = printable(label);
    va_list arguments;
    va_start(arguments, format);
    fprintf(output, " %-48s : ", safe);
    vfprintf(output, format, arguments);
    fputc('\n', output);
    va_end(arguments);
}

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* ru_oublock includes the writing of the records. They tell the programs' own, if they are whole.
 */
static void write_blocks_out(FILE *output, const struct rusage *usage, const struct table *table)
{
    const char *label = "Number of times file system performed OUTPUT";
    const GArray *processes = table->dataset->processes;
    uint64_t blocks = table->total.sums.usage.fields[USAGE_BLOCKS_OUT];
    for (guint i = 0; i < processes->len; i++)
        if (g_array_index(processes, struct process, i).incomplete)
            blocks = RECORD_UNKNOWN;
    if (blocks == RECORD_UNKNOWN)
        write_entry(output, label, "at most %ld", usage->ru_oublock);
    else
        write_entry(output, label, "%" PRIu64, blocks);
}

/* Linux keeps no count of signals, swaps or messages, so those lines are left out. */
static void write_usage(FILE *output, const struct rusage *usage, const struct table *table)
{
    fputs("\n ########  Resource Usage Statistics  ########\n\n", output);
    write_entry(output, "Total amount of time in user mode", "%f seconds",
                seconds(usage->ru_utime));
    write_entry(output, "Total amount of time in system mode", "%f seconds",
                seconds(usage->ru_stime));
    /* ru_maxrss may be our own, from before the exec. */
    uint64_t peak = table->total.sums.usage.fields[USAGE_PEAK_RSS_BYTES];
    if (peak == RECORD_UNKNOWN)
        write_entry(output, "Maximum resident set size", "at most %ld Kbytes", usage->ru_maxrss);
    else
        write_entry(output, "Maximum resident set size", "%" PRIu64 " Kbytes", peak / 1024);
    write_entry(output, "Number of page faults without I/O activity", "%ld", usage->ru_minflt);
    write_entry(output, "Number of page faults with I/O activity", "%ld", usage->ru_majflt);
    write_entry(output, "Number of times file system performed INPUT", "%ld", usage->ru_inblock);
    write_blocks_out(output, usage, table);
    write_entry(output, "Number of voluntary context switches", "%ld", usage->ru_nvcsw);
    write_entry(output, "Number of involuntary context switches", "%ld", usage->ru_nivcsw);
    fputs("\n #######  End of Resource Statistics  ########\n\n", output);
}

static void write_event(FILE *output, const char *name, const struct cell *cell)
{
    g_autofree char *bare = g_strndup(name, strcspn(name, ":"));
    const char *description = bare;
    for (size_t i = 0; i < G_N_ELEMENTS(descriptions); i++)
        if (event_names_agree(descriptions[i].event, bare))
            description = descriptions[i].description;
    g_autofree char *label = g_strdup_printf("%s (%s)", name, description);
    if (status_has_value(cell->status))
        write_entry(output, label, "%15" PRIu64, cell->value);
    else
        write_entry(output, label, "%15s", record_status_names[cell->status]);
}

static void write_metric(FILE *output, const char *label, double value, const char *unit)
{
    if (isfinite(value))
        write_entry(output, label, "%15.3f%s", value, unit);
}

/* AIX's three under their own names, and then the rest of ours. */
static void write_metrics(FILE *output, const struct outcome *outcome, const struct report *report)
{
    const struct sums *sums = &report->table->total.sums;
    double wall = (double)outcome->wall_us / 1e6;
    double busy = seconds(outcome->usage.ru_utime) + seconds(outcome->usage.ru_stime);
    const struct measure *instructions = measures_find(report->measures, "instructions");
    fputc('\n', output);
    write_metric(output, "Utilization rate", 100 * busy / wall, " %");
    if (instructions)
        write_metric(output, "MIPS", measure_value(instructions, sums) / wall / 1e6, " MIPS");
    for (guint i = 0; i < report->measures->len; i++) {
        const struct measure *measure = &g_array_index(report->measures, struct measure, i);
        if (measure->kind != OF_METRIC || strcmp(measure->name, "cpu_utilization") == 0)
            continue;
        bool is_ipc = strcmp(measure->name, "instructions_per_cycle") == 0;
        bool is_share = measure->unit == UNIT_FRACTION;
        write_metric(output, is_ipc ? "Instructions per cycle" : measure->name,
                     measure_value(measure, sums) * (is_share ? 100 : 1), is_share ? " %" : "");
    }
}

void sheet_write(FILE *output, char *const *command, const struct outcome *outcome,
                 const struct report *report)
{
    const struct table *table = report->table;
    g_autofree char *words = g_strjoinv(" ", (char **)command);
    g_autofree char *workload = printable(words);
    fprintf(output, " Workload context: %s\n", workload);
    fprintf(output, " Execution time (wall clock time): %f seconds\n",
            (double)outcome->wall_us / 1e6);
    write_usage(output, &outcome->usage, table);
    for (guint i = 0; i < table->events->len; i++)
        write_event(output, table->events->pdata[i], &table->total.sums.cells[i]);
    write_metrics(output, outcome, report);
    const char *separator = "\n";
    for (guint i = 0; i < report->notes->len; i++) {
        const struct note *note = &g_array_index(report->notes, struct note, i);
        if (!note->is_gap &&
            !g_strv_contains((const char *[]){"scaled", "core_type", NULL}, note->kind))
            continue;
        g_autofree char *text = printable(note->text);
        fprintf(output, "%s Warning: %s\n", separator, text);
        separator = "";
    }
}
