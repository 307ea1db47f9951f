#include "records/scanning/inputs.h"

#include "support/files/whole_file.h"
#include "support/messages.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILES_IN_PIECE = 128, BYTES_IN_PIECE = 512 * 1024 };

static int compare_names(gconstpointer left, gconstpointer right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static gboolean add_folder(struct inputs *inputs, const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return FALSE;
    GPtrArray *names = g_ptr_array_new();
    g_ptr_array_add(inputs->name_lists, names);
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.' && !whole_file_is_kept_name(entry->d_name))
            g_ptr_array_add(names, g_string_chunk_insert(inputs->names, entry->d_name));
    closedir(folder);
    g_ptr_array_sort(names, compare_names);
    for (guint first = 0; first < names->len; first += FILES_IN_PIECE) {
        struct input_piece piece = {.folder = path,
                                    .names = (const char *const *)names->pdata + first,
                                    .name_count = MIN(names->len - first, FILES_IN_PIECE)};
        g_array_append_val(inputs->pieces, piece);
    }
    return TRUE;
}

static void add_file(struct inputs *inputs, const char *const *path, off_t size)
{
    struct input_piece piece = {.names = path, .name_count = 1};
    do {
        piece.begin = piece.end;
        piece.end = size - piece.begin > BYTES_IN_PIECE ? piece.begin + BYTES_IN_PIECE : 0;
        g_array_append_val(inputs->pieces, piece);
    } while (piece.end);
}

gboolean inputs_list(struct inputs *inputs, const char *const *paths, GError **error)
{
    *inputs = (struct inputs){g_array_new(FALSE, FALSE, sizeof(struct input_piece)),
                              g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                              g_string_chunk_new(65536)};
    static const char *const standard_input = "/dev/stdin";
    for (; *paths; paths++) {
        const char *const *path = strcmp(*paths, "-") == 0 ? &standard_input : paths;
        struct stat status;
        if (stat(*path, &status) != 0 || access(*path, R_OK) != 0 ||
            (S_ISDIR(status.st_mode) && !add_folder(inputs, *path)))
            return refuse(error, "cannot read %s: %s; name a folder of records, or a merged file",
                          *path, g_strerror(errno));
        if (!S_ISDIR(status.st_mode))
            add_file(inputs, path, S_ISREG(status.st_mode) ? status.st_size : 0);
    }
    return TRUE;
}

void inputs_clear(struct inputs *inputs)
{
    g_array_unref(inputs->pieces);
    g_ptr_array_unref(inputs->name_lists);
    g_string_chunk_free(inputs->names);
}
