#include "collect/outside/sampled_tree.h"

#include "collect/outside/shimless.h"
#include "core/base/files.h"
#include "core/base/json_text.h"
#include "core/machine/topology.h"
#include "core/ring/name_tag.h"

/* Fewer and longer lines are smaller. */
enum { FLUSH_PERIOD_US = 500000 };

struct process {
    /* Until it execs or names a record, the child of a fork works as a part of its parent. */
    struct sampled_program *program;
    uint64_t forked_us;
    uint64_t launch_note; /* of the program that it is about to exec */
    unsigned threads;
    bool is_renaming_back; /* after a name tag */
    bool is_in_nested_run; /* which samples it too, or is about to start those that it samples */
};

struct sampled_tree {
    const struct setup *setup;
    struct handoff handoff;
    char *event;
    uint64_t rate_hz;
    uint32_t stack_bytes; /* 0 without stacks */
    struct record_output output;
    GHashTable *processes; /* by pid */
    struct launch_notes notes;
    GHashTable *spawning; /* by thread, the launch note of its next child */
    /* Losses belong to no program, and are written with the latest that has an owner. */
    struct line_owner latest;
    struct sample_batch losses;
    uint64_t flushed_us;
};

static void free_process(gpointer process)
{
    sampled_program_release(((struct process *)process)->program);
    g_free(process);
}

static struct process *find_process(const struct sampled_tree *tree, uint32_t pid)
{
    return g_hash_table_lookup(tree->processes, GUINT_TO_POINTER(pid));
}

static struct process *add_process(struct sampled_tree *tree, uint32_t pid, uint64_t time_us,
                                   struct sampled_program *program)
{
    struct process *process = g_new(struct process, 1);
    *process = (struct process){program, time_us, NO_LAUNCH_NOTE, .threads = 1};
    g_hash_table_insert(tree->processes, GUINT_TO_POINTER(pid), process);
    return process;
}

struct sampled_tree *sampled_tree_new(const struct launch *launch,
                                      const struct sample_source *source)
{
    TEXT_ON_STACK(event, EVENT_LONGEST_NAME + 8);
    sample_source_add_name(&event, source);
    struct sampled_tree *tree = g_new(struct sampled_tree, 1);
    *tree =
        (struct sampled_tree){launch->setup,
                              launch->handoff,
                              g_strdup(event.data),
                              source->rate_hz,
                              source->stack_bytes,
                              record_output_create(launch, "samples", machine_new_id()),
                              .processes = g_hash_table_new_full(NULL, NULL, NULL, free_process),
                              .notes = launch_notes_create(launch),
                              .spawning = g_hash_table_new(NULL, NULL)};
    for (size_t i = 0; i < source->target.cpu_count; i++)
        topology_add_line(record_output_lines(&tree->output), launch->setup->machine.host,
                          source->target.cpus[i], "/sys");
    record_output_flush(&tree->output);
    return tree;
}

/* `until_us` is 0 unless sampling ends before the program does. */
static void write_sampling_line(struct sampled_tree *tree, struct line_owner owner,
                                uint64_t until_us)
{
    struct text *line = record_output_lines(&tree->output);
    line_begin(line, LINE_SAMPLING, owner);
    json_put_string(line, "event", tree->event);
    json_put_number(line, "rate_hz", tree->rate_hz);
    if (tree->stack_bytes) {
        json_put_string(line, "stacks", STACKS_UNWOUND);
        json_put_number(line, "stack_bytes", tree->stack_bytes);
    }
    if (until_us)
        json_put_number(line, "until_us", until_us);
    line_end(line);
}

static void own(struct sampled_tree *tree, struct sampled_program *program, struct line_owner owner)
{
    program->state = PROGRAM_OWNED;
    tree->latest = program->owner = owner;
    write_sampling_line(tree, owner, 0);
}

static uint64_t nearest_id(const struct sampled_program *program)
{
    return program->state == PROGRAM_OWNED ? program->owner.id : program->parent_id;
}

static void replace_program(struct process *process, struct sampled_program *program)
{
    sampled_program_release(process->program);
    process->program = program;
}

