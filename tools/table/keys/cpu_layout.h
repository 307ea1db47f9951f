/* Where each recorded CPU lies in its machine, in perf's words. */
#pragma once

#include "records/dataset.h"

enum cpu_level { LEVEL_CORE, LEVEL_CLUSTER, LEVEL_CACHE, LEVEL_DIE, LEVEL_SOCKET, LEVEL_NODE };

enum { DEEPEST_CACHE = 4 };

struct cpu_place {
    const char *host;
    int cpu, socket, die, cluster, node;
    int core;                         /* distinct within the die, which sysfs's id is not */
    int first_sibling;                /* of the core's CPUs; -1 if unknown */
    int last_cache;                   /* the highest level; 0 if unknown */
    int cache_ids[DEEPEST_CACHE + 1]; /* by level, the first CPU that shares it; -1 for none */
    bool left_out;                    /* by `stat -C` */
    bool disputed;                    /* another line places it elsewhere */
};

/* A new array of struct cpu_place, by host and CPU. */
GArray *cpu_layout_read(const struct dataset *dataset);
/* NULL for a CPU that has no topology line. `host` is interned. */
const struct cpu_place *cpu_layout_find(const GArray *layout, const char *host, int cpu);

/* A new string such as "S0-D0-CLS4". A `cache_level` of 0 means the CPU's last level. */
char *cpu_place_label(const struct cpu_place *place, enum cpu_level level, int cache_level);
