#include "collect/outside/loaded_image.h"

#include <glib.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { LARGEST_IMAGE = 128 * 1024 * 1024, MOST_SEGMENTS = 64 };

struct image {
    uint32_t pid;
    ElfW(Ehdr) header;
    ElfW(Phdr) segments[MOST_SEGMENTS];
    uint64_t bias, size;
};

static bool read_memory(const struct image *image, uint64_t address, void *into, size_t size)
{
    struct iovec to = {into, size}, from = {GSIZE_TO_POINTER(address), size};
    return process_vm_readv((pid_t)image->pid, &to, 1, &from, 1, 0) == (ssize_t)size;
}

/* Of the same file's first page, or 0. */
static uint64_t header_address(uint32_t pid, const struct mapping *mapping)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/maps", pid);
    g_autofree char *listing = NULL;
    g_file_get_contents(path, &listing, NULL, NULL);
    struct mapping first = {0};
    for (struct span rest = span_of(listing); rest.length > 0;) {
        struct mapping region = {0};
        mapping_parse(&region, span_take(&rest, '\n'));
        if (region.offset == 0 && region.inode != first.inode)
            first = region;
        if (mapping->address - region.address < region.size)
            return region.inode == first.inode && (!mapping->inode || mapping->inode == first.inode)
                       ? first.address
                       : 0;
    }
    return 0;
}

static bool read_headers(struct image *image, uint64_t address)
{
    const ElfW(Ehdr) *header = &image->header;
    if (!read_memory(image, address, &image->header, sizeof *header) ||
        memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_phentsize != sizeof *image->segments || header->e_phnum > MOST_SEGMENTS ||
        !read_memory(image, address + header->e_phoff, image->segments,
                     header->e_phnum * sizeof *image->segments))
        return false;
    for (size_t i = header->e_phnum; i-- > 0;) {
        const ElfW(Phdr) *segment = &image->segments[i];
        if (segment->p_type != PT_LOAD && segment->p_type != PT_DYNAMIC)
            continue;
        if (segment->p_offset > LARGEST_IMAGE || segment->p_filesz > LARGEST_IMAGE)
            return false;
        image->size = MAX(image->size, segment->p_offset + segment->p_filesz);
        if (segment->p_type == PT_LOAD)
            image->bias = address + segment->p_offset - segment->p_vaddr;
    }
    struct rlimit file_size = {0};
    getrlimit(RLIMIT_FSIZE, &file_size);
    return image->size >= sizeof *header && image->size <= MIN(LARGEST_IMAGE, file_size.rlim_cur);
}

/* The loader has turned the addresses of the symbols' tables into absolute ones. */
static void restore_dynamic(const struct image *image, char *bytes, size_t size)
{
    ElfW(Dyn) entry;
    for (size_t at = 0; at + sizeof entry <= size; at += sizeof entry) {
        memcpy(&entry, bytes + at, sizeof entry);
        if (entry.d_tag != DT_STRSZ && entry.d_un.d_ptr >= image->bias)
            entry.d_un.d_ptr -= image->bias;
        memcpy(bytes + at, &entry, sizeof entry);
    }
}

/* The program's variables are none of our business, so writable segments stay empty. */
static bool read_segments(const struct image *image, char *bytes)
{
    for (size_t i = 0; i < image->header.e_phnum; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        bool is_constant = segment->p_type == PT_LOAD && !(segment->p_flags & PF_W);
        if ((is_constant || segment->p_type == PT_DYNAMIC) &&
            !read_memory(image, image->bias + segment->p_vaddr, bytes + segment->p_offset,
                         segment->p_filesz))
            return false;
        if (segment->p_type == PT_DYNAMIC)
            restore_dynamic(image, bytes + segment->p_offset, segment->p_filesz);
    }
    ElfW(Ehdr) header = image->header;
    header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
    memcpy(bytes, &header, sizeof header);
    return true;
}

int loaded_image_open(uint32_t pid, const struct mapping *mapping)
{
    struct image image = {.pid = pid};
    if (!read_headers(&image, header_address(pid, mapping)))
        return -1;
    g_autofree char *bytes = g_malloc0(image.size);
    int fd = read_segments(&image, bytes) ? memfd_create("pretally", MFD_CLOEXEC) : -1;
    if (fd < 0)
        return -1;
    if (pwrite(fd, bytes, image.size, 0) == (ssize_t)image.size &&
        futimens(fd, (struct timespec[2]){0}) == 0)
        return fd;
    close(fd);
    return -1;
}
