#include "symbols/unwind/live_code.h"

#include "core/record/sample_record.h"
#include "symbols/unwind/plain_rules.h"

#include <glib.h>
#include <sys/uio.h>

enum { LARGEST_SEARCHED_REGION = 16 * 1024 * 1024 };

static struct span read_memory(uint32_t pid, uint64_t address, char *into, size_t size)
{
    struct iovec to = {into, size}, from = {GSIZE_TO_POINTER(address), size};
    ssize_t length = process_vm_readv((pid_t)pid, &to, 1, &from, 1, 0);
    return (struct span){into, (size_t)MAX(length, 0)};
}

const struct rule_step *live_code_plain_rule(uint32_t pid, uint64_t address)
{
    char room[TELLING_CODE_BYTES];
    struct span code = read_memory(pid, address, room, sizeof room);
    return code.length > 0 ? plain_rule_for(code) : NULL;
}

/* Each entry has its length, and then 0 or its distance from the common entry that it builds on. */
static size_t section_length(struct span rest)
{
    size_t length = 0;
    for (uint32_t head[2]; rest.length - length >= sizeof head;) {
        memcpy(head, rest.start + length, sizeof head);
        if (head[0] < sizeof head || head[0] > rest.length - length - sizeof head[0] ||
            head[1] > length + sizeof head[0])
            break;
        length += sizeof head[0] + head[0];
    }
    return length;
}

static struct call_frames *search_region(uint32_t pid, const struct mapping *region,
                                         uint64_t address)
{
    /* After its length, a section begins with the id 0, the version 1 and an augmentation. */
    static const char opening[] = {0, 0, 0, 0, 1, 'z'};
    g_autofree char *copy = g_malloc(region->size);
    struct span bytes = read_memory(pid, region->address, copy, region->size);
    for (size_t at = 0; at + sizeof(uint32_t) < bytes.length;) {
        struct span rest = span_from(bytes, at + sizeof(uint32_t));
        const char *found = memmem(rest.start, rest.length, opening, sizeof opening);
        if (!found)
            break;
        at += (size_t)(found - rest.start);
        struct span section = {copy + at, section_length(span_from(bytes, at))};
        struct call_frames *frames = call_frames_of_section(section, region->address + at);
        if (call_frames_find(frames, address))
            return frames;
        call_frames_release(frames);
        at += MAX(section.length, 1);
    }
    return NULL;
}

/* LLVM puts it among the code's constants, in anonymous memory that it then makes read-only.
 * Programs have little other memory of that kind. */
struct call_frames *live_code_find_call_frames(uint32_t pid, uint64_t address)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/maps", pid);
    g_autofree char *listing = NULL;
    g_file_get_contents(path, &listing, NULL, NULL);
    struct call_frames *frames = NULL;
    for (struct span rest = span_of(listing); !frames && rest.length > 0;) {
        struct span line = span_take(&rest, '\n'), rights = line;
        struct mapping region = {0};
        mapping_parse(&region, line);
        span_take(&rights, ' ');
        if (span_skip(&rights, "r--p") && region.path.length == 0 &&
            region.size <= LARGEST_SEARCHED_REGION)
            frames = search_region(pid, &region, address);
    }
    return frames;
}
