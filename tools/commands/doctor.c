#include "commands/command.h"
#include "doctor/diagnosis.h"
#include "render/grid.h"

enum { SEVERITY_WIDTH = 9, SUBJECT_WIDTH = 12 };

static const struct usage_spec usage = {
    "pretally doctor [OPTION]... [PROGRAM]",
    "Names each obstacle to counting here, with its current value and its remedy. It takes the\n"
    "settings as `run` does, and examines PROGRAM without running it. A limit only narrows what\n"
    "can be counted. A problem, which gives status 1, loses something that you asked for.\n"
    "Where there is a PMU, it counts loops of known length on it, as a self-test.",
    "  pretally doctor\n"
    "  pretally doctor -e instructions,LLC-load-misses -o /scratch/counts ./benchmark\n",
    (const struct option_spec *const[]){setup_options, NULL},
    .stops_at_operand = true,
};

static void write_finding(const struct finding *finding)
{
    static const char *const words[] = {"ok", "limit", "problem"};
    static const enum grid_style styles[] = {STYLE_PLAIN, STYLE_STRONG, STYLE_BAD};
    g_autofree char *line = g_strdup_printf("%-*s%-*s%s", SEVERITY_WIDTH, words[finding->severity],
                                            SUBJECT_WIDTH, finding->subject, finding->text);
    write_styled_line(stdout, line, styles[finding->severity]);
    g_auto(GStrv) remedy = g_strsplit(finding->remedy ? finding->remedy : "", "\n", -1);
    for (size_t i = 0; remedy[i]; i++)
        printf("%*s%-5s%s\n", SEVERITY_WIDTH + SUBJECT_WIDTH, "", i ? "" : "try:", remedy[i]);
}

static int doctor(char **argv)
{
    struct setup_flags flags = {0};
    /* A whole command line may follow, as it would after `run`. */
    const char *program = options_parse(&usage, argv, setup_take_option, &flags)[0];
    g_autoptr(GError) mistake = NULL;
    struct setup *setup = setup_load(&flags, &mistake);
    g_autoptr(GArray) findings = findings_new();
    diagnose_machine(findings);
    diagnose_library(findings, setup);
    diagnose_config(findings, setup, mistake);
    diagnose_events(findings, setup);
    diagnose_folder(findings, setup);
    if (program)
        diagnose_program(findings, setup, program);

    bool has_problem = false;
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *finding = &g_array_index(findings, struct finding, i);
        write_finding(finding);
        has_problem |= finding->severity == FINDING_PROBLEM;
    }
    return has_problem ? EXIT_GAP : 0;
}

static const struct command doctor_command = {
    "doctor", "name each obstacle to counting here, and its remedy", 90, doctor};
REGISTER(command, doctor_command);
