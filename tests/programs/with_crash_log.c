/* Stands on the tests' PATH as BUILD/tests/bin/pretally and hpmcount, and becomes the tool of that
 * name in BUILD, with libcrash_log.so preloaded. It is an exec, so that the tool keeps the pid, the
 * parent and the signals that the test gave it. */
#include <err.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    (void)argc;
    char *path = strdup((const char *)getauxval(AT_EXECFN)); // NOLINT(performance-no-int-to-ptr)
    const char *name = basename(path);
    const char *build = dirname(dirname(dirname(path)));
    const char *others = getenv("LD_PRELOAD");
    char *tool;
    char *preloads;
    if (asprintf(&tool, "%s/%s", build, name) < 0 ||
        asprintf(&preloads, "%s/tests/programs/libcrash_log.so%s%s", build, others ? ":" : "",
                 others ? others : "") < 0)
        err(127, "asprintf");
    setenv("LD_PRELOAD", preloads, 1);
    execv(tool, argv);
    err(127, "%s", tool);
}
