/* The metrics of config/metrics.ini, which is part of the program. */
#pragma once

#include "table/measures.h"

struct built_in_metric {
    const char *name, *title;
    enum unit unit;
    char **formulas;
    char **x86_formulas; /* NULL if they are the same */
};

/* In the file's order, up to one without a name. They last as long as the process. */
const struct built_in_metric *built_in_metrics(void);

/* Those for the CPUs of the dataset. NULL if they differ, and it has both kinds. */
char *const *built_in_formulas(const struct built_in_metric *metric, const struct dataset *dataset);
