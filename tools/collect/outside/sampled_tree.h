/* Follows a tree's processes through the kernel's notices, and gives each sample to its record. */
#pragma once

#include "collect/outside/sampled_program.h"
#include "core/ring/sample_source.h"

struct sampled_tree;

/* Its lines go to a new file in the folder. */
struct sampled_tree *sampled_tree_new(const struct launch *launch,
                                      const struct sample_source *source);
/* Writes what is left, and frees it. */
void sampled_tree_finish(struct sampled_tree *tree);

/* Events come in the order of time. */
void sampled_tree_take(struct sampled_tree *tree, const struct ring_event *event, int cpu);
void sampled_tree_note_loss(struct sampled_tree *tree, uint64_t count, int cpu);
/* Writes the samples that have waited for a while. */
void sampled_tree_flush(struct sampled_tree *tree);
