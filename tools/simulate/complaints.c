#include "simulate/complaints.h"

#include "core/base/files.h"
#include "simulate/workspace.h"

/* Callgrind takes a handler whose stack lies above the interrupted one for a return, and asserts
 * when the handler really returns. No option of Valgrind's avoids that. */
#define SIGNAL_ASSERTION "vgCallgrind_post_signal"

enum { MOST_SHOWN = 5 };

typedef void match_visitor(const char *text, void *context);

/* Each distinct text of the pattern's group, up to MOST_SHOWN. Returns their number. */
static guint each_match(const char *log, const char *pattern, match_visitor *visit, void *context)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(regex, log, 0, &match);
    for (; g_match_info_matches(match) && g_hash_table_size(seen) < MOST_SHOWN;
         g_match_info_next(match, NULL)) {
        char *text = g_match_info_fetch(match, 1);
        if (g_hash_table_add(seen, text))
            visit(text, context);
    }
    return g_hash_table_size(seen);
}

struct victims {
    const char *workspace;
    GPtrArray *names;
};

static void add_victim(const char *pid, void *context)
{
    const struct victims *victims = context;
    g_auto(GStrv) note = workspace_find_unfinished(victims->workspace, pid);
    const char *name = note ? path_base_name(note[LAUNCHED_PATH]) : "NAME";
    if (!g_ptr_array_find_with_equal_func(victims->names, name, g_str_equal, NULL))
        g_ptr_array_add(victims->names, g_strdup(name));
}

static void explain_signal_aborts(const char *workspace, const char *log)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!each_match(log, SIGNAL_ASSERTION "\\): Assertion .*\\n[^=]*==(\\d+)==", add_victim,
                    &(struct victims){workspace, names}))
        return;
    g_ptr_array_add(names, NULL);
    g_autofree char *list = g_strjoinv(",", (char **)names->pdata);
    notice("Callgrind aborted %s: it cannot follow a signal handler on an alternate stack, which "
           "every Go program runs when a child ends\n"
           "run it natively with --exclude %s; the programs that it starts are still simulated. "
           "To judge its own work, use `pretally versus` without --simulate",
           list, list);
}

static void quote(const char *text, void *count)
{
    if (strstr(text, SIGNAL_ASSERTION))
        return;
    notice("Valgrind said: %s", text);
    ++*(unsigned *)count;
}

void complaints_show(const char *workspace, bool has_failed)
{
    g_autofree char *path = g_build_filename(workspace, WORKSPACE_LOG, NULL);
    g_autofree char *log = NULL;
    if (!g_file_get_contents(path, &log, NULL, NULL))
        return;
    explain_signal_aborts(workspace, log);
    unsigned quoted = 0;
    if (has_failed)
        each_match(
            log,
            "((?:unhandled|[Vv]algrind: |[Cc]allgrind: |Error|Can't |can not |FATAL|FAILED).*)",
            quote, &quoted);
    if (quoted > 0)
        notice("if Valgrind cannot run a program, leave that out with --exclude NAME");
}
