#include "render/page.h"

#include "render/json.h"
#include "render/words.h"
#include "support/messages.h"

#include <math.h>

#define INCLUDE(file) ".incbin \"tools/render/page/" file "\"\n"

// clang-format off
__asm__(".pushsection .rodata\n"
        ".globl page_style, page_script\n"
        ".hidden page_style, page_script\n"
        "page_style:\n"
        INCLUDE("page.css")
        ".byte 0\n"
        "page_script:\n"
        INCLUDE("parts.js")
        INCLUDE("address.js")
        INCLUDE("tooltip.js")
        INCLUDE("words.js")
        INCLUDE("scopes.js")
        INCLUDE("table.js")
        INCLUDE("report_table.js")
        INCLUDE("balance.js")
        INCLUDE("overview.js")
        INCLUDE("lanes.js")
        INCLUDE("timeline.js")
        INCLUDE("intervals.js")
        INCLUDE("topology.js")
        INCLUDE("calls.js")
        INCLUDE("flame_graph.js")
        INCLUDE("flames.js")
        INCLUDE("changes.js")
        INCLUDE("page.js")
        ".byte 0\n"
        ".popsection");
// clang-format on
extern const char page_style[] __attribute__((visibility("hidden")));
extern const char page_script[] __attribute__((visibility("hidden")));

static char *digest_of(const char *text)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize size = sizeof digest;
    g_checksum_update(checksum, (const guchar *)text, -1);
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

/* The policy lets the browser run our script and no other, and fetch nothing. */
void page_begin(FILE *output)
{
    g_autofree char *style = digest_of(page_style), *script = digest_of(page_script);
    fprintf(output,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
            "style-src 'sha256-%s'; script-src 'sha256-%s'\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>pretally</title>\n<style>%s</style>\n<body>\n"
            "<noscript>This page needs JavaScript. For a plain table, use --format markdown."
            "</noscript>\n",
            style, script, page_style);
}

void page_end(FILE *output)
{
    fprintf(output, "<script type=\"module\">%s</script>\n</html>\n", page_script);
}

/* With no "<", nothing in a string can end the element. */
static int write_escaped(const char *json, size_t size, void *output)
{
    for (size_t i = 0; i < size; i++) {
        if (json[i] == '<')
            fputs_unlocked("\\u003c", output);
        else
            putc_unlocked(json[i], output);
    }
    return 0;
}

json_t *page_amount(double amount)
{
    return fabs(amount) < 1e7 ? json_real(amount) : json_of_value(amount, UNIT_COUNT);
}

static void write_new(FILE *output, json_t *value)
{
    json_dump_callback(value, write_escaped, output,
                       JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(8));
    json_decref(value);
}

static void open_data(FILE *output, const char *name)
{
    fprintf(output, "<script type=\"application/json\" id=\"data-%s\">", name);
}

void page_add(FILE *output, const char *name, json_t *value)
{
    open_data(output, name);
    write_new(output, value);
    fputs("</script>\n", output);
}

void page_add_list(FILE *output, const char *name, size_t count,
                   json_t *(*item)(const void *context, size_t index), const void *context)
{
    open_data(output, name);
    fputc('[', output);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ",\n" : "", output);
        write_new(output, item(context, i));
    }
    fputs("]</script>\n", output);
}

json_t *page_text(const char *text)
{
    g_autofree char *safe = text ? printable(text) : NULL;
    return safe ? json_string(safe) : json_null();
}

json_t *page_key(const struct key_field *field, const struct key_value *value)
{
    if (value->kind == VALUE_NUMBER)
        return json_integer(value->number);
    if (value->kind == VALUE_SECONDS)
        return json_real((double)value->number / 1e6);
    g_autofree char *words = words_for_key(field, value);
    return page_text(words);
}

const char *page_unit(enum unit unit)
{
    static const char *const units[] = {[UNIT_COUNT] = "count",
                                        [UNIT_NANOSECONDS] = "time",
                                        [UNIT_BYTES] = "bytes",
                                        [UNIT_RATIO] = "ratio",
                                        [UNIT_FRACTION] = "fraction"};
    return units[unit];
}

void page_gather_notes(json_t *gathered, const GArray *notes)
{
    for (guint i = 0; i < notes->len; i++) {
        const struct note *note = &g_array_index(notes, struct note, i);
        g_autofree char *text = printable(note->text);
        json_object_set_new(gathered, text, json_boolean(note->is_gap));
    }
}
