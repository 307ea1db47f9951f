#include "symbols/native_code.h"

#include "support/messages.h"
#include "support/sorted.h"
#include "symbols/demangle.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each holds its debug information, and descriptors for itself and its debug files. */
enum { MOST_KEPT_BINARIES = 64, DESCRIPTORS_OF_BINARY = 4 };

enum { RANK_OF_SIZED = 1024 };

/* A symbol, or a range of a compilation unit. */
struct extent {
    uint64_t start, end;
    uint64_t reach; /* the highest end of this one and those before it */
    const void *what;
    int rank; /* among those with one start, the highest wins */
};

struct binary {
    const char *problem; /* with it, the rest is not set */
    const char *build_id;
    uint64_t inode, changed_us;
    uint64_t last_use;
    Dwfl *session;
    Dwfl_Module *module;
    GArray *symbols, *units; /* of struct extent, once they are needed */
    GHashTable *places;      /* by offset in the file */
};

struct native_code {
    struct pool *pool;
    GHashTable *binaries; /* by path */
    uint64_t uses, most_open;
    bool finds_lines;
};

static void free_binary(gpointer data)
{
    struct binary *binary = data;
    g_clear_pointer(&binary->symbols, g_array_unref);
    g_clear_pointer(&binary->units, g_array_unref);
    g_clear_pointer(&binary->places, g_hash_table_unref);
    dwfl_end(binary->session);
    g_free(binary);
}

struct native_code *native_code_new(struct pool *pool, bool finds_lines)
{
    /* libdw would ask a server for every library that has no debug file here. */
    g_unsetenv("DEBUGINFOD_URLS");
    struct rlimit descriptors = {0};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    struct native_code *code = g_new(struct native_code, 1);
    *code = (struct native_code){
        pool, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_binary),
        .most_open = MAX(descriptors.rlim_cur / DESCRIPTORS_OF_BINARY, 1),
        .finds_lines = finds_lines};
    return code;
}

void native_code_free(struct native_code *code)
{
    g_hash_table_unref(code->binaries);
    g_free(code);
}

static void close_oldest(struct native_code *code, uint64_t most_left)
{
    while (g_hash_table_size(code->binaries) > most_left) {
        GHashTableIter walk;
        g_hash_table_iter_init(&walk, code->binaries);
        gpointer oldest = NULL;
        uint64_t oldest_use = UINT64_MAX;
        for (gpointer path, binary; g_hash_table_iter_next(&walk, &path, &binary);) {
            uint64_t use = ((const struct binary *)binary)->last_use;
            oldest = use < oldest_use ? path : oldest;
            oldest_use = MIN(oldest_use, use);
        }
        g_hash_table_remove(code->binaries, oldest);
    }
}

void native_code_trim(struct native_code *code)
{
    close_oldest(code, MOST_KEPT_BINARIES);
}

static const char *build_id_of(Dwfl_Module *module, struct pool *pool)
{
    const unsigned char *bytes;
    GElf_Addr unused;
    int length = dwfl_module_build_id(module, &bytes, &unused);
    TEXT_ON_STACK(hex, 256);
    for (int i = 0; i < length; i++)
        text_add_hex(&hex, bytes[i], 2);
    return length > 0 ? pool_intern_string(pool, hex.data) : NULL;
}

static struct binary open_binary(const char *spelling, struct pool *pool)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    g_autofree char *path = original_bytes(spelling);
    struct stat status;
    int fd =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return (struct binary){.problem = "is missing or unreadable"};
    struct binary binary = {.inode = status.st_ino,
                            .changed_us = (uint64_t)status.st_ctim.tv_sec * G_USEC_PER_SEC +
                                          (uint64_t)status.st_ctim.tv_nsec / 1000,
                            .session = dwfl_begin(&callbacks),
                            .places = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    binary.module = dwfl_report_elf(binary.session, path, path, fd, 0, true);
    dwfl_report_end(binary.session, NULL, NULL);
    if (binary.module)
        binary.build_id = build_id_of(binary.module, pool);
    else
        close(fd);
    return binary;
}

static int compare_extents(gconstpointer a, gconstpointer b)
{
    const struct extent *left = a, *right = b;
    int order = COMPARE(left->start, right->start);
    return order ? order : COMPARE(left->rank, right->rank);
}

static GArray *sorted_extents(GArray *extents)
{
    g_array_sort(extents, compare_extents);
    uint64_t reach = 0;
    for (guint i = 0; i < extents->len; i++) {
        struct extent *extent = &g_array_index(extents, struct extent, i);
        extent->reach = reach = MAX(reach, extent->end);
    }
    return extents;
}

