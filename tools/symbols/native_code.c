#include "symbols/native_code.h"

#include "support/messages.h"
#include "symbols/debug_data.h"
#include "symbols/demangle.h"
#include "symbols/kept_files.h"
#include "symbols/symbol_table.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each holds its debug information, and descriptors for itself and its debug files. */
enum { MOST_KEPT_BINARIES = 64, DESCRIPTORS_OF_BINARY = 4 };

struct binary {
    const char *problem; /* with it, the rest is not set */
    const char *build_id;
    uint64_t inode, changed_us;
    uint64_t last_use;
    Dwfl *session;
    Dwfl_Module *module;
    GArray *symbols;          /* once they are needed */
    struct debug_data *debug; /* the same */
    GHashTable *places;       /* by offset in the file; interned */
};

/* Which binary a mapping is read from, or else why from none. */
struct choice {
    struct binary *binary;
    const char *problem;
};

struct native_code {
    struct pool *pool;
    GHashTable *binaries; /* by path, build id or kept file */
    GHashTable *choices;  /* by mapping, until a program ends or a binary is closed */
    uint64_t uses, most_open;
    bool finds_lines;
};

static void free_binary(gpointer data)
{
    struct binary *binary = data;
    g_clear_pointer(&binary->symbols, g_array_unref);
    g_clear_pointer(&binary->debug, debug_data_free);
    g_clear_pointer(&binary->places, g_hash_table_unref);
    dwfl_end(binary->session);
    g_free(binary);
}

struct native_code *native_code_new(struct pool *pool, bool finds_lines)
{
    struct rlimit descriptors = {0};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    struct native_code *code = g_new(struct native_code, 1);
    *code = (struct native_code){
        pool, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_binary),
        g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .most_open = MAX((descriptors.rlim_cur - kept_file_count()) / DESCRIPTORS_OF_BINARY, 1),
        .finds_lines = finds_lines};
    return code;
}

void native_code_free(struct native_code *code)
{
    g_hash_table_unref(code->binaries);
    g_hash_table_unref(code->choices);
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
        g_hash_table_remove_all(code->choices);
    }
}

void native_code_trim(struct native_code *code)
{
    g_hash_table_remove_all(code->choices);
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

static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo,
                                         .section_address = dwfl_offline_section_address};

/* Takes the descriptor, which may be -1. Debug files are looked for beside `path`. */
static struct binary read_binary(int fd, const char *path, struct pool *pool)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return (struct binary){.problem = "is missing or unreadable"};
    struct binary binary = {.inode = status.st_ino,
                            .changed_us = (uint64_t)status.st_ctim.tv_sec * G_USEC_PER_SEC +
                                          (uint64_t)status.st_ctim.tv_nsec / 1000,
                            .session = dwfl_begin(&callbacks),
                            .places = g_hash_table_new(NULL, NULL)};
    binary.module = dwfl_report_elf(binary.session, path, path, fd, 0, true);
    dwfl_report_end(binary.session, NULL, NULL);
    if (binary.module)
        binary.build_id = build_id_of(binary.module, pool);
    else
        close(fd);
    return binary;
}

