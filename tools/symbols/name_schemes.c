#include "symbols/name_schemes.h"

#include "core/base/text.h"

#include <glib.h>
#include <string.h>

#define LOWER_CASE_NAME "abcdefghijklmnopqrstuvwxyz0123456789_"

/* Versions differ in what joins a module and its member: "__", "." or "$". A "$" and two hex
 * digits stand for a character of an operator. */
static bool decode_ocaml(const char *name, GString *plain)
{
    if (!g_str_has_prefix(name, "caml") || !g_ascii_isupper(name[4]) ||
        !(strstr(name, "__") || strpbrk(name, ".$")))
        return false;
    for (const char *at = name + 4; *at; at++) {
        uint64_t code = 0;
        bool is_escape = at[0] == '$' && at[1] && at[2] &&
                         span_number((struct span){at + 1, 2}, 16, &code) && g_ascii_ispunct(code);
        bool is_pair = at[0] == '_' && at[1] == '_';
        g_string_append_c(plain, is_escape ? (char)code : is_pair || *at == '$' ? '.' : *at);
        at += is_escape ? 2 : is_pair;
    }
    return true;
}

static bool decode_gfortran(const char *name, GString *plain)
{
    const char *joint = strstr(name, "_MOD_");
    if (!joint || !g_str_has_prefix(name, "__") || !g_ascii_islower(name[2]) || !joint[5])
        return false;
    g_string_printf(plain, "%.*s::%s", (int)(joint - name - 2), name + 2, joint + 5);
    return true;
}

static bool decode_intel_fortran(const char *name, GString *plain)
{
    const char *joint = strstr(name, "_mp_");
    if (!joint || !g_ascii_islower(name[0]) || !g_ascii_islower(joint[4]) ||
        name[strspn(name, LOWER_CASE_NAME)] || !g_str_has_suffix(name, "_"))
        return false;
    g_string_printf(plain, "%.*s::%.*s", (int)(joint - name), name, (int)strlen(joint) - 5,
                    joint + 4);
    return true;
}

/* A capital says what each part is: a module, a submodule, a host or the procedure. */
static bool decode_flang(const char *name, GString *plain)
{
    if (!g_str_has_prefix(name, "_Q"))
        return false;
    for (const char *at = name + 2; *at && strchr("MSFP", *at);) {
        size_t length = strspn(at + 1, LOWER_CASE_NAME);
        if (length > 0)
            g_string_append_printf(plain, "%s%.*s", plain->len ? "::" : "", (int)length, at + 1);
        if (*at == 'P')
            return length > 0 && !at[1 + length];
        at += 1 + length;
    }
    return false;
}

/* Returns what follows the type, or NULL if there is none. */
static const char *add_java_type(const char *at, GString *plain)
{
    static const char codes[] = "BCDFIJSVZ";
    static const char *const types[] = {"byte", "char",  "double", "float",  "int",
                                        "long", "short", "void",   "boolean"};
    size_t dimensions = strspn(at, "[");
    at += dimensions;
    const char *code = *at ? strchr(codes, *at) : NULL;
    if (code) {
        g_string_append(plain, types[code - codes]);
    } else if (*at == 'L' && at[strcspn(at, "; :()")] == ';') {
        while (*++at != ';')
            g_string_append_c(plain, *at == '/' ? '.' : *at);
    } else {
        return NULL;
    }
    while (dimensions-- > 0)
        g_string_append(plain, "[]");
    return at + 1;
}

/* As JVMTI agents give it: the class, the method, the parameters and the result. */
static bool decode_java(const char *name, GString *plain)
{
    const char *at = name[0] == 'L' ? add_java_type(name, plain) : NULL;
    const char *parameters = at ? strchr(at, '(') : NULL;
    if (!parameters)
        return false;
    parameters++;
    g_string_append_printf(plain, ".%.*s", (int)(parameters - at), at);
    for (at = parameters; at && *at != ')'; at = add_java_type(at, plain))
        g_string_append(plain, at == parameters ? "" : ", ");
    g_string_append_c(plain, ')');
    g_autoptr(GString) result = g_string_new(NULL);
    at = at ? add_java_type(at + 1, result) : NULL;
    return at && !*at;
}

char *name_scheme_decode(const char *name)
{
    static bool (*const decoders[])(const char *name, GString *plain) = {
        decode_ocaml, decode_gfortran, decode_intel_fortran, decode_flang, decode_java};
    g_autoptr(GString) plain = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(decoders); i++)
        if (decoders[i](name, g_string_truncate(plain, 0)))
            return g_strdup(plain->str);
    return NULL;
}
