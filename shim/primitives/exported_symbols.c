#include "primitives/exported_symbols.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <sys/auxv.h>

// NOLINTBEGIN(performance-no-int-to-ptr)

enum { OUTDATED_VERSION = 0x8000 };

struct tables {
    const Elf64_Sym *symbols;
    const char *names;
    const Elf64_Versym *versions; /* NULL in an object without any */
    const struct gnu_hash {
        uint32_t bucket_count, first_symbol, filter_words, filter_shift;
        uint64_t filter[]; /* followed by the buckets, and then by the symbols' hashes */
    } * gnu_hash;
    const struct sysv_hash {
        uint32_t bucket_count, symbol_count;
    } * sysv_hash;
};

static struct tables tables_of(const struct link_map *object)
{
    struct tables tables = {0};
    for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        /* glibc adds the object's base to these entries where they are writable; musl never. */
        bool lacks_base = (intptr_t)entry->d_un.d_ptr < (intptr_t)object->l_addr;
        const void *table = (const void *)(entry->d_un.d_ptr + (lacks_base ? object->l_addr : 0));
        if (entry->d_tag == DT_SYMTAB)
            tables.symbols = table;
        else if (entry->d_tag == DT_STRTAB)
            tables.names = table;
        else if (entry->d_tag == DT_VERSYM)
            tables.versions = table;
        else if (entry->d_tag == DT_GNU_HASH)
            tables.gnu_hash = table;
        else if (entry->d_tag == DT_HASH)
            tables.sysv_hash = table;
    }
    return tables;
}

static bool defines(const struct tables *tables, uint32_t index, const char *name)
{
    const Elf64_Sym *symbol = &tables->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL &&
           !(tables->versions && tables->versions[index] & OUTDATED_VERSION) &&
           strcmp(tables->names + symbol->st_name, name) == 0;
}

static uint32_t find_by_hash(const struct tables *tables, const char *name)
{
    uint32_t hash = 5381;
    for (const char *next = name; *next; next++)
        hash = hash * 33 + (unsigned char)*next;
    const struct gnu_hash *table = tables->gnu_hash;
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    const uint32_t *hashes = buckets + table->bucket_count;
    uint32_t index = table->bucket_count ? buckets[hash % table->bucket_count] : STN_UNDEF;
    for (; index != STN_UNDEF; index++) {
        /* Its lowest bit marks the last symbol of a bucket. */
        uint32_t stored = hashes[index - table->first_symbol];
        if ((stored | 1) == (hash | 1) && defines(tables, index, name))
            return index;
        if (stored & 1)
            break;
    }
    return STN_UNDEF;
}

/* Objects with only the older kind of table are too rare to deserve its hash function. */
static uint32_t find_by_scan(const struct tables *tables, const char *name)
{
    for (uint32_t index = 1; tables->sysv_hash && index < tables->sysv_hash->symbol_count; index++)
        if (defines(tables, index, name))
            return index;
    return STN_UNDEF;
}

void *exported_function(const struct link_map *object, const char *name)
{
    struct tables tables = tables_of(object);
    if (!tables.symbols || !tables.names)
        return NULL;
    uint32_t index = tables.gnu_hash ? find_by_hash(&tables, name) : find_by_scan(&tables, name);
    if (index == STN_UNDEF)
        return NULL;
    const Elf64_Sym *symbol = &tables.symbols[index];
    void *address = (void *)(object->l_addr + symbol->st_value);
    if (ELF64_ST_TYPE(symbol->st_info) != STT_GNU_IFUNC)
        return address;
    void *(*choose)(unsigned long hardware) = address;
    return choose(getauxval(AT_HWCAP));
}

// NOLINTEND(performance-no-int-to-ptr)
