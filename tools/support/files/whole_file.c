#include "support/files/whole_file.h"

#include "support/files/access.h"
#include "support/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static const char *volatile unfinished;

static void remove_and_die(int number)
{
    if (unfinished)
        unlink(unfinished);
    signal(number, SIG_DFL);
    raise(number);
}

/* Readers skip names that start with a dot, so even after SIGKILL it is not taken for a record. */
static FILE *open_temporary(struct whole_file *file)
{
    g_autofree char *folder = g_path_get_dirname(file->path);
    file->temporary = g_build_filename(folder, ".pretally-XXXXXX", NULL);
    bool replaces = g_file_test(file->path, G_FILE_TEST_EXISTS);
    int fd = g_mkstemp_full(file->temporary, O_WRONLY | O_CLOEXEC, replaces ? 0600 : 0666);
    if (fd < 0)
        return NULL;
    unfinished = file->temporary;
    if (replaces)
        access_copy(file->path, fd);
    const int interruptions[] = {SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    for (size_t i = 0; i < G_N_ELEMENTS(interruptions); i++)
        if (signal(interruptions[i], remove_and_die) == SIG_IGN)
            signal(interruptions[i], SIG_IGN);
    return fdopen(fd, "w");
}

gboolean whole_file_open_under(enum output_rule rule, struct whole_file *file, const char *path,
                               GError **error)
{
    *file = (struct whole_file){.path = output_file_of(path)};
    if (!file->path) {
        *file = (struct whole_file){output_open(path, true, error), .path = g_strdup(path)};
    } else if (output_guard(path, rule, error)) {
        file->stream = open_temporary(file);
        if (!file->stream)
            output_refuse(path, error);
    }
    if (!file->stream)
        whole_file_discard(file);
    return file->stream != NULL;
}

gboolean whole_file_open(struct whole_file *file, const char *path, GError **error)
{
    return whole_file_open_under(SPARE_ALL_RECORDS, file, path, error);
}

bool whole_file_is_kept_name(const char *name)
{
    return g_str_has_suffix(name, "~") &&
           g_regex_match_simple("\\.~[0-9]+~$", name, G_REGEX_RAW, 0);
}

/* Some file systems have no hard links, so the name is claimed first, and then renamed over. */
static bool replace_keeping(const struct whole_file *file, char **kept)
{
    g_autofree char *name = NULL;
    int fd = -1;
    for (unsigned number = 1; fd < 0; number++) {
        g_free(name);
        name = g_strdup_printf("%s.~%u~", file->path, number);
        fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (fd < 0 && errno != EEXIST)
            return false;
    }
    close(fd);
    bool moved = rename(file->path, name) == 0;
    if (moved && rename(file->temporary, file->path) == 0) {
        *kept = g_steal_pointer(&name);
        return true;
    }
    int cause = errno;
    if (moved)
        rename(name, file->path);
    else
        unlink(name);
    errno = cause;
    return false;
}

static bool put_in_place(const struct whole_file *file, char **kept)
{
    return fsync(fileno(file->stream)) == 0 &&
           (kept ? replace_keeping(file, kept) : rename(file->temporary, file->path) == 0);
}

gboolean whole_file_finish_keeping(struct whole_file *file, char **kept, GError **error)
{
    gboolean whole = fflush(file->stream) == 0 && !ferror(file->stream) &&
                     (!file->temporary || put_in_place(file, kept));
    if (!whole)
        refuse(error, "cannot write %s: %s; make room, or name another place", file->path,
               g_strerror(errno));
    whole_file_discard(file);
    return whole;
}

gboolean whole_file_finish(struct whole_file *file, GError **error)
{
    return whole_file_finish_keeping(file, NULL, error);
}

void whole_file_discard(struct whole_file *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->stream && file->temporary)
        unlink(file->temporary);
    unfinished = NULL;
    g_free(file->temporary);
    g_free(file->path);
    *file = (struct whole_file){0};
}
