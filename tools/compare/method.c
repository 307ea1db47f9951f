#include "compare/method.h"

#include "compare/significance.h"

enum method method_choose(const struct dataset *base, const struct dataset *new)
{
    (void)base;
    (void)new;
    return METHOD_SEPARATE;
}

estimator *method_estimator(enum method method)
{
    static estimator *const estimators[METHOD_COUNT] = {[METHOD_SEPARATE] = estimate_separate};
    return estimators[method];
}
