/* A library that works before main and after it. */
#include "pages.h"

__attribute__((constructor)) static void before(void)
{
    touch_pages(3000);
}

__attribute__((destructor)) static void after(void)
{
    touch_pages(4000);
}
