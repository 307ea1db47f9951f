#include "unit.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static char *folder;

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *walk)
{
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    if (!folder) {
        folder = g_dir_make_tmp("pretally-test-XXXXXX", NULL);
        assert_non_null(folder);
        atexit(remove_folder);
    }
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_intern_string(path);
}

const char *scratch_file(const char *name, const char *content)
{
    const char *path = scratch_path(name);
    g_autofree char *parent = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(parent, 0700), 0);
    remove(path); /* GLib 2.74 does not truncate here */
    assert_true(g_file_set_contents_full(path, content, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

struct dataset *dataset_of(const char *lines, unsigned needs)
{
    g_autofree char *json = g_strdelimit(g_strdup(lines), "'", '"');
    const char *const paths[] = {scratch_file("dataset.jsonl", json), NULL};
    g_autoptr(GError) error = NULL;
    struct dataset *dataset = dataset_read(paths, needs, 0, &error);
    if (error)
        fail_msg("%s", error->message);
    return dataset;
}

/* By the Box-Muller transform. */
double draw_normal(GRand *random, double deviation)
{
    double radius = sqrt(-2 * log(1 - g_rand_double(random)));
    return deviation * radius * cos(2 * G_PI * g_rand_double(random));
}
