#include "primitives/next.h"

#include <stdatomic.h>

/* Arrays, not pointers: the loader then has nothing to relocate here in every process. */
#define NEXT_NAME(name) #name,
static const char names[NEXT_COUNT][24] = {NEXT_FUNCTIONS(NEXT_NAME) NEXT_OLD_FUNCTIONS(NEXT_NAME)};

static void *_Atomic functions[NEXT_COUNT];
static atomic_bool is_known[NEXT_COUNT];

void *next_function(enum next_function function)
{
    if (!is_known[function]) {
        functions[function] = loaded_objects_next_function(names[function]);
        is_known[function] = true;
    }
    return functions[function];
}

void next_find_all(void)
{
    for (enum next_function function = 0; function < NEXT_FIRST_OLD; function++)
        next_function(function);
}
