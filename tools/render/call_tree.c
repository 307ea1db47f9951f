#include "render/call_tree.h"

static const double FIRST_FOLDED_SHARE = 1e-6, LAST_FOLDED_SHARE = 0.01;

static guint hash_node(gconstpointer key)
{
    const struct call_node *node = key;
    return g_direct_hash(node->caller) * 1000003 + node->name;
}

static gboolean nodes_equal(gconstpointer a, gconstpointer b)
{
    const struct call_node *left = a, *right = b;
    return left->caller == right->caller && left->name == right->name;
}

static guint hash_tally(gconstpointer key)
{
    const struct call_tally *tally = key;
    return tally->node->index * 1000003 + tally->part;
}

static gboolean tallies_equal(gconstpointer a, gconstpointer b)
{
    const struct call_tally *left = a, *right = b;
    return left->node == right->node && left->part == right->part;
}

static guint index_of_name(struct call_tree *tree, const char *name)
{
    gpointer index;
    if (g_hash_table_lookup_extended(tree->name_indexes, name, NULL, &index))
        return GPOINTER_TO_UINT(index);
    g_hash_table_insert(tree->name_indexes, (gpointer)name, GUINT_TO_POINTER(tree->names->len));
    g_ptr_array_add(tree->names, (gpointer)name);
    return tree->names->len - 1;
}

static const struct call_node *callee_of(struct call_tree *tree, const struct call_node *caller,
                                         const char *name)
{
    struct call_node wanted = {caller, index_of_name(tree, name), tree->nodes->len};
    struct call_node *node = g_hash_table_lookup(tree->known_nodes, &wanted);
    if (!node) {
        node = pool_take(tree->pool, sizeof *node);
        *node = wanted;
        g_hash_table_add(tree->known_nodes, node);
        g_ptr_array_add(tree->nodes, node);
    }
    return node;
}

struct call_tree *call_tree_new(void)
{
    struct call_tree *tree = g_new(struct call_tree, 1);
    *tree = (struct call_tree){g_ptr_array_new(),
                               g_ptr_array_new(),
                               g_ptr_array_new(),
                               .pool = pool_new(NULL),
                               .name_indexes = g_hash_table_new(g_str_hash, g_str_equal),
                               .known_nodes = g_hash_table_new(hash_node, nodes_equal),
                               .known_tallies = g_hash_table_new(hash_tally, tallies_equal)};
    callee_of(tree, NULL, "all");
    return tree;
}

void call_tree_free(struct call_tree *tree)
{
    g_ptr_array_unref(tree->names);
    g_ptr_array_unref(tree->nodes);
    g_ptr_array_unref(tree->tallies);
    g_hash_table_unref(tree->name_indexes);
    g_hash_table_unref(tree->known_nodes);
    g_hash_table_unref(tree->known_tallies);
    pool_free(tree->pool);
    g_free(tree);
}

static void add_tally(struct call_tree *tree, const struct call_tally *tally)
{
    struct call_tally *sum = g_hash_table_lookup(tree->known_tallies, tally);
    if (!sum) {
        sum = pool_take(tree->pool, sizeof *sum);
        *sum = (struct call_tally){tally->node, .part = tally->part};
        g_hash_table_add(tree->known_tallies, sum);
        g_ptr_array_add(tree->tallies, sum);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(sum->amounts); i++)
        sum->amounts[i] += tally->amounts[i];
    sum->importance += tally->importance;
}

void call_tree_add(struct call_tree *tree, const char *outermost, const struct frame *stack,
                   struct call_tally tally)
{
    g_autoptr(GPtrArray) names = g_ptr_array_sized_new(64);
    for (; stack; stack = stack->caller)
        g_ptr_array_add(names, (gpointer)frame_name(stack));
    if (outermost)
        g_ptr_array_add(names, (gpointer)outermost);
    tally.node = tree->nodes->pdata[0];
    for (guint i = names->len; i-- > 0;)
        tally.node = callee_of(tree, tally.node, names->pdata[i]);
    add_tally(tree, &tally);
}

/* A new array: for each node, its own importance and that of all its callees. */
static double *total_importances(const struct call_tree *tree)
{
    double *totals = g_new0(double, tree->nodes->len);
    for (guint i = 0; i < tree->tallies->len; i++) {
        const struct call_tally *tally = tree->tallies->pdata[i];
        totals[tally->node->index] += tally->importance;
    }
    for (guint i = tree->nodes->len - 1; i > 0; i--)
        totals[((const struct call_node *)tree->nodes->pdata[i])->caller->index] += totals[i];
    return totals;
}

static struct call_tree *folded_below(const struct call_tree *tree, const double *totals,
                                      double share)
{
    struct call_tree *folded = call_tree_new();
    double least = share * totals[0];
    /* What became of each node: itself, or the mark that stands for it. */
    g_autofree const struct call_node **images = g_new(const struct call_node *, tree->nodes->len);
    images[0] = folded->nodes->pdata[0];
    for (guint i = 1; i < tree->nodes->len; i++) {
        const struct call_node *node = tree->nodes->pdata[i], *caller = images[node->caller->index];
        const char *name = totals[i] >= least ? tree->names->pdata[node->name] : FOLDED_FRAME;
        images[i] = totals[node->caller->index] >= least ? callee_of(folded, caller, name) : caller;
    }
    for (guint i = 0; i < tree->tallies->len; i++) {
        struct call_tally tally = *(const struct call_tally *)tree->tallies->pdata[i];
        const struct call_node *node = tally.node, *image = images[node->index];
        tally.node = totals[node->index] >= least
                         ? image
                         : callee_of(folded, image, tree->names->pdata[node->name]);
        add_tally(folded, &tally);
    }
    folded->folded_share = share;
    return folded;
}

struct call_tree *call_tree_fold(struct call_tree *tree, guint most_nodes)
{
    if (tree->nodes->len <= most_nodes)
        return tree;
    g_autoptr(CallTree) whole = tree;
    g_autofree double *totals = total_importances(whole);
    struct call_tree *folded = folded_below(whole, totals, FIRST_FOLDED_SHARE);
    while (folded->nodes->len > most_nodes && folded->folded_share < LAST_FOLDED_SHARE) {
        double share = 2 * folded->folded_share;
        call_tree_free(folded);
        folded = folded_below(whole, totals, share);
    }
    return folded;
}
