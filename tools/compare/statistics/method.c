#include "compare/statistics/method.h"

#include "compare/statistics/paired.h"
#include "compare/statistics/significance.h"
#include "records/runs.h"

enum method method_choose(const struct dataset *base, const struct dataset *new)
{
    uint64_t versus = runs_versus(base->runs);
    return versus && versus == runs_versus(new->runs) ? METHOD_PAIRED : METHOD_SEPARATE;
}

estimator *method_estimator(enum method method)
{
    static estimator *const estimators[METHOD_COUNT] = {
        [METHOD_SEPARATE] = estimate_separate, [METHOD_PAIRED] = estimate_paired};
    return estimators[method];
}