/* The innermost that holds the address. */
static const void *extent_at(const GArray *extents, uint64_t address)
{
    const struct extent *all = (const struct extent *)extents->data;
    size_t after = count_up_to(&(struct extent){address, .rank = INT_MAX}, all, extents->len,
                               sizeof *all, compare_extents);
    for (; after > 0 && all[after - 1].reach > address; after--)
        if (all[after - 1].end > address)
            return all[after - 1].what;
    return NULL;
}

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
static GArray *list_symbols(Dwfl_Module *module)
{
    GArray *symbols = g_array_new(FALSE, FALSE, sizeof(struct extent));
    for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address, bias;
        GElf_Word index;
        GElf_Shdr section;
        Elf *elf;
        const char *name =
            dwfl_module_getsym_info(module, i, &symbol, &address, &index, &elf, &bias);
        /* arm64 marks code and data with "$x" and "$d". */
        if (!name || !name[0] || name[0] == '$' || GELF_ST_TYPE(symbol.st_info) == STT_SECTION ||
            !gelf_getshdr(elf_getscn(elf, index), &section) || !(section.sh_flags & SHF_EXECINSTR))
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
    end_unsized_symbols(sorted_extents(symbols));
    return sorted_extents(symbols);
}

/* libdw's own look-up needs .debug_aranges, which clang leaves out. */
static GArray *list_units(Dwfl_Module *module)
{
    GArray *units = g_array_new(FALSE, FALSE, sizeof(struct extent));
    Dwarf_Addr bias, base, start, end;
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &bias));) {
        for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;) {
            struct extent extent = {start + bias, end + bias, .what = unit};
            /* The linker leaves code that it discards at address 0. */
            if (start > 0)
                g_array_append_val(units, extent);
        }
    }
    return sorted_extents(units);
}

static bool address_of_offset(Dwfl_Module *module, uint64_t offset, uint64_t *address)
{
    GElf_Addr bias;
    Elf *elf = dwfl_module_getelf(module, &bias);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        *address = offset - segment.p_offset + segment.p_vaddr + bias;
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
            return true;
    }
    return false;
}

/* Two files can have one name, each relative to the folder that it was compiled in. */
static const char *source_path(Dwarf_Die *unit, const char *file, struct pool *pool)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    g_autofree char *whole =
        file && folder && g_path_is_absolute(folder) ? g_canonicalize_filename(file, folder) : NULL;
    return code_name_intern(pool, span_of(whole ? whole : file));
}

static struct code_place look_up(const struct native_code *code, struct binary *binary,
                                 uint64_t offset)
{
    struct pool *pool = code->pool;
    struct code_place place = {0};
    uint64_t address;
    if (!binary->module || !address_of_offset(binary->module, offset, &address))
        return place;
    if (!binary->symbols) {
        binary->symbols = list_symbols(binary->module);
        binary->units = code->finds_lines ? list_units(binary->module) : NULL;
    }
    const char *versioned = extent_at(binary->symbols, address);
    if (versioned) {
        g_autofree char *name = g_strndup(versioned, strcspn(versioned, "@"));
        place.symbol = name_demangled(name, pool);
    }

    Dwarf_Addr bias;
    Dwarf_Die *unit = binary->units ? (Dwarf_Die *)extent_at(binary->units, address) : NULL;
    Dwarf_Line *line = unit && dwfl_module_getdwarf(binary->module, &bias)
                           ? dwarf_getsrc_die(unit, address - bias)
                           : NULL;
    int number = 0;
    if (line && dwarf_lineno(line, &number) == 0 && number > 0) {
        place.file = source_path(unit, dwarf_linesrc(line, NULL, NULL), pool);
        place.line = (uint64_t)number;
    }
    return place;
}

static struct binary *binary_at(struct native_code *code, const char *path)
{
    struct binary *binary = g_hash_table_lookup(code->binaries, path);
    if (!binary) {
        close_oldest(code, code->most_open - 1);
        binary = g_new(struct binary, 1);
        *binary = open_binary(path, code->pool);
        g_hash_table_insert(code->binaries, g_strdup(path), binary);
    }
    binary->last_use = code->uses++;
    return binary;
}

const char *native_code_find(struct native_code *code, const struct code_event *mapping,
                             uint64_t date_us, uint64_t address, struct code_place *place)
{
    struct binary *binary = binary_at(code, mapping->name);
    if (binary->problem)
        return binary->problem;
    if (mapping->build_id && g_strcmp0(mapping->build_id, binary->build_id) != 0)
        return "has changed since the run: its build id differs";
    if (!mapping->build_id && (mapping->inode != binary->inode || binary->changed_us > date_us))
        return "has changed since the run, or may have: it ran without a build id";
    uint64_t offset = address - mapping->address + mapping->file_offset;
    struct code_place *known = g_hash_table_lookup(binary->places, GSIZE_TO_POINTER(offset));
    if (!known) {
        known = g_new(struct code_place, 1);
        *known = look_up(code, binary, offset);
        g_hash_table_insert(binary->places, GSIZE_TO_POINTER(offset), known);
    }
    *place = *known;
    return NULL;
}
