#include "collect/outside/sampled_program.h"

#include "core/base/files.h"
#include "records/model.h"
#include "symbols/code_event.h"

/* The loader is done long before it has this many: the shim will not speak up any more. */
enum { MOST_UNDECIDED_SAMPLES = 65536 };

struct held_sample {
    struct taken_sample sample;
    int cpu;
};

struct held_mapping {
    struct mapping mapping;
    char *texts;
    bool has_its_file_kept;
    bool is_from_start; /* mapped by the loader, before the shim began */
};

char *mapping_keep_texts(struct mapping *mapping)
{
    GString *texts = g_string_new_len(mapping->path.start, (gssize)mapping->path.length);
    g_string_append_c(texts, '\0');
    g_string_append_len(texts, mapping->build_id.start, (gssize)mapping->build_id.length);
    mapping->path.start = texts->str;
    mapping->build_id.start = texts->str + mapping->path.length + 1;
    return g_string_free(texts, FALSE);
}

static int compare_addresses(gconstpointer left, gconstpointer right, gpointer unused)
{
    (void)unused;
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void free_mapping(gpointer held)
{
    g_free(((struct held_mapping *)held)->texts);
    g_free(held);
}

struct sampled_program *sampled_program_new(uint32_t pid, uint64_t start_us,
                                            struct record_output *output)
{
    struct sampled_program *program = g_rc_box_new(struct sampled_program);
    *program = (struct sampled_program){
        .pid = pid,
        .start_us = start_us,
        .launch_note = NO_LAUNCH_NOTE,
        .mappings = g_tree_new_full(compare_addresses, NULL, NULL, free_mapping),
        .samples = g_array_new(FALSE, FALSE, sizeof(struct held_sample)),
        .files = program_files_new(pid, start_us),
        .output = output};
    return program;
}

static void clear(gpointer data)
{
    struct sampled_program *program = data;
    sampled_program_write(program);
    g_clear_pointer(&program->stacks, program_stacks_free);
    program_files_finish(program->files, program->state == PROGRAM_OWNED ? &program->owner : NULL);
    g_tree_unref(program->mappings);
    g_array_unref(program->samples);
    g_free(program->name);
    g_free(program->executable);
}

void sampled_program_release(struct sampled_program *program)
{
    g_rc_box_release_full(program, clear);
}

/* Each keeps its time, which tells the reader which of two that overlap holds. Only those that the
 * new one hides are dropped, so that a JIT that flips its pages' rights takes no memory for it. */
static void hold(struct sampled_program *program, const struct mapping *mapping, bool is_from_start)
{
    for (GTreeNode *node; (node = g_tree_lower_bound(program->mappings, &mapping->address));) {
        struct mapping old = *(const struct mapping *)g_tree_node_value(node);
        uint64_t end = mapping->address + mapping->size, hidden = end - old.address;
        if (old.address >= end)
            break;
        struct held_mapping *held = g_tree_node_value(node);
        g_tree_steal(program->mappings, &old.address);
        if (program->stacks)
            program_stacks_forget(program->stacks, &held->mapping);
        if (hidden >= old.size || g_tree_lookup(program->mappings, &end)) {
            free_mapping(held);
            continue;
        }
        held->mapping.address = end;
        held->mapping.offset += hidden;
        held->mapping.size -= hidden;
        g_tree_insert(program->mappings, &held->mapping.address, held);
    }
    struct held_mapping *held = g_new(struct held_mapping, 1);
    *held = (struct held_mapping){*mapping, .is_from_start = is_from_start};
    held->texts = mapping_keep_texts(&held->mapping);
    g_tree_insert(program->mappings, &held->mapping.address, held);
}

static struct held_mapping *held_at(const struct sampled_program *program, uint64_t address)
{
    return (struct held_mapping *)sampled_program_find(program, address);
}

/* A program can move its code onto huge pages, at the same address. Its file still describes it.
 * Only what cannot be unloaded is sure to be the same code. */
static bool is_moved_code(const struct sampled_program *program, const struct mapping *mapping)
{
    const struct held_mapping *below = held_at(program, mapping->address);
    return below && path_is_of_memory(mapping->path.start) &&
           below == held_at(program, mapping->address + mapping->size - 1) &&
           (below->is_from_start || g_strcmp0(below->texts, program->executable) == 0);
}

static void write_mappings(struct sampled_program *program)
{
    program->is_mapped = true;
    for (GTreeNode *node = g_tree_node_first(program->mappings); node;
         node = g_tree_node_next(node))
        line_add_mapping(record_output_lines(program->output), program->owner,
                         g_tree_node_value(node));
}

/* Most short programs get no sample, and then need no mappings either. But the child of a fork is
 * named from its parent's mappings, if that has generated code. */
void sampled_program_map(struct sampled_program *program, const struct mapping *mapping)
{
    if (program->state == PROGRAM_LEFT_OUT || is_moved_code(program, mapping))
        return;
    bool is_needed =
        program_files_see_mapping(program->files, mapping) || program->samples->len > 0;
    if (program->state == PROGRAM_OWNED && !program->is_mapped && is_needed)
        write_mappings(program);
    if (program->is_mapped)
        line_add_mapping(record_output_lines(program->output), program->owner, mapping);
    if (program->awaits_executable && !path_is_of_memory(mapping->path.start)) {
        program->awaits_executable = false;
        g_free(program->executable);
        program->executable = g_strdup(mapping->path.start);
    }
    hold(program, mapping,
         program->state == PROGRAM_UNDECIDED && program->has_shim &&
             !path_is_of_memory(mapping->path.start));
}

void sampled_program_inherit(struct sampled_program *program, const struct sampled_program *parent)
{
    program->executable = g_strdup(parent->executable);
    for (GTreeNode *node = g_tree_node_first(parent->mappings); node;
         node = g_tree_node_next(node)) {
        const struct held_mapping *held = g_tree_node_value(node);
        if (held->mapping.time_us <= program->start_us)
            hold(program, &held->mapping, held->is_from_start);
    }
}

void sampled_program_list_mappings(struct sampled_program *program, uint64_t time_us)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/maps", program->pid);
    g_autofree char *listing = NULL;
    g_file_get_contents(path, &listing, NULL, NULL);
    for (struct span rest = span_of(listing); rest.length > 0;) {
        struct mapping mapping = {.time_us = time_us};
        if (!mapping_parse(&mapping, span_take(&rest, '\n')))
            continue;
        g_autofree char *texts = mapping_keep_texts(&mapping);
        const struct mapping *known = sampled_program_find(program, mapping.address);
        if (!known || strcmp(known->path.start, texts) != 0)
            sampled_program_map(program, &mapping);
    }
}

