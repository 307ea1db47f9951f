#include "symbols/function_names.h"

#include "symbols/code_event.h"
#include "symbols/demangle.h"

#include <dwarf.h>

enum { MOST_REFERENCES = 16 };

static const char *text_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr(entry, name, &attribute));
}

/* Moves from an instance to its origin, or from a definition to its declaration. libdw would look
 * in the wrong file for a reference into DWARF 5's supplementary one. */
static bool follow_reference(Dwarf_Die *entry)
{
    Dwarf_Attribute reference;
    return (dwarf_attr(entry, DW_AT_abstract_origin, &reference) ||
            dwarf_attr(entry, DW_AT_specification, &reference)) &&
           reference.form != DW_FORM_ref_sup4 && reference.form != DW_FORM_ref_sup8 &&
           dwarf_formref_die(&reference, entry);
}

/* Moves to the child that is the wanted entry, or has it inside. */
static bool step_towards(Dwarf_Die *scope, Dwarf_Die *wanted)
{
    if (dwarf_child(scope, scope) != 0)
        return false;
    for (Dwarf_Die next; dwarf_siblingof(scope, &next) == 0 && next.addr <= wanted->addr;)
        *scope = next;
    return scope->addr < wanted->addr;
}

static void add_scopes(GString *name, Dwarf_Die *function)
{
    Dwarf_Die scope;
    if (!dwarf_diecu(function, &scope, NULL, NULL))
        return;
    int language = dwarf_srclang(&scope);
    if (language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11)
        return;
    while (step_towards(&scope, function)) {
        int tag = dwarf_tag(&scope);
        Dwarf_Die declaration = scope;
        for (int i = 0; i < MOST_REFERENCES && follow_reference(&declaration);)
            i++;
        const char *part = text_of(&declaration, DW_AT_name);
        if (tag != DW_TAG_lexical_block)
            g_string_append_printf(name, "%s::",
                                   part                      ? part
                                   : tag == DW_TAG_namespace ? "(anonymous namespace)"
                                                             : "{unnamed type}");
    }
}

/* gcc gives no mangled name to what other files cannot call, such as a lambda. */
static const char *read_name(Dwarf_Die entry, struct pool *pool)
{
    const char *plain = NULL;
    int references = 0;
    do {
        const char *mangled = text_of(&entry, DW_AT_linkage_name);
        mangled = mangled ? mangled : text_of(&entry, DW_AT_MIPS_linkage_name);
        /* glibc renames its functions for its own calls. */
        if (mangled && !g_str_has_prefix(mangled, "__GI_"))
            return name_demangled(mangled, pool);
        plain = plain ? plain : text_of(&entry, DW_AT_name);
    } while (references++ < MOST_REFERENCES && follow_reference(&entry));
    if (!plain)
        return NULL;
    g_autoptr(GString) name = g_string_new(NULL);
    add_scopes(name, &entry);
    return code_name_intern(pool, span_of(g_string_append(name, plain)->str));
}

const char *function_name(Dwarf_Die *function, GHashTable *known, struct pool *pool)
{
    Dwarf_Die origin = *function;
    if (dwarf_tag(function) == DW_TAG_inlined_subroutine && !follow_reference(&origin))
        return NULL;
    gpointer name;
    if (!g_hash_table_lookup_extended(known, origin.addr, NULL, &name)) {
        name = (gpointer)read_name(origin, pool);
        g_hash_table_insert(known, origin.addr, name);
    }
    return name;
}
