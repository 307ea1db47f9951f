#include "symbols/debug_data.h"

#include "core/base/files.h"
#include "symbols/code_event.h"
#include "symbols/dropped_lines.h"
#include "symbols/elf_sections.h"
#include "symbols/extents.h"
#include "symbols/function_names.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <unistd.h>

enum { DEEPEST_SCOPES = 2 * MOST_INLINED_CALLS };
enum { COMPRESSED_WITH_ZSTD = 2 };

struct unit {
    Dwarf_Die entry;   /* with split DWARF, the skeleton */
    GArray *functions; /* extents of Dwarf_Die, from the first look-up on */
    bool lacks_split_part;
};

struct debug_data {
    struct pool *pool;
    struct pool *entries; /* what the extents point to */
    Dwarf_Addr bias;
    uint64_t code_start;
    Elf_Data *line_tables;
    GArray *units;      /* extents of struct unit */
    GPtrArray *indexes; /* the units' functions */
    GHashTable *names;  /* for function_name() */
    GHashTable *paths;  /* by libdw's name of a file in a unit */
    const char *gap;    /* of an address that no unit has */
};

/* `name` is without the start, which differs for the old kind of compression. */
static Elf_Scn *debug_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    g_autofree char *usual = g_strconcat(".debug_", name, NULL);
    g_autofree char *old = g_strconcat(".zdebug_", name, NULL);
    Elf_Scn *section = elf_section_named(elf, usual, header);
    return section ? section : elf_section_named(elf, old, header);
}

static uint64_t start_of_code(Elf *elf)
{
    uint64_t start = UINT64_MAX;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR))
            start = MIN(start, header.sh_addr);
    return start == UINT64_MAX ? 1 : start;
}

/* The linker leaves code that it dropped at address 0. */
static void add_ranges(struct debug_data *debug, GArray *extents, Dwarf_Die *entry,
                       const void *what, size_t size)
{
    const void *copy = NULL;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;) {
        if (start < debug->code_start || start >= end)
            continue;
        copy = copy ? copy : pool_copy(debug->entries, what, size);
        g_array_append_vals(extents, &(struct extent){start, end, .what = copy}, 1);
    }
}

/* libdw's own look-up needs .debug_aranges, which clang leaves out. False if a unit is damaged. */
static bool list_units(struct debug_data *debug, Dwarf *dwarf)
{
    size_t header_size;
    Dwarf_Off offset = 0, next;
    int status;
    for (; (status = dwarf_nextcu(dwarf, offset, &next, &header_size, NULL, NULL, NULL)) == 0;
         offset = next) {
        struct unit unit = {0};
        if (!dwarf_offdie(dwarf, offset + header_size, &unit.entry))
            return false;
        add_ranges(debug, debug->units, &unit.entry, &unit, sizeof unit);
    }
    return status > 0 && offset > 0;
}

/* libelf has expanded the sections that it can. */
static const char *why_unreadable(Elf *elf)
{
    GElf_Shdr header;
    GElf_Chdr compression;
    Elf_Scn *section = debug_section(elf, "info", &header);
    if (!section)
        return NULL;
    bool is_zstd = (header.sh_flags & SHF_COMPRESSED) && gelf_getchdr(section, &compression) &&
                   compression.ch_type == COMPRESSED_WITH_ZSTD && elf_compress(section, 0, 0) < 0;
    return is_zstd ? GAP_ZSTD : GAP_UNREADABLE;
}

static bool has_linked_file_beside(Elf *elf, const char *path)
{
    GElf_Word checksum;
    const char *name = path ? dwelf_elf_gnu_debuglink(elf, &checksum) : NULL;
    if (!name || g_str_equal(name, path_base_name(path)))
        return false;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *linked = g_build_filename(folder, name, NULL);
    return g_file_test(linked, G_FILE_TEST_EXISTS);
}

static const char *gap_of_module(Dwfl_Module *module)
{
    GElf_Addr bias;
    Elf *binary = dwfl_module_getelf(module, &bias);
    const char *gap = why_unreadable(binary), *path = NULL, *separate = NULL;
    dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, &path, &separate);
    if (!gap && !separate && has_linked_file_beside(binary, path))
        return GAP_UNMATCHED;
    int fd = !gap && separate ? open(separate, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return gap;
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
    /* A file that is cut short has lost its list of sections. */
    gap = elf_nextscn(elf, NULL) ? why_unreadable(elf) : GAP_UNMATCHED;
    elf_end(elf);
    close(fd);
    return gap;
}

struct debug_data *debug_data_open(Dwfl_Module *module, struct pool *pool)
{
    struct debug_data *debug = g_new(struct debug_data, 1);
    *debug = (struct debug_data){pool,
                                 pool_new(NULL),
                                 .units = extents_new(),
                                 .indexes =
                                     g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                                 .names = g_hash_table_new(NULL, NULL),
                                 .paths = g_hash_table_new(NULL, NULL)};
    Dwarf *dwarf = dwfl_module_getdwarf(module, &debug->bias);
    if (dwarf) {
        GElf_Shdr header;
        debug->code_start = start_of_code(dwarf_getelf(dwarf));
        debug->line_tables = elf_getdata(debug_section(dwarf_getelf(dwarf), "line", &header), NULL);
    }
    if (!dwarf || !list_units(debug, dwarf))
        debug->gap = pool_intern_string(pool, gap_of_module(module));
    extents_sort(debug->units);
    return debug;
}

void debug_data_free(struct debug_data *debug)
{
    pool_free(debug->entries);
    g_array_unref(debug->units);
    g_ptr_array_unref(debug->indexes);
    g_hash_table_unref(debug->names);
    g_hash_table_unref(debug->paths);
    g_free(debug);
}