static void take_exec(struct sampled_tree *tree, struct process *process,
                      const struct ring_event *event)
{
    const struct sampled_program *before = process->program;
    bool is_same_process = before->pid == event->pid && before->state == PROGRAM_OWNED;
    /* Its one record holds all that it execs. */
    if (event->pid == tree->handoff.counted_outside) {
        if (!is_same_process)
            own(tree, process->program, (struct line_owner){tree->handoff.id, 0});
        process->program->awaits_executable = true;
        return;
    }
    struct sampled_program *program =
        sampled_program_new(event->pid, event->time_ns / 1000, &tree->output);
    program->state = process->is_in_nested_run ? PROGRAM_LEFT_OUT : PROGRAM_UNDECIDED;
    program->name = g_strdup(event->name);
    program->awaits_executable = true;
    program->launch_note = process->launch_note;
    process->launch_note = NO_LAUNCH_NOTE;
    program->parent_id = is_same_process ? before->parent_id : nearest_id(before);
    program->owner = is_same_process
                         ? (struct line_owner){before->owner.id, before->owner.program + 1}
                         : (struct line_owner){machine_new_id(), 0};
    replace_program(process, program);
}

static void take_tag(struct sampled_tree *tree, struct process *process, uint32_t pid,
                     const struct line_owner *owner)
{
    const struct sampled_program *before = process->program;
    if (before->pid != pid || before->state != PROGRAM_UNDECIDED) {
        struct sampled_program *program =
            sampled_program_new(pid, process->forked_us, &tree->output);
        program->parent_id = nearest_id(before);
        sampled_program_inherit(program, before);
        replace_program(process, program);
    }
    if (owner)
        own(tree, process->program, *owner);
    else
        process->program->state = PROGRAM_LEFT_OUT;
}

static void take_rename(struct sampled_tree *tree, struct process *process,
                        const struct ring_event *event)
{
    struct line_owner owner;
    enum name_kind kind = name_tag_decode(event->name, tree->handoff.run, &owner);
    bool names_record = kind == NAME_TAG_OF_RUN || kind == NAME_TAG_OF_OTHER_RUN;
    if (kind == NAME_LAUNCH_OF_RUN && owner.program == LAUNCH_BY_SPAWN)
        g_hash_table_insert(tree->spawning, GUINT_TO_POINTER(event->tid),
                            GSIZE_TO_POINTER(owner.id));
    else if (kind == NAME_LAUNCH_OF_RUN)
        process->launch_note = owner.id;
    else if (names_record && owner.id == NAME_TAG_SAMPLER_ID)
        process->is_in_nested_run = true;
    else if (names_record && owner.id == NAME_TAG_UNRECORDED_ID)
        process->program->has_shim = kind != NAME_TAG_OF_RUN;
    else if (names_record)
        take_tag(tree, process, event->pid, kind == NAME_TAG_OF_RUN ? &owner : NULL);
    else if (kind == NAME_PLAIN && !process->is_renaming_back &&
             process->program->state == PROGRAM_OWNED)
        line_add_thread_name(record_output_lines(&tree->output), process->program->owner,
                             event->time_ns / 1000, event->tid, event->name);
    process->is_renaming_back = kind != NAME_PLAIN;
}

static void take_mapping(const struct sampled_tree *tree, struct sampled_program *program,
                         const struct mapping *mapping)
{
    program->has_shim |=
        g_str_has_prefix(path_base_name(mapping->path.start), path_base_name(tree->setup->library));
    sampled_program_map(program, mapping);
}

/* The loader maps a preload first. A program that runs its own code without it has no shim. */
static void take_sample(struct sampled_tree *tree, struct sampled_program *program,
                        const struct ring_event *event, int cpu)
{
    const struct mapping *code = program->state == PROGRAM_UNDECIDED && !program->has_shim
                                     ? sampled_program_find(program, event->sample.address)
                                     : NULL;
    if (code && !g_str_has_prefix(path_base_name(code->path.start), "ld-")) {
        if (shimless_add_start(record_output_lines(&tree->output), tree->setup, &tree->handoff,
                               &tree->notes, program))
            own(tree, program, program->owner);
        else
            program->state = PROGRAM_LEFT_OUT;
    }
    sampled_program_add_sample(program, event, cpu, tree->stack_bytes > 0);
}

