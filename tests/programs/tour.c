/* tour COUNT: on each CPU N that it may use, takes COUNT faults times N + 1. */
#include "pages.h"

#include <sched.h>

int main(int argc, char **argv)
{
    size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        cpu_set_t only;
        CPU_ZERO(&only);
        CPU_SET(cpu, &only);
        if (sched_setaffinity(0, sizeof only, &only) == 0)
            touch_pages(count * (cpu + 1));
    }
    return 0;
}
