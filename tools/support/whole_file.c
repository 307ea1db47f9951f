#include "support/whole_file.h"

#include "support/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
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
    int fd = g_mkstemp_full(file->temporary, O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0)
        return NULL;
    unfinished = file->temporary;
    struct stat replaced;
    if (stat(file->path, &replaced) == 0)
        fchmod(fd, replaced.st_mode & ACCESSPERMS);
    const int interruptions[] = {SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    for (size_t i = 0; i < G_N_ELEMENTS(interruptions); i++)
        if (signal(interruptions[i], remove_and_die) == SIG_IGN)
            signal(interruptions[i], SIG_IGN);
    return fdopen(fd, "w");
}

gboolean whole_file_open(struct whole_file *file, const char *path, GError **error)
{
    /* Through a symbolic link, it is the target that is replaced. */
    char *target = realpath(path, NULL);
    *file = (struct whole_file){.path = target ? target : g_strdup(path)};
    struct stat status;
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        file->stream = fdopen(dup(STDOUT_FILENO), "w");
    else if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        file->stream = fopen(path, "we");
    else
        file->stream = open_temporary(file);
    if (file->stream)
        return TRUE;
    refuse(error, "cannot write %s: %s; name a file in a folder that you can write to", path,
           g_strerror(errno));
    whole_file_discard(file);
    return FALSE;
}

gboolean whole_file_finish(struct whole_file *file, GError **error)
{
    gboolean whole = fflush(file->stream) == 0 && !ferror(file->stream) &&
                     (!file->temporary || (fsync(fileno(file->stream)) == 0 &&
                                           rename(file->temporary, file->path) == 0));
    if (!whole)
        refuse(error, "cannot write %s: %s; make room, or name another place", file->path,
               g_strerror(errno));
    whole_file_discard(file);
    return whole;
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
