#include "sampling/mappings.h"

#include "core/base/sys.h"
#include "core/record/sample_record.h"
#include "recording/descriptors.h"
#include "recording/record_file.h"
#include "recording/self.h"

#include <elf.h>
#include <limits.h>
#include <string.h>
#include <sys/uio.h>

enum { FIRST_PAGE = 4096, LONGEST_BUILD_ID = 64 };

struct buffers {
    _Alignas(Elf64_Ehdr) char first_page[FIRST_PAGE];
    char listing[2 * PATH_MAX];
};

static struct {
    struct owned_fd fd;
    bool is_open, is_kept;
    /* The latest mapping of a file's start, where a binary has its build id. */
    uint64_t start_address, start_inode;
    struct buffers *buffers;
} maps;

static size_t padded(size_t size)
{
    return (size + 3) & ~(size_t)3;
}

static struct span build_id_in_notes(struct span notes)
{
    while (notes.length >= sizeof(Elf64_Nhdr)) {
        Elf64_Nhdr note;
        memcpy(&note, notes.start, sizeof note);
        struct span name = span_from(notes, sizeof note);
        struct span value = span_from(name, padded(note.n_namesz));
        if (note.n_type == NT_GNU_BUILD_ID && note.n_descsz <= LONGEST_BUILD_ID &&
            note.n_descsz <= value.length && note.n_namesz == sizeof "GNU" &&
            span_skip(&name, "GNU"))
            return (struct span){value.start, note.n_descsz};
        notes = span_from(value, padded(note.n_descsz));
    }
    return (struct span){0};
}

/* The kernel makes the copy: touching a mapping of a file that was cut would raise SIGBUS. */
static struct span build_id_at(uint64_t address)
{
    struct span page = {maps.buffers->first_page, FIRST_PAGE}, found = {0};
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)page.start;
    struct iovec to = {maps.buffers->first_page, FIRST_PAGE}, from = {(void *)address, FIRST_PAGE};
    if (sys_call(SYS_process_vm_readv, sys_call(SYS_gettid), &to, 1, &from, 1, 0) != FIRST_PAGE ||
        strncmp(page.start, ELFMAG, SELFMAG) != 0)
        return found;
    struct span table = span_from(page, header->e_phoff);
    for (size_t i = 0; !found.length && i < header->e_phnum && table.length >= sizeof(Elf64_Phdr);
         i++) {
        Elf64_Phdr segment;
        memcpy(&segment, table.start, sizeof segment);
        table = span_from(table, sizeof segment);
        struct span notes = span_from(page, segment.p_offset);
        notes.length = notes.length < segment.p_filesz ? notes.length : segment.p_filesz;
        if (segment.p_type == PT_NOTE)
            found = build_id_in_notes(notes);
    }
    return found;
}

static void add_listed(struct text *lines, struct span line, uint64_t time_us)
{
    struct mapping mapping = {.time_us = time_us};
    bool is_executable = mapping_parse(&mapping, line);
    bool may_be_binary = mapping.inode || span_is(mapping.path, "[vdso]");
    if (may_be_binary && mapping.offset == 0) {
        maps.start_address = mapping.address;
        maps.start_inode = mapping.inode;
    }
    if (!is_executable)
        return;
    if (may_be_binary && mapping.inode == maps.start_inode)
        mapping.build_id = build_id_at(maps.start_address);
    line_add_mapping(lines, self.owner, &mapping);
}

void mappings_open(void)
{
    if (!maps.buffers)
        maps.buffers = sys_map(sizeof *maps.buffers);
    if (!maps.buffers)
        return;
    maps.fd = owned_fd_adopt(sys_open("/proc/self/maps", O_RDONLY, 0), false);
    maps.is_open = maps.fd.number >= 0;
    maps.is_kept = maps.is_open && descriptors_keep(&maps.fd);
    descriptors_watch(&maps.fd, 0, 1);
}

void mappings_write_all(uint64_t time_us)
{
    if (!maps.is_open || !owned_fd_intact(&maps.fd))
        return;
    char *listing = maps.buffers->listing;
    sys_call(SYS_lseek, maps.fd.number, 0, SEEK_SET);
    size_t length = 0;
    for (long count; (count = sys_call(SYS_read, maps.fd.number, listing + length,
                                       sizeof maps.buffers->listing - length)) > 0;) {
        struct span rest = {listing, length + (size_t)count};
        struct text lines = arena_text(&self.arena);
        while (span_has(rest, '\n'))
            add_listed(&lines, span_take(&rest, '\n'), time_us);
        record_file_append(&lines);
        for (length = 0; length < rest.length; length++)
            listing[length] = rest.start[length];
    }
    if (!maps.is_kept)
        mappings_close();
}

void mappings_close(void)
{
    if (maps.is_open)
        owned_fd_close(&maps.fd);
    maps.is_open = false;
}
