/* pages COUNT: takes that many page faults. */
#include "pages.h"

int main(int argc, char **argv)
{
    touch_pages(argc > 1 ? strtoul(argv[1], NULL, 10) : 0);
    return 0;
}
