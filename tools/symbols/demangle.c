#include "symbols/demangle.h"

#include "symbols/code_event.h"
#include "symbols/name_schemes.h"

#include <setjmp.h>
#include <string.h>

/* libiberty's interface. Its header has no usual place, and not every distribution installs it. */
typedef void piece_taker(const char *piece, size_t length, void *context);
int cplus_demangle_v3_callback(const char *name, int options, piece_taker *take, void *context);
int rust_demangle_callback(const char *name, int options, piece_taker *take, void *context);
char *dlang_demangle(const char *name, int options);
enum { DMGL_PARAMS = 1 << 0, DMGL_ANSI = 1 << 1, DMGL_NO_RECURSE_LIMIT = 1 << 18 };

enum { STYLE = DMGL_PARAMS | DMGL_ANSI };

struct output {
    char text[LONGEST_CODE_NAME];
    size_t length;
    jmp_buf when_full;
};

/* A name refers back to its own parts, so a short one can stand for gigabytes. */
static void add_piece(const char *piece, size_t length, void *context)
{
    struct output *output = context;
    length = MIN(length, sizeof output->text - output->length);
    if (length > 0)
        memcpy(output->text + output->length, piece, length);
    output->length += length;
    if (output->length == sizeof output->text)
        longjmp(output->when_full, 1);
}

/* libiberty's own limit, of 1,024 bytes, is one that templates often pass. It takes stack for each
 * byte, and for each pair of a template (I) and a reference (R or O). */
static bool fits_on_stack(const char *name)
{
    enum { MOST_BYTES = 16384, MOST_PAIRS = 65536 };
    size_t length = 0, templates = 0, references = 0;
    for (; name[length]; length++) {
        templates += name[length] == 'I';
        references += name[length] == 'R' || name[length] == 'O';
    }
    return length <= MOST_BYTES && templates * references <= MOST_PAIRS;
}

/* Rust's older names are also valid in C++. */
static bool demangle(const char *name, struct output *output)
{
    if (setjmp(output->when_full))
        return true;
    if (rust_demangle_callback(name, STYLE, add_piece, output))
        return true;
    output->length = 0;
    return cplus_demangle_v3_callback(name, STYLE | DMGL_NO_RECURSE_LIMIT, add_piece, output);
}

/* D's demangler cannot be stopped. A reference back to a type (Q, then a distance in base 26)
 * repeats at most all that lies between. */
static bool is_modest_d_name(const char *name)
{
    enum { MOST_BYTES = 4096, MOST_REPEATED_BYTES = 16 * 1024 * 1024 };
    uint32_t expanded[MOST_BYTES + 1] = {0}; /* the length of all before each byte */
    for (size_t i = 0; name[i]; i++) {
        if (i == MOST_BYTES || expanded[i] > MOST_REPEATED_BYTES)
            return false;
        size_t distance = 0;
        for (const char *digit = name + i + 1; name[i] == 'Q' && g_ascii_isalpha(*digit); digit++) {
            distance = distance * 26 + (size_t)(g_ascii_tolower(*digit) - 'a');
            if (g_ascii_islower(*digit) || distance > i)
                break;
        }
        bool repeats_type = distance <= i && !g_ascii_isdigit(name[i - distance]);
        expanded[i + 1] =
            expanded[i] + 1 + (repeats_type ? expanded[i] - expanded[i - distance] : 0);
    }
    return true;
}

const char *name_demangled(const char *name, struct pool *pool)
{
    g_autofree char *other = g_str_has_prefix(name, "_D") && is_modest_d_name(name)
                                 ? dlang_demangle(name, STYLE)
                                 : name_scheme_decode(name);
    if (other && other[0])
        return code_name_intern(pool, span_of(other));
    struct output output = {.length = 0};
    bool is_mangled = fits_on_stack(name) && demangle(name, &output) && output.length > 0;
    struct span plain = {output.text, output.length};
    if (!is_mangled || output.length < sizeof output.text)
        return code_name_intern(pool, is_mangled ? plain : span_of(name));
    /* The rest was never spelled out, but the mangled name stands for it. */
    TEXT_ON_STACK(cut, LONGEST_CODE_NAME + 1);
    text_add_span(&cut, span_head(plain, LONGEST_CODE_NAME - CUT_MARK_LENGTH));
    text_add_cut_mark(&cut, span_hash(span_of(name)));
    return code_name_intern(pool, span_of(cut.data));
}
