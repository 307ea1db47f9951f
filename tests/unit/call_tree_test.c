#include "unit.h"

#include "render/call_tree.h"

enum { RARE_CALLERS = 5000, HOT_AMOUNT = 100000, MOST_NODES = 100 };

static void add(struct call_tree *tree, struct pool *pool, const char *path, double amount)
{
    g_auto(GStrv) names = g_strsplit(path, ";", -1);
    const struct frame *stack = NULL;
    for (char **name = names; *name; name++)
        stack = frame_intern(pool, stack, pool_intern_string(pool, *name), NULL);
    call_tree_add(tree, NULL, stack,
                  (struct call_tally){.amounts = {amount, 1}, .importance = amount});
}

static double amount_at(const struct call_tree *tree, const char *path)
{
    double amount = 0;
    for (guint i = 0; i < tree->tallies->len; i++) {
        const struct call_tally *tally = tree->tallies->pdata[i];
        g_autoptr(GString) names = g_string_new(NULL);
        for (const struct call_node *node = tally->node; node->caller; node = node->caller)
            g_string_prepend_c(g_string_prepend(names, tree->names->pdata[node->name]), ';');
        amount += strcmp(names->str + 1, path) == 0 ? tally->amounts[0] : 0;
    }
    return amount;
}

TEST(folding_keeps_hot_stacks_and_the_own_amount_of_each_function)
{
    struct pool *pool = pool_new(NULL);
    struct call_tree *tree = call_tree_new();
    add(tree, pool, "main;hot;copy", HOT_AMOUNT);
    for (int i = 0; i < RARE_CALLERS; i++) {
        g_autofree char *path = g_strdup_printf("main;rare%d;inner;%s", i, i % 2 ? "copy" : "hash");
        add(tree, pool, path, 1);
    }
    tree = call_tree_fold(tree, MOST_NODES);
    assert_true(tree->nodes->len <= MOST_NODES && tree->folded_share > 0);
    assert_int_equal(amount_at(tree, "main;hot;copy"), HOT_AMOUNT);
    assert_int_equal(amount_at(tree, "main;" FOLDED_FRAME ";copy"), RARE_CALLERS / 2);
    assert_int_equal(amount_at(tree, "main;" FOLDED_FRAME ";hash"), RARE_CALLERS / 2);
    call_tree_free(tree);
    pool_free(pool);
}

RUN_TESTS(cmocka_unit_test(folding_keeps_hot_stacks_and_the_own_amount_of_each_function))
