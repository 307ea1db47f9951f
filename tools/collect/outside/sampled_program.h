/* One program's samples and mappings, held until we know whose record they belong to. */
#pragma once

#include "collect/outside/launch_notes.h"
#include "collect/outside/program_files.h"
#include "collect/outside/program_stacks.h"

struct sampled_program {
    enum {
        PROGRAM_UNDECIDED, /* just after its exec */
        PROGRAM_OWNED,
        PROGRAM_LEFT_OUT, /* excluded, sampled by itself, or another run's */
    } state;
    struct line_owner owner; /* while it is undecided, the one that it would have without a shim */
    uint64_t parent_id;      /* of the nearest process that has an owner */
    uint32_t pid;
    uint64_t start_us;
    uint64_t launch_note;          /* its offset, or NO_LAUNCH_NOTE */
    char *name;                    /* as the kernel cuts it */
    char *executable;              /* its path, or NULL */
    bool awaits_executable;        /* after an exec, the kernel maps it first */
    GTree *mappings;               /* of struct mapping, by address */
    bool has_shim;                 /* among its mappings */
    bool is_mapped;                /* its mappings are written, and so is each new one */
    GArray *samples;               /* not yet written */
    struct program_stacks *stacks; /* NULL until a sample has one */
    struct program_files *files;
    uint32_t running_pid; /* at the last sample: its own, or a fork's that works as a part of it */
    struct record_output *output;
};

/* They are counted with g_rc_box_acquire(). */
struct sampled_program *sampled_program_new(uint32_t pid, uint64_t start_us,
                                            struct record_output *output);
/* The last release writes what is left. */
void sampled_program_release(struct sampled_program *program);

void sampled_program_map(struct sampled_program *program, const struct mapping *mapping);
/* Takes those that the other had at its own start, as the child of a fork does. */
void sampled_program_inherit(struct sampled_program *program, const struct sampled_program *parent);
/* From /proc, where the kernel's notices may have been lost. */
void sampled_program_list_mappings(struct sampled_program *program, uint64_t time_us);
/* NULL if nothing is mapped there. */
const struct mapping *sampled_program_find(const struct sampled_program *program, uint64_t address);

void sampled_program_add_sample(struct sampled_program *program, const struct ring_event *event,
                                int cpu, bool with_stack);
/* Only one that is owned writes anything. */
void sampled_program_write(struct sampled_program *program);

/* Points the mapping's texts to a copy, which is returned. The path ends with a NUL. */
char *mapping_keep_texts(struct mapping *mapping);
