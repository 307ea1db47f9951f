/* Which statistics suit two sets of records. */
#pragma once

#include "compare/statistics/estimate.h"
#include "records/dataset.h"

enum method {
    METHOD_SEPARATE, /* the sides ran at different times, so their repeats do not pair */
    METHOD_PAIRED,   /* each repeat is a round of `versus`, in which both ran */
    METHOD_COUNT
};

enum method method_choose(const struct dataset *base, const struct dataset *new);

estimator *method_estimator(enum method method);
