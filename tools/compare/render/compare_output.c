#include "compare/render/compare_output.h"

#include "compare/render/compare_format.h"
#include "render/format.h"
#include "support/files/whole_file.h"

static const struct compare_format *format_for(const struct compare_request *request,
                                               const char *path, GError **error)
{
    return compare_format_find(request->format ? request->format : format_of_file(path), error);
}

gboolean compare_output_check(struct compare_request *request, const char *path, GError **error)
{
    const struct compare_format *format = format_for(request, path, error);
    request->wants_contents = format && format->shows_contents;
    return format && output_guard(path, SPARE_ALL_RECORDS, error);
}

gboolean compare_output_write(const struct compare_request *request, const char *path,
                              const struct comparison *comparison, GError **error)
{
    const struct compare_format *format = format_for(request, path, error);
    struct whole_file file;
    if (!format || !whole_file_open(&file, path, error))
        return FALSE;
    format->write(file.stream, comparison);
    return whole_file_finish(&file, error);
}
