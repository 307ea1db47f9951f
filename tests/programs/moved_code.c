/* moved_code anonymous|shared stay|fork: moves its own code to other memory at the same address, as
 * programs do for huge pages, and runs it.
 * moved_code reuse LIBRARY: puts code of its own where a library was, as a JIT may. */
#include "hot.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGEST_PAGE = 65536 };

/* It has a page to itself, and needs no other. */
__attribute__((noipa, aligned(LARGEST_PAGE), section("moved"))) static void count_down(long turns)
{
    for (volatile long turn = turns; turn > 0; turn--) /* the moved line */
        continue;
}

__attribute__((used, aligned(LARGEST_PAGE), section("after_moved"))) static void padding(void)
{
}

static void (*copy_code(void *address, int flags))(long)
{
    static char saved[4096];
    memcpy(saved, (void *)count_down, sizeof saved);
    char *page = (char *)((uintptr_t)address & -(uintptr_t)getpagesize());
    if (mmap(page, sizeof saved, PROT_READ | PROT_WRITE, flags | MAP_FIXED | MAP_ANONYMOUS, -1,
             0) != page)
        abort();
    memcpy(page, saved, sizeof saved);
    __builtin___clear_cache(page, page + sizeof saved);
    if (mprotect(page, sizeof saved, PROT_READ | PROT_EXEC) != 0)
        abort();
    return (void (*)(long))(void *)page;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    void *address = (void *)count_down;
    if (strcmp(argv[1], "reuse") == 0) {
        void *library = dlopen(argv[2], RTLD_NOW);
        address = dlsym(library, "in_library");
        dlclose(library);
    }
    void (*code)(long) =
        copy_code(address, strcmp(argv[1], "shared") == 0 ? MAP_SHARED : MAP_PRIVATE);
    if (strcmp(argv[2], "fork") == 0 && fork() > 0)
        return wait(NULL) < 0;
    for (long end = thread_time_us() + 40000; thread_time_us() < end;)
        code(TURNS_BETWEEN_LOOKS);
    return 0;
}
