#include "table/expression.h"

#include "support/messages.h"

#include <math.h>

enum { DEEPEST_NESTING = 64 };

/* In reverse Polish order. */
struct step {
    char operation; /* one of "+-*" and "/", or 'n' for a name and '0' for a number */
    guint name;
    double number;
};

struct parser {
    const char *next;
    struct expression *expression;
    int depth;
    GError **error;
};

static char peek(struct parser *parser)
{
    while (g_ascii_isspace(*parser->next))
        parser->next++;
    return *parser->next;
}

static gboolean expected(struct parser *parser, const char *what)
{
    if (!peek(parser))
        return refuse(parser->error, "expected %s at the end", what);
    return refuse(parser->error, "expected %s at '%.24s'", what, parser->next);
}

static gboolean emit(struct parser *parser, struct step step)
{
    g_array_append_val(parser->expression->steps, step);
    return TRUE;
}

static gboolean emit_name(struct parser *parser, const char *start, size_t length)
{
    GPtrArray *names = parser->expression->names;
    g_autofree char *name = g_strndup(start, length);
    guint index = names->len;
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, &index))
        g_ptr_array_add(names, g_steal_pointer(&name));
    return emit(parser, (struct step){'n', .name = index});
}

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || (text[length] && strchr("_.:=", text[length])) ||
           (text[length] == '-' && g_ascii_isalnum(text[length + 1])))
        length++;
    return length;
}

static gboolean parse_level(struct parser *parser, const char *operators);

static gboolean parse_operand(struct parser *parser)
{
    char first = peek(parser);
    const char *start = parser->next;
    if (first == '(' || first == '-') {
        if (++parser->depth > DEEPEST_NESTING)
            return refuse(parser->error, "it is nested more than %d deep", DEEPEST_NESTING);
        parser->next++;
        gboolean good = first == '(' ? parse_level(parser, "+-")
                                     : emit(parser, (struct step){'0', .number = 0}) &&
                                           parse_operand(parser) &&
                                           emit(parser, (struct step){.operation = '-'});
        parser->depth--;
        if (good && first == '(' && peek(parser) != ')')
            return expected(parser, "')'");
        parser->next += good && first == '(';
        return good;
    }
    if (first == '"' || first == '\'') {
        const char *close = strchr(start + 1, first);
        if (!close)
            return refuse(parser->error, "a quote is never closed");
        parser->next = close + 1;
        return emit_name(parser, start + 1, (size_t)(close - start - 1));
    }
    if (g_ascii_isalpha(first) || first == '_') {
        parser->next += name_length(start);
        return emit_name(parser, start, (size_t)(parser->next - start));
    }
    double number = g_ascii_strtod(start, (char **)&parser->next);
    return parser->next > start ? emit(parser, (struct step){'0', .number = number})
                                : expected(parser, "an event, a number or '('");
}

static gboolean parse_level(struct parser *parser, const char *operators)
{
    for (char operation = 0;; parser->next++) {
        if (!(operators[0] == '+' ? parse_level(parser, "*/") : parse_operand(parser)))
            return FALSE;
        if (operation)
            emit(parser, (struct step){.operation = operation});
        operation = peek(parser);
        if (!operation || !strchr(operators, operation))
            return TRUE;
    }
}

gboolean expression_parse(struct expression *expression, const char *text, GError **error)
{
    *expression = (struct expression){g_array_new(FALSE, FALSE, sizeof(struct step)),
                                      g_ptr_array_new_with_free_func(g_free)};
    struct parser parser = {text, expression, 0, error};
    if (parse_level(&parser, "+-") && (!peek(&parser) || expected(&parser, "+, -, * or /")))
        return TRUE;
    expression_clear(expression);
    return FALSE;
}

void expression_clear(struct expression *expression)
{
    g_clear_pointer(&expression->steps, g_array_unref);
    g_clear_pointer(&expression->names, g_ptr_array_unref);
}

static double apply(char operation, double left, double right)
{
    switch (operation) {
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '*':
        return left * right;
    default:
        return right == 0 ? NAN : left / right;
    }
}

double expression_evaluate(const struct expression *expression, const double *values)
{
    /* Each level of nesting can leave a sum and a product waiting. */
    double stack[2 * DEEPEST_NESTING + 4] = {0};
    size_t height = 0;
    for (guint i = 0; i < expression->steps->len; i++) {
        const struct step *step = &g_array_index(expression->steps, struct step, i);
        if (step->operation == 'n' || step->operation == '0') {
            stack[height++] = step->operation == 'n' ? values[step->name] : step->number;
        } else if (height >= 2) {
            height--;
            stack[height - 1] = apply(step->operation, stack[height - 1], stack[height]);
        }
    }
    return isfinite(stack[0]) ? stack[0] : NAN;
}
