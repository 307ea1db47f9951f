/* Arithmetic on names: + - * / and parentheses. */
#pragma once

#include <glib.h>

/* Names hold dashes, so a minus between two needs a space; any other name can be quoted. */
struct expression {
    GArray *steps;
    GPtrArray *names; /* each once */
};

gboolean expression_parse(struct expression *expression, const char *text, GError **error);
void expression_clear(struct expression *expression);

/* `values` has one for each name. NAN where one of them is, or after a division by zero. */
double expression_evaluate(const struct expression *expression, const double *values);
