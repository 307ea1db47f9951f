#include "doctor/diagnosis.h"

#include "compare/gates.h"
#include "core/base/files.h"
#include "core/base/spelling.h"
#include "core/config/settings_sources.h"
#include "machine/preloadable.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

void diagnose_library(GArray *findings, const struct setup *setup)
{
    if (!setup->library)
        findings_add(findings, FINDING_PROBLEM, "library", "run make, or install pretally again",
                     "libpretally.so is neither beside this program nor in ../lib");
    else if (strpbrk(setup->library, " :"))
        findings_add(findings, FINDING_PROBLEM, "library", "make install PREFIX=ANOTHER_FOLDER",
                     "LD_PRELOAD cannot name %s, since it holds a space or a colon",
                     setup->library);
    else
        findings_add(findings, FINDING_OK, "library", NULL, "%s", setup->library);
}

/* A variable that is nearly one of ours is ignored in silence everywhere else. */
static void check_variable(GArray *findings, const char *entry)
{
    struct span rest = span_of(entry);
    struct spelling spelling = {.typed = span_take(&rest, '=')};
    spelling_offer_choices(&spelling, CONFIG_VARIABLE "|" HANDOFF_VARIABLE);
    for (size_t i = 0; i < SETTING_COUNT; i++)
        if (setting_definitions[i].variable)
            spelling_offer(&spelling, span_of(setting_definitions[i].variable));
    if (spelling.distance > 2 || span_is(spelling.typed, spelling.nearest))
        return;
    g_autofree char *remedy = g_strconcat("rename it to ", spelling.nearest, NULL);
    findings_add(findings, FINDING_PROBLEM, "config", remedy, "the variable %.*s means nothing",
                 (int)spelling.typed.length, spelling.typed.start);
}

static void check_thresholds(GArray *findings, const char *table)
{
    struct span name, value;
    for (struct span rest = span_of(table); settings_table_next(&rest, &name, &value);) {
        g_autofree char *text = g_strndup(value.start, value.length);
        g_autoptr(GError) error = NULL;
        if (!threshold_parse(text, &(double){0}, &error))
            findings_add(findings, FINDING_PROBLEM, "config", NULL, "%.*s under [thresholds]: %s",
                         (int)name.length, name.start, error->message);
    }
}

void diagnose_config(GArray *findings, const struct setup *setup, const GError *mistake)
{
    guint before = findings->len;
    if (mistake)
        findings_add(findings, FINDING_PROBLEM, "config", NULL, "%s", mistake->message);
    check_thresholds(findings, settings_get(&setup->settings, SETTING_THRESHOLDS));
    for (char **entry = setup->environment; *entry; entry++)
        check_variable(findings, *entry);
    if (findings->len == before)
        findings_add(findings, FINDING_OK, "config", NULL, "the settings have no mistake");
}

/* By writing, since permissions say nothing of a full disk, a quota or a size limit. */
static int try_writing(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, ".pretally-XXXXXX", NULL);
    int fd = g_mkstemp(path);
    if (fd < 0)
        return errno;
    unlink(path);
    signal(SIGXFSZ, SIG_IGN);
    int error = write(fd, "\n", 1) == 1 ? 0 : errno;
    close(fd);
    return error;
}

void diagnose_folder(GArray *findings, struct setup *setup)
{
    int error = -settings_anchor_dir(&setup->settings, setup->environment);
    const char *folder = settings_get(&setup->settings, SETTING_DIR);
    g_autofree char *existing = g_strdup(folder);
    while (!error && faccessat(AT_FDCWD, existing, F_OK, AT_SYMLINK_NOFOLLOW) != 0 &&
           errno == ENOENT) {
        g_autofree char *missing = existing;
        existing = g_path_get_dirname(missing);
    }
    error = error ? error : try_writing(existing);
    bool exists = strcmp(existing, folder) == 0;
    if (error)
        findings_add(findings, FINDING_PROBLEM, "folder",
                     "name a writable folder with -o DIR, or in PRETALLY_DIR", "cannot %s %s: %s",
                     exists ? "write records to" : "create", folder, g_strerror(error));
    else
        findings_add(findings, FINDING_OK, "folder", NULL, "%s can be %s", folder,
                     exists ? "written" : "created");
}

static void check_loading(GArray *findings, const char *path)
{
    static const char from_outside[] =
        "make it the command of `pretally run` or `pretally stat`, which count it from outside";
    static const char without_bits[] = "count a copy without those bits, or run it as its owner";
    struct stat status;
    switch (preload_obstacle_of(path)) {
    case PRELOAD_WORKS:
        if (stat(path, &status) == 0 && status.st_mode & (S_ISUID | S_ISGID))
            findings_add(
                findings, FINDING_LIMIT, "program", without_bits,
                "%s is setuid or setgid: it loads the library for you, but not for other users",
                path);
        else
            findings_add(findings, FINDING_OK, "program", NULL, "%s loads the library", path);
        break;
    case PRELOAD_STATIC:
        findings_add(findings, FINDING_PROBLEM, "program", from_outside,
                     "%s is static, or its interpreter is, so it ignores LD_PRELOAD", path);
        break;
    case PRELOAD_PRIVILEGED:
        findings_add(findings, FINDING_PROBLEM, "program", without_bits,
                     "%s is setuid, setgid or has capabilities, so it ignores LD_PRELOAD", path);
        break;
    case PRELOAD_OTHER_MACHINE:
        findings_add(findings, FINDING_PROBLEM, "program", from_outside,
                     "%s is 32-bit or for another CPU, so it cannot load the library", path);
        break;
    default:
        findings_add(findings, FINDING_PROBLEM, "program", from_outside,
                     "%s is written in Go, and ends without telling the library", path);
    }
}

void diagnose_program(GArray *findings, const struct setup *setup, const char *name)
{
    g_autofree char *path = g_find_program_in_path(name);
    if (!path) {
        findings_add(findings, FINDING_PROBLEM, "program", "check its name, its mode and PATH",
                     "%s is not found, or not executable", name);
        return;
    }
    const struct settings *settings = &setup->settings;
    if (!settings_admit(settings, path_base_name(path), setup->environment))
        findings_add(findings, FINDING_PROBLEM, "program", "change include or exclude",
                     "the filter leaves %s out: include is '%s', and exclude is '%s'",
                     path_base_name(path), span_of(settings_get(settings, SETTING_INCLUDE)).start,
                     span_of(settings_get(settings, SETTING_EXCLUDE)).start);
    check_loading(findings, path);
}