static void take_fork(struct sampled_tree *tree, const struct ring_event *event)
{
    struct process *parent = find_process(tree, event->parent_pid);
    if (!parent)
        return;
    if (event->pid == event->parent_pid) {
        parent->threads++;
        return;
    }
    struct process *child =
        add_process(tree, event->pid, event->time_ns / 1000, g_rc_box_acquire(parent->program));
    child->is_in_nested_run = parent->is_in_nested_run;
    gpointer note;
    if (g_hash_table_steal_extended(tree->spawning, GUINT_TO_POINTER(event->parent_tid), NULL,
                                    &note))
        child->launch_note = GPOINTER_TO_SIZE(note);
}

/* The command itself, or a process whose fork was among the notices that were lost. */
static struct process *add_newcomer(struct sampled_tree *tree, const struct ring_event *event)
{
    uint64_t time_us = event->time_ns / 1000;
    struct sampled_program *program = sampled_program_new(event->pid, time_us, &tree->output);
    program->owner.id = machine_new_id();
    if (event->kind != RING_EXEC) {
        program->has_shim = true;
        sampled_program_list_mappings(program, time_us);
    }
    return add_process(tree, event->pid, time_us, program);
}

void sampled_tree_take(struct sampled_tree *tree, const struct ring_event *event, int cpu)
{
    struct process *process = find_process(tree, event->pid);
    if (!process && (event->kind == RING_EXEC || event->kind == RING_RENAME))
        process = add_newcomer(tree, event);
    if (event->kind == RING_FORK)
        take_fork(tree, event);
    else if (event->kind == RING_THROTTLE)
        tree->losses.throttled++;
    else if (!process)
        tree->losses.lost += event->kind == RING_SAMPLE;
    else if (event->kind == RING_SAMPLE)
        take_sample(tree, process->program, event, cpu);
    else if (event->kind == RING_MAPPING)
        take_mapping(tree, process->program, &event->mapping);
    else if (event->kind == RING_EXEC)
        take_exec(tree, process, event);
    else if (event->kind == RING_RENAME)
        take_rename(tree, process, event);
    else if (event->kind == RING_EXIT && --process->threads == 0)
        g_hash_table_remove(tree->processes, GUINT_TO_POINTER(event->pid));
}

static void each_program(struct sampled_tree *tree,
                         void (*visit)(struct sampled_tree *tree, struct sampled_program *program))
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, tree->processes);
    for (gpointer pid, process; g_hash_table_iter_next(&all, &pid, &process);) {
        struct sampled_program *program = ((struct process *)process)->program;
        if (program->state == PROGRAM_OWNED && program->pid == GPOINTER_TO_UINT(pid))
            visit(tree, program);
    }
}

static void list_mappings(struct sampled_tree *tree, struct sampled_program *program)
{
    (void)tree;
    sampled_program_list_mappings(program, (uint64_t)g_get_monotonic_time());
}

void sampled_tree_note_loss(struct sampled_tree *tree, uint64_t count, int cpu)
{
    tree->losses.lost += count;
    tree->losses.cpu = cpu;
    each_program(tree, list_mappings);
}

static void write_losses(struct sampled_tree *tree)
{
    if (!tree->latest.id || (!tree->losses.lost && !tree->losses.throttled))
        return;
    line_add_samples(record_output_lines(&tree->output), tree->latest, &tree->losses);
    tree->losses = (struct sample_batch){0};
}

void sampled_tree_flush(struct sampled_tree *tree)
{
    uint64_t now_us = (uint64_t)g_get_monotonic_time();
    if (now_us < tree->flushed_us + FLUSH_PERIOD_US)
        return;
    tree->flushed_us = now_us;
    GHashTableIter all;
    g_hash_table_iter_init(&all, tree->processes);
    for (gpointer process; g_hash_table_iter_next(&all, NULL, &process);)
        sampled_program_write(((struct process *)process)->program);
    write_losses(tree);
    record_output_flush(&tree->output);
}

static void note_outliving(struct sampled_tree *tree, struct sampled_program *program)
{
    write_sampling_line(tree, program->owner, (uint64_t)g_get_monotonic_time());
}

void sampled_tree_finish(struct sampled_tree *tree)
{
    each_program(tree, note_outliving);
    g_hash_table_unref(tree->processes);
    g_hash_table_unref(tree->spawning);
    launch_notes_remove(&tree->notes);
    write_losses(tree);
    record_output_close(&tree->output);
    g_free(tree->event);
    g_free(tree);
}
