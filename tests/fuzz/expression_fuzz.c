/* The arithmetic of [metrics]. */
#include "fuzz.h"
#include "table/expression.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_string(data, size);
    g_autoptr(GError) error = NULL;
    struct expression expression;
    bool good = expression_parse(&expression, text, &error);
    g_assert_true(good == !error);
    if (good) {
        g_autofree double *values = g_new0(double, expression.names->len);
        expression_evaluate(&expression, values);
    }
    expression_clear(&expression);
    return 0;
}
