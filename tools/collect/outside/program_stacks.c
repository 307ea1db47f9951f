#include "collect/outside/program_stacks.h"

#include "collect/outside/mapped_file.h"
#include "symbols/unwind/live_code.h"
#include "symbols/unwind/plain_rules.h"
#include "symbols/unwind/unwind.h"

enum { FRAME_TABLE_CAPACITY = 1 << 18, MOST_KEPT_BINARIES = 256 };
/* Most JITs make no .eh_frame. Each one that is found earns more searches. */
enum { FIRST_SEARCHES = 4, SEARCHES_EARNED = 3 };

/* What is known of the code in one mapping. */
struct mapped_code {
    struct call_frames *binary; /* NULL for generated code */
    GPtrArray *generated;       /* of struct call_frames */
    GHashTable *other_rules;    /* by address, where the binary has none */
};

struct program_stacks {
    mapping_finder *find;
    void *program;
    uint32_t pid;
    GHashTable *codes; /* by mapping */
    unsigned searches_left;
    struct frame_table table;
    GArray *new_frames;
};

/* A build runs the same few binaries again and again. Without a build id, none is known again. */
static struct call_frames *call_frames_of_binary(uint32_t pid, const struct mapping *mapping)
{
    static GHashTable *kept;
    if (!kept)
        kept = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                     call_frames_release);
    bool is_vdso = span_is(mapping->path, "[vdso]");
    struct span name = is_vdso ? mapping->path : mapping->build_id;
    g_autoptr(GBytes) key = g_bytes_new(name.start, name.length);
    struct call_frames *frames = g_hash_table_lookup(kept, key);
    if (frames)
        return g_rc_box_acquire(frames);
    int fd = mapped_file_open(pid, mapping);
    frames = fd >= 0 ? call_frames_of_file(fd) : is_vdso ? call_frames_of_vdso() : NULL;
    if (g_hash_table_size(kept) == MOST_KEPT_BINARIES)
        g_hash_table_remove_all(kept);
    if (frames && name.length > 0)
        g_hash_table_insert(kept, g_steal_pointer(&key), g_rc_box_acquire(frames));
    return frames;
}

static void free_code(gpointer data)
{
    struct mapped_code *code = data;
    g_clear_pointer(&code->binary, call_frames_release);
    g_ptr_array_unref(code->generated);
    g_hash_table_unref(code->other_rules);
    g_free(code);
}

static struct mapped_code *code_in(struct program_stacks *stacks, const struct mapping *mapping)
{
    struct mapped_code *code = g_hash_table_lookup(stacks->codes, mapping);
    if (code)
        return code;
    code = g_new(struct mapped_code, 1);
    *code = (struct mapped_code){call_frames_of_binary(stacks->pid, mapping),
                                 g_ptr_array_new_with_free_func(call_frames_release),
                                 g_hash_table_new(NULL, NULL)};
    g_hash_table_insert(stacks->codes, (gpointer)mapping, code);
    return code;
}

static const struct rule_step *generated_rule(struct program_stacks *stacks,
                                              struct mapped_code *code, uint64_t address)
{
    const struct rule_step *rule = NULL;
    for (guint i = 0; !rule && i < code->generated->len; i++)
        rule = call_frames_find(code->generated->pdata[i], address);
    if (rule || code->binary || stacks->searches_left == 0)
        return rule;
    stacks->searches_left--;
    struct call_frames *frames = live_code_find_call_frames(stacks->pid, address);
    if (!frames)
        return NULL;
    stacks->searches_left += SEARCHES_EARNED;
    g_ptr_array_add(code->generated, frames);
    return call_frames_find(frames, address);
}

static const struct rule_step *find_rule(void *context, uint64_t address, uint64_t resume)
{
    struct program_stacks *stacks = context;
    const struct mapping *mapping = stacks->find(stacks->program, address);
    if (!mapping)
        return NULL;
    struct mapped_code *code = code_in(stacks, mapping);
    const struct rule_step *rule =
        code->binary ? call_frames_find(code->binary, address - mapping->address + mapping->offset)
                     : NULL;
    rule = rule ? rule : g_hash_table_lookup(code->other_rules, GSIZE_TO_POINTER(address));
    if (rule)
        return rule;
    rule = generated_rule(stacks, code, address);
    rule = rule ? rule : live_code_plain_rule(stacks->pid, resume);
    if (rule)
        g_hash_table_insert(code->other_rules, GSIZE_TO_POINTER(address), (gpointer)rule);
    return rule ? rule : frame_pointer_rule;
}

struct program_stacks *program_stacks_new(mapping_finder *find, void *program)
{
    struct program_stacks *stacks = g_new(struct program_stacks, 1);
    *stacks = (struct program_stacks){find,
                                      program,
                                      .codes = g_hash_table_new_full(NULL, NULL, NULL, free_code),
                                      .searches_left = FIRST_SEARCHES,
                                      .table.capacity = FRAME_TABLE_CAPACITY,
                                      .new_frames =
                                          g_array_new(FALSE, FALSE, sizeof(struct taken_frame))};
    return stacks;
}

void program_stacks_free(struct program_stacks *stacks)
{
    g_hash_table_unref(stacks->codes);
    frame_table_clear(&stacks->table);
    g_array_unref(stacks->new_frames);
    g_free(stacks);
}

void program_stacks_forget(struct program_stacks *stacks, const struct mapping *mapping)
{
    g_hash_table_remove(stacks->codes, mapping);
}

static void hold_frame(const struct taken_frame *frame, void *new_frames)
{
    g_array_append_vals(new_frames, frame, 1);
}

uint32_t program_stacks_take(struct program_stacks *stacks, uint32_t pid,
                             const struct captured_stack *captured)
{
    uint64_t room[MOST_UNWOUND_CALLERS];
    stacks->pid = pid;
    struct callers callers = unwind(captured, find_rule, stacks, room);
    return frame_table_add(&stacks->table, &callers, hold_frame, stacks->new_frames);
}

void program_stacks_write(struct program_stacks *stacks, struct record_output *output,
                          struct line_owner owner)
{
    record_output_add_frames(output, owner, stacks->new_frames);
}