const struct mapping *sampled_program_find(const struct sampled_program *program, uint64_t address)
{
    GTreeNode *above = g_tree_upper_bound(program->mappings, &address);
    GTreeNode *node = above ? g_tree_node_previous(above) : g_tree_node_last(program->mappings);
    const struct mapping *mapping = node ? g_tree_node_value(node) : NULL;
    return mapping && address - mapping->address < mapping->size ? mapping : NULL;
}

static const struct mapping *use_mapping(void *context, uint64_t address)
{
    struct sampled_program *program = context;
    struct held_mapping *held = held_at(program, address);
    if (held && !held->has_its_file_kept)
        held->has_its_file_kept =
            program_files_see_use(program->files, program->running_pid, &held->mapping);
    return held ? &held->mapping : NULL;
}

void sampled_program_add_sample(struct sampled_program *program, const struct ring_event *event,
                                int cpu, bool with_stack)
{
    if (program->state == PROGRAM_UNDECIDED && program->samples->len == MOST_UNDECIDED_SAMPLES)
        program->state = PROGRAM_LEFT_OUT;
    if (program->state == PROGRAM_LEFT_OUT)
        return;
    struct held_sample held = {event->sample, cpu};
    program->running_pid = event->pid;
    use_mapping(program, event->sample.address);
    if (with_stack && !program->stacks)
        program->stacks = program_stacks_new(use_mapping, program);
    if (with_stack)
        held.sample.stack = program_stacks_take(program->stacks, event->pid, &event->stack);
    g_array_append_val(program->samples, held);
}

static int compare_cpus(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const struct held_sample *)left)->cpu,
                   ((const struct held_sample *)right)->cpu);
}

void sampled_program_write(struct sampled_program *program)
{
    if (program->state != PROGRAM_OWNED || program->samples->len == 0)
        return;
    if (!program->is_mapped)
        write_mappings(program);
    if (program->stacks)
        program_stacks_write(program->stacks, program->output, program->owner);
    g_array_sort(program->samples, compare_cpus);
    const struct held_sample *next = (const struct held_sample *)program->samples->data;
    for (const struct held_sample *end = next + program->samples->len; next < end;) {
        struct taken_sample samples[MOST_SAMPLES_IN_LINE];
        struct sample_batch batch = {next->cpu, .samples = samples};
        while (next < end && next->cpu == batch.cpu && batch.count < MOST_SAMPLES_IN_LINE)
            samples[batch.count++] = next++->sample;
        line_add_samples(record_output_lines(program->output), program->owner, &batch);
    }
    g_array_set_size(program->samples, 0);
}
