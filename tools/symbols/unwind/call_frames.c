#include "symbols/unwind/call_frames.h"

#include "support/pool.h"
#include "symbols/elf_sections.h"

#include <elfutils/libdw.h>
#include <gelf.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

struct call_frames {
    char *image; /* of an ELF file in memory, or NULL */
    Elf *elf;
    Dwarf_CFI *information;
    struct call_frames *wrapped_debug_frame; /* for code that .eh_frame lacks; or NULL */
    Dwarf *debug;                            /* of that */
    GArray *segments;                        /* of GElf_Phdr */
    struct pool *pool;                       /* many addresses have equal rules */
    GHashTable *rules;                       /* by offset */
};

static struct call_frames *call_frames_new(Elf *elf, char *image)
{
    struct call_frames *frames = g_rc_box_new(struct call_frames);
    *frames = (struct call_frames){image,
                                   elf,
                                   dwarf_getcfi_elf(elf),
                                   .segments = g_array_new(FALSE, FALSE, sizeof(GElf_Phdr)),
                                   .pool = pool_new(NULL),
                                   .rules = g_hash_table_new(NULL, NULL)};
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            g_array_append_val(frames->segments, segment);
    return frames;
}

static struct call_frames *call_frames_of_image(char *image, size_t size)
{
    elf_version(EV_CURRENT);
    return call_frames_new(elf_memory(image, size), image);
}

/* Ours is the same as the command's. */
struct call_frames *call_frames_of_vdso(void)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    size_t size = header ? header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr) : 0;
    return call_frames_of_image(g_memdup2(header, size), size);
}

/* libdw takes nothing but ELF files. */
static struct call_frames *wrap_section(const char *name, struct span section, uint64_t address)
{
    extern const Elf64_Ehdr __ehdr_start;
    struct wrapping {
        Elf64_Ehdr header;
        Elf64_Shdr sections[3];
        char names[16];
    } wrapping = {
        __ehdr_start,
        {{0},
         {.sh_type = SHT_STRTAB,
          .sh_offset = offsetof(struct wrapping, names),
          .sh_size = sizeof wrapping.names},
         {1, SHT_PROGBITS, SHF_ALLOC, address, sizeof wrapping, .sh_size = section.length}},
        ""};
    g_strlcpy(wrapping.names + 1, name, sizeof wrapping.names - 1);
    wrapping.header.e_phoff = wrapping.header.e_phnum = 0;
    wrapping.header.e_shoff = offsetof(struct wrapping, sections);
    wrapping.header.e_shnum = G_N_ELEMENTS(wrapping.sections);
    wrapping.header.e_shstrndx = 1;
    GString *image = g_string_new_len((const char *)&wrapping, sizeof wrapping);
    g_string_append_len(image, section.start, (gssize)section.length);
    return call_frames_of_image(g_string_free(image, FALSE), sizeof wrapping + section.length);
}

struct call_frames *call_frames_of_section(struct span section, uint64_t address)
{
    return wrap_section(".eh_frame", section, address);
}

/* Alone, since libdw would read all the other debug sections too. Go's is passed over: its frame
 * pointers also lead across its changes of stack. */
static void read_debug_frame(struct call_frames *frames)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_section_named(frames->elf, ".gopclntab", &header)
                           ? NULL
                           : elf_section_named(frames->elf, ".debug_frame", &header);
    if (!section || ((header.sh_flags & SHF_COMPRESSED) && elf_compress(section, 0, 0) < 0))
        return;
    const Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !data->d_buf)
        return;
    frames->wrapped_debug_frame =
        wrap_section(".debug_frame", (struct span){data->d_buf, data->d_size}, 0);
    frames->debug = dwarf_begin_elf(frames->wrapped_debug_frame->elf, DWARF_C_READ, NULL);
}

/* It is read and not mapped, since a file that is then overwritten would raise SIGBUS. */
struct call_frames *call_frames_of_file(int fd)
{
    elf_version(EV_CURRENT);
    struct call_frames *frames = call_frames_new(elf_begin(fd, ELF_C_READ, NULL), NULL);
    read_debug_frame(frames);
    elf_cntl(frames->elf, ELF_C_FDDONE);
    close(fd);
    return frames;
}

