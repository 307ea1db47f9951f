/* vanishing deleted|memfd LIBRARY: works in a copy of libhot.so that is deleted once it is loaded,
 * as Java's native libraries are, or that is loaded from a memfd. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { WORK_MS = 200 };

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    const char *path = argv[2];
    char link[32];
    if (strcmp(argv[1], "memfd") == 0) {
        int copy = memfd_create("library", 0);
        if (sendfile(copy, open(path, O_RDONLY), NULL, 1 << 30) <= 0)
            return 1;
        snprintf(link, sizeof link, "/proc/self/fd/%d", copy);
        path = link;
    }
    void *library = dlopen(path, RTLD_NOW);
    if (!library || unlink(argv[2]) != 0)
        return 1;
    ((void (*)(long))dlsym(library, "in_library"))(WORK_MS);
    return 0;
}
