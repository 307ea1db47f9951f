/* Work with a known count: each fresh page gives one fault. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static inline void require(int holds, const char *what)
{
    if (!holds) {
        perror(what);
        _exit(99);
    }
}

static inline void touch_pages(size_t count)
{
    if (count == 0)
        return;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *memory =
        mmap(NULL, count * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(memory != MAP_FAILED, "mmap");
    madvise(memory, count * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < count; i++)
        ((volatile char *)memory)[i * page] = 1;
    munmap(memory, count * page);
}