static void clear(gpointer data)
{
    struct call_frames *frames = data;
    g_clear_pointer(&frames->information, dwarf_cfi_end);
    dwarf_end(frames->debug);
    g_clear_pointer(&frames->wrapped_debug_frame, call_frames_release);
    elf_end(frames->elf);
    g_free(frames->image);
    g_array_unref(frames->segments);
    g_hash_table_unref(frames->rules);
    pool_free(frames->pool);
}

void call_frames_release(void *frames)
{
    g_rc_box_release_full(frames, clear);
}

static void add_step(GArray *rule, uint64_t operation, uint64_t operand, uint64_t offset)
{
    g_array_append_vals(rule, &(struct rule_step){operation, operand, offset}, 1);
}

static void add_expression(GArray *rule, const Dwarf_Op *operations, size_t count)
{
    for (const Dwarf_Op *each = operations; each < operations + count; each++)
        if (each->atom != DW_OP_stack_value)
            add_step(rule, each->atom, each->number, each->number2);
}

/* False if the frame says that the register is lost. */
static bool add_register(GArray *rule, Dwarf_Frame *frame, int number, uint64_t target)
{
    Dwarf_Op room[3], *operations;
    size_t count;
    if (dwarf_frame_register(frame, number, room, &operations, &count) != 0 ||
        (count == 0 && operations))
        return false;
    if (count == 0 && target == (uint64_t)number)
        return true;
    if (count == 0)
        add_step(rule, DW_OP_regx, (uint64_t)number, 0);
    add_expression(rule, operations, count);
    bool is_value = count == 0 || operations[count - 1].atom == DW_OP_stack_value ||
                    operations[count - 1].atom == DW_OP_regx;
    add_step(rule, is_value ? RULE_SETS : RULE_LOADS, target, 0);
    return true;
}

static const struct rule_step *rule_at(const struct call_frames *frames, uint64_t address)
{
    g_autofree Dwarf_Frame *frame = NULL;
    Dwarf_Op *operations;
    size_t count;
    if ((dwarf_cfi_addrframe(frames->information, address, &frame) != 0 &&
         dwarf_cfi_addrframe(dwarf_getcfi(frames->debug), address, &frame) != 0) ||
        dwarf_frame_cfa(frame, &operations, &count) != 0)
        return NULL;
    g_autoptr(GArray) rule = g_array_new(FALSE, FALSE, sizeof(struct rule_step));
    add_expression(rule, operations, count);
    add_step(rule, RULE_SETS_FRAME, 0, 0);
    for (int number = 0; number < PROGRAM_COUNTER; number++)
        add_register(rule, frame, number, (uint64_t)number);
    bool is_signal_frame = false;
    int return_register = dwarf_frame_info(frame, NULL, NULL, &is_signal_frame);
    if (!add_register(rule, frame, return_register, PROGRAM_COUNTER))
        add_step(g_array_set_size(rule, 0), RULE_FINDS_NOTHING, 0, 0);
    else
        add_step(rule, is_signal_frame ? RULE_FINDS_INTERRUPTED : RULE_FINDS_CALLER, 0, 0);
    return pool_intern_list(frames->pool, rule);
}

static uint64_t address_of(const struct call_frames *frames, uint64_t offset)
{
    for (guint i = 0; i < frames->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(frames->segments, GElf_Phdr, i);
        if (offset - segment->p_offset < segment->p_filesz)
            return offset - segment->p_offset + segment->p_vaddr;
    }
    return offset;
}

const struct rule_step *call_frames_find(struct call_frames *frames, uint64_t offset)
{
    gpointer rule = NULL;
    if ((frames->information || frames->debug) &&
        !g_hash_table_lookup_extended(frames->rules, GSIZE_TO_POINTER(offset), NULL, &rule)) {
        rule = (gpointer)rule_at(frames, address_of(frames, offset));
        g_hash_table_insert(frames->rules, GSIZE_TO_POINTER(offset), rule);
    }
    return rule;
}
