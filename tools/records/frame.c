#include "records/frame.h"

#include "records/model.h"

const struct frame *frame_intern(struct pool *pool, const struct frame *caller, const char *symbol,
                                 const char *module)
{
    return pool_intern(pool, &(struct frame){caller, symbol, module}, sizeof(struct frame));
}

bool frame_is_function(const struct frame *frame)
{
    return frame->module || (g_strcmp0(frame->symbol, CUT_FRAME) != 0 &&
                             g_strcmp0(frame->symbol, KERNEL_FRAME) != 0);
}

const char *frame_name(const struct frame *frame)
{
    if (frame->symbol || !frame->module)
        return frame->symbol ? frame->symbol : "(unknown)";
    g_autofree char *name = g_strdup_printf(frame->module[0] == '[' ? "%s" : "[%s]", frame->module);
    return g_intern_string(name);
}

bool stack_is_cut(const struct frame *stack)
{
    while (stack->caller)
        stack = stack->caller;
    return !frame_is_function(stack);
}

char *stack_spelling(const struct frame *stack)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (; stack; stack = stack->caller)
        g_ptr_array_add(names, (gpointer)frame_name(stack));
    GString *spelling = g_string_new(NULL);
    for (guint i = names->len; i-- > 0;) {
        gsize start = spelling->len;
        g_strdelimit(g_string_append(spelling, names->pdata[i])->str + start, ";", ':');
        g_string_append(spelling, i > 0 ? ";" : "");
    }
    return g_string_free(spelling, FALSE);
}

static size_t depth_of(const struct frame *stack)
{
    size_t depth = 0;
    for (; stack; stack = stack->caller)
        depth++;
    return depth;
}

int stack_compare(const struct frame *left, const struct frame *right)
{
    size_t left_depth = depth_of(left), right_depth = depth_of(right);
    int order = COMPARE(left_depth, right_depth);
    for (; left && left_depth > right_depth; left_depth--)
        left = left->caller;
    for (; right && right_depth > left_depth; right_depth--)
        right = right->caller;
    const struct frame *left_outermost = NULL, *right_outermost = NULL;
    for (; left && right && left != right; left = left->caller, right = right->caller) {
        if (strcmp(frame_name(left), frame_name(right)) != 0) {
            left_outermost = left;
            right_outermost = right;
        }
    }
    return left_outermost ? strcmp(frame_name(left_outermost), frame_name(right_outermost)) : order;
}