static int open_regular(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

/* Below /usr/lib/debug/.build-id, or from debuginfod. */
static int open_by_build_id(const char *hex)
{
    unsigned char id[64];
    size_t length = 0;
    for (uint64_t byte; length < MIN(sizeof id, strlen(hex) / 2) &&
                        span_number((struct span){hex + 2 * length, 2}, 16, &byte);)
        id[length++] = (unsigned char)byte;
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = dwfl_report_module(session, "", 0, 1);
    dwfl_module_report_build_id(module, id, length, 0);
    dwfl_report_end(session, NULL, NULL);
    g_autofree char *found = NULL;
    Elf *elf = NULL;
    int fd = dwfl_build_id_find_elf(module, NULL, "", 0, &found, &elf);
    elf_end(elf);
    dwfl_end(session);
    return fd;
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

static struct code_place look_up(const struct native_code *code, struct binary *binary,
                                 uint64_t offset)
{
    struct code_place place = {0};
    uint64_t address;
    if (!binary->module || !address_of_offset(binary->module, offset, &address))
        return place;
    if (!binary->symbols)
        binary->symbols = symbol_table_read(binary->module);
    const char *versioned = extent_at(binary->symbols, address);
    if (versioned) {
        g_autofree char *name = g_strndup(versioned, strcspn(versioned, "@"));
        place.symbol = name_demangled(name, code->pool);
    }
    if (!code->finds_lines && place.symbol)
        return place;
    if (!binary->debug)
        binary->debug = debug_data_open(binary->module, code->pool);
    debug_data_find(binary->debug, address, &place);
    return place;
}

enum source { FROM_KEPT_FILE, FROM_PATH, FROM_BUILD_ID };

static struct binary *binary_from(struct native_code *code, enum source source,
                                  const struct code_event *mapping, const struct kept_file *kept)
{
    g_autofree char *key = source == FROM_KEPT_FILE
                               ? g_strdup_printf("%p", (const void *)kept)
                               : g_strdup(source == FROM_PATH ? mapping->name : mapping->build_id);
    struct binary *binary = g_hash_table_lookup(code->binaries, key);
    if (binary)
        return binary;
    close_oldest(code, code->most_open - 1);
    g_autofree char *path = original_bytes(mapping->name);
    binary = g_new(struct binary, 1);
    *binary = read_binary(source == FROM_KEPT_FILE ? kept_file_open(kept, path)
                          : source == FROM_PATH    ? open_regular(path)
                                                   : open_by_build_id(mapping->build_id),
                          path, code->pool);
    binary->last_use = code->uses++;
    g_hash_table_insert(code->binaries, g_steal_pointer(&key), binary);
    return binary;
}

static const char *problem_with(const struct binary *binary, const struct code_event *mapping,
                                uint64_t date_us)
{
    if (binary->problem)
        return binary->problem;
    if (mapping->build_id && g_strcmp0(mapping->build_id, binary->build_id) != 0)
        return "has changed since the run: its build id differs";
    if (!mapping->build_id && (mapping->inode != binary->inode || binary->changed_us > date_us))
        return "has changed since the run, or may have: it ran without a build id";
    return NULL;
}

static struct choice choose_binary(struct native_code *code, const struct code_event *mapping,
                                   uint64_t date_us)
{
    g_autofree char *key = kept_key_of_binary(mapping->name, mapping->build_id, mapping->time_us);
    const struct kept_file *kept = kept_file_find(key);
    struct binary *binary = kept ? binary_from(code, FROM_KEPT_FILE, mapping, kept) : NULL;
    if (binary && !binary->problem &&
        (!mapping->build_id || g_strcmp0(mapping->build_id, binary->build_id) == 0))
        return (struct choice){.binary = binary};
    binary = binary_from(code, FROM_PATH, mapping, NULL);
    const char *problem = problem_with(binary, mapping, date_us);
    if (problem && mapping->build_id)
        binary = binary_from(code, FROM_BUILD_ID, mapping, NULL);
    return problem_with(binary, mapping, date_us) ? (struct choice){.problem = problem}
                                                  : (struct choice){.binary = binary};
}

const char *native_code_find(struct native_code *code, const struct code_event *mapping,
                             uint64_t date_us, uint64_t address, struct code_place *place)
{
    struct choice *choice = g_hash_table_lookup(code->choices, mapping);
    if (!choice) {
        struct choice made = choose_binary(code, mapping, date_us);
        choice = g_memdup2(&made, sizeof made);
        g_hash_table_insert(code->choices, (gpointer)mapping, choice);
    }
    if (choice->problem)
        return choice->problem;
    struct binary *binary = choice->binary;
    binary->last_use = code->uses++;
    uint64_t offset = address - mapping->address + mapping->file_offset;
    const struct code_place *known = g_hash_table_lookup(binary->places, GSIZE_TO_POINTER(offset));
    if (!known) {
        struct code_place found = look_up(code, binary, offset);
        known = pool_intern(code->pool, &found, sizeof found);
        g_hash_table_insert(binary->places, GSIZE_TO_POINTER(offset), (gpointer)known);
    }
    *place = *known;
    return NULL;
}
