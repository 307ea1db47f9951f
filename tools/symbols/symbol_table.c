#include "symbols/symbol_table.h"

#include <stdbool.h>

enum { RANK_OF_SIZED = 1024 };

/* Of a function's aliases, people know the public one without underscores. */
static int rank_of(const GElf_Sym *symbol, const char *name)
{
    return (symbol->st_size > 0) * RANK_OF_SIZED - (int)MIN(strspn(name, "_"), 8) * 4 +
           (GELF_ST_BIND(symbol->st_info) != STB_LOCAL) + !strchr(name, '@');
}

/* Assembly often gives no size: such a symbol ends at the next, or with its section. */
static void end_unsized_symbols(GArray *symbols)
{
    uint64_t next_start = UINT64_MAX;
    for (guint i = symbols->len; i-- > 0;) {
        struct extent *symbol = &g_array_index(symbols, struct extent, i);
        if (i + 1 < symbols->len && symbol[1].start > symbol->start)
            next_start = symbol[1].start;
        if (symbol->rank < RANK_OF_SIZED / 2)
            symbol->end = MIN(symbol->end, next_start);
    }
}

static bool has_whole_symbol_table(Elf *elf)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
            return true;
    return false;
}

/* The stubs through which it calls other binaries have no symbols. */
static void add_stubs(GArray *symbols, Dwfl_Module *module)
{
    GElf_Addr bias;
    GElf_Shdr header;
    Elf *elf = dwfl_module_getelf(module, &bias);
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (!name || !g_str_has_prefix(name, ".plt"))
            continue;
        struct extent extent = {header.sh_addr + bias, header.sh_addr + bias + header.sh_size,
                                .what = "[plt]", .rank = RANK_OF_SIZED};
        g_array_append_val(symbols, extent);
    }
}

/* libdw's own look-up reads the whole table for each address. */
GArray *symbol_table_read(Dwfl_Module *module)
{
    GArray *symbols = extents_new();
    for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address, bias;
        GElf_Word index;
        GElf_Shdr section = {0};
        Elf *elf;
        const char *name =
            dwfl_module_getsym_info(module, i, &symbol, &address, &index, &elf, &bias);
        /* arm64 marks code and data with "$x" and "$d". */
        if (!name || !name[0] || name[0] == '$' || GELF_ST_TYPE(symbol.st_info) == STT_SECTION)
            continue;
        /* A binary needs no section headers, and none are loaded into memory. */
        if (gelf_getshdr(elf_getscn(elf, index), &section)
                ? !(section.sh_flags & SHF_EXECINSTR)
                : GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
            continue;
        /* In a stripped file, it would claim the nameless functions that follow it. */
        if (symbol.st_size == 0 && !has_whole_symbol_table(elf))
            continue;
        uint64_t end =
            symbol.st_size ? address + symbol.st_size : section.sh_addr + section.sh_size + bias;
        struct extent extent = {address, end, .what = name, .rank = rank_of(&symbol, name)};
        g_array_append_val(symbols, extent);
    }
    add_stubs(symbols, module);
    end_unsized_symbols(extents_sort(symbols));
    return extents_sort(symbols);
}
