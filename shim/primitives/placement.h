/* Each page of static memory that a process touches costs it a fault. The linker sorts sections by
 * name, so these put the large variables behind the small ones, which then share a page. */
#pragma once

/* Every process uses its beginning. */
#define PLACED_AFTER_SMALL __attribute__((section(".bss.zz1")))
/* Few processes use it, or it has pages of its own anyway. */
#define PLACED_LAST __attribute__((section(".bss.zz2")))
