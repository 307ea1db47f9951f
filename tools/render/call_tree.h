/* Stacks that are merged by their names, for a flame graph. */
#pragma once

#include "records/frame.h"

/* Stands for the callers that call_tree_fold() took out. */
#define FOLDED_FRAME "[folded]"

struct call_node {
    const struct call_node *caller; /* NULL in the root, which is no function */
    guint name;                     /* among the tree's names */
    guint index;                    /* above its caller's */
};

/* What one part of the records, such as a test, has in one stack. */
struct call_tally {
    const struct call_node *node;
    guint part;
    double amounts[2]; /* their meaning is the caller's */
    double importance; /* the least important stacks are folded first */
};

struct call_tree {
    GPtrArray *names, *nodes, *tallies;
    double folded_share; /* calls with less of all the importance were folded; 0 if none was */

    struct pool *pool;
    GHashTable *name_indexes, *known_nodes, *known_tallies;
};

struct call_tree *call_tree_new(void);
void call_tree_free(struct call_tree *tree);
typedef struct call_tree CallTree;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallTree, call_tree_free)

/* Sets the tally's node itself. `outermost` is a name to go before the stack, or NULL. Names must
 * outlast the tree. */
void call_tree_add(struct call_tree *tree, const char *outermost, const struct frame *stack,
                   struct call_tally tally);

/* Takes over the tree, and returns one of about `most_nodes` at most. A folded stack keeps its
 * important callers and its innermost function, so each function's own amounts stay exact. */
struct call_tree *call_tree_fold(struct call_tree *tree, guint most_nodes);
