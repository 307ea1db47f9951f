/* The ways to write a report. A format is a `struct format` that is registered with REGISTER(). */
#pragma once

#include "table/report.h"

#include <stdio.h>

struct format {
    const char *name;
    const char *default_keys; /* NULL for "exe" */
    const char *own_key;      /* optional; it follows those that are asked for */
    unsigned needs;           /* enum dataset_needs */
    bool includes_notes;      /* if not, the gaps are told on stderr */
    gboolean (*write)(FILE *output, const struct report *report, GError **error);
};

DECLARE_REGISTRY(format);

const struct format *format_find(const char *name, GError **error);
/* The name of the format that a file's ending stands for, or else "text". */
const char *format_of_file(const char *path);
