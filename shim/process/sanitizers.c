#include "process/sanitizers.h"

#include "primitives/loaded_objects.h"

extern void __asan_init(void) __attribute__((weak));
extern void __msan_init(void) __attribute__((weak));
extern void __tsan_init(void) __attribute__((weak));
extern void __sanitizer_set_death_callback(void (*handler)(void)) __attribute__((weak));

/* gcc's AddressSanitizer refuses to start unless it is the first library that has a name. Turning
 * that check off through __asan_default_options() fails where the host defines its own. */
static void start_address_sanitizer(void)
{
    static char no_name[1];
    struct link_map *ours = loaded_objects_own();
    char *name = ours->l_name;
    ours->l_name = no_name;
    __asan_init();
    ours->l_name = name;
}

void sanitizers_start(void)
{
    if (__asan_init)
        start_address_sanitizer();
    if (__msan_init)
        __msan_init();
    if (__tsan_init)
        __tsan_init();
}

void sanitizers_on_death(void (*handler)(void))
{
    if (__sanitizer_set_death_callback)
        __sanitizer_set_death_callback(handler);
}