/* A function with code can lie in a namespace, a type or another function. */
static void list_functions(struct debug_data *debug, GArray *functions, Dwarf_Die *scope, int depth)
{
    Dwarf_Die child;
    if (depth == DEEPEST_SCOPES || dwarf_child(scope, &child) != 0)
        return;
    do {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram)
            add_ranges(debug, functions, &child, &child, sizeof child);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_module ||
            tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
            tag == DW_TAG_enumeration_type || tag == DW_TAG_lexical_block)
            list_functions(debug, functions, &child, depth + 1);
    } while (dwarf_siblingof(&child, &child) == 0);
}

static uint64_t number_of(Dwarf_Die *entry, unsigned name, uint64_t otherwise)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) == 0 ? number : otherwise;
}

/* libdwfl maps files privately, so their line tables can be mended before libdw reads them. */
static void prepare_unit(struct debug_data *debug, struct unit *unit)
{
    const Elf_Data *tables = debug->line_tables;
    uint64_t offset = number_of(&unit->entry, DW_AT_stmt_list, UINT64_MAX);
    if (tables && tables->d_buf && offset < tables->d_size)
        dropped_lines_move_away((uint8_t *)tables->d_buf + offset, tables->d_size - offset,
                                debug->code_start);
    uint8_t type = DW_UT_compile;
    Dwarf_Die split = {0};
    dwarf_cu_info(unit->entry.cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    bool has_split_part = type == DW_UT_skeleton && split.addr;
    unit->lacks_split_part = type == DW_UT_skeleton && !split.addr;
    unit->functions = extents_new();
    list_functions(debug, unit->functions, has_split_part ? &split : &unit->entry, 0);
    g_ptr_array_add(debug->indexes, extents_sort(unit->functions));
}

/* Two files can have one name, each relative to the folder that it was compiled in. */
static const char *source_path(struct debug_data *debug, struct unit *unit, const char *file)
{
    const char *path = g_hash_table_lookup(debug->paths, file);
    if (path || !file)
        return path;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(&unit->entry, DW_AT_comp_dir, &attribute));
    g_autofree char *whole =
        folder && g_path_is_absolute(folder) ? g_canonicalize_filename(file, folder) : NULL;
    path = code_name_intern(debug->pool, span_of(whole ? whole : file));
    g_hash_table_insert(debug->paths, (gpointer)file, (gpointer)path);
    return path;
}

/* The outermost call that is inlined in the scope at the address. A block need not say where its
 * code is. */
static bool find_call(Dwarf_Die *scope, uint64_t address, int depth, Dwarf_Die *call)
{
    Dwarf_Die child;
    if (depth == DEEPEST_SCOPES || dwarf_child(scope, &child) != 0)
        return false;
    do {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&child, address) > 0) {
            *call = child;
            return true;
        }
        bool may_hold =
            tag == DW_TAG_lexical_block &&
            (dwarf_haspc(&child, address) > 0 ||
             !(dwarf_hasattr(&child, DW_AT_low_pc) || dwarf_hasattr(&child, DW_AT_ranges)));
        if (may_hold && find_call(&child, address, depth + 1, call))
            return true;
    } while (dwarf_siblingof(&child, &child) == 0);
    return false;
}

static const struct inlined_call *calls_in(struct debug_data *debug, struct unit *unit,
                                           Dwarf_Die *scope, uint64_t address, int depth)
{
    Dwarf_Die entry;
    if (depth == MOST_INLINED_CALLS || !find_call(scope, address, 0, &entry))
        return NULL;
    struct inlined_call call = {function_name(&entry, debug->names, debug->pool),
                                .inner = calls_in(debug, unit, &entry, address, depth + 1)};
    Dwarf_Files *files;
    uint64_t line = number_of(&entry, DW_AT_call_line, 0);
    if (line > 0 && dwarf_getsrcfiles(&unit->entry, &files, NULL) == 0) {
        uint64_t index = number_of(&entry, DW_AT_call_file, UINT64_MAX);
        call.file = source_path(debug, unit, dwarf_filesrc(files, index, NULL, NULL));
        call.line = call.file ? line : 0;
    }
    return pool_intern(debug->pool, &call, sizeof call);
}

static void find_line(struct debug_data *debug, struct unit *unit, uint64_t address,
                      struct code_place *place)
{
    Dwarf_Lines *lines;
    size_t count;
    if (dwarf_getsrclines(&unit->entry, &lines, &count) != 0) {
        place->gap = pool_intern_string(debug->pool, GAP_UNREADABLE);
        return;
    }
    Dwarf_Line *line = dwarf_getsrc_die(&unit->entry, address);
    int number = 0;
    if (line && dwarf_lineno(line, &number) == 0 && number > 0) {
        place->file = source_path(debug, unit, dwarf_linesrc(line, NULL, NULL));
        place->line = (uint64_t)number;
    } else {
        place->gap = pool_intern_string(debug->pool, GAP_NO_LINE);
    }
}

void debug_data_find(struct debug_data *debug, uint64_t address, struct code_place *place)
{
    address -= debug->bias;
    struct unit *unit = (struct unit *)extent_at(debug->units, address);
    if (!unit) {
        place->gap = debug->gap;
        return;
    }
    if (!unit->functions)
        prepare_unit(debug, unit);
    find_line(debug, unit, address, place);
    Dwarf_Die *function = (Dwarf_Die *)extent_at(unit->functions, address);
    if (function) {
        place->inlined = calls_in(debug, unit, function, address, 0);
        if (!place->symbol)
            place->symbol = function_name(function, debug->names, debug->pool);
    } else if (unit->lacks_split_part && place->file) {
        place->gap = pool_intern_string(debug->pool, GAP_SPLIT);
    }
}
