/* dlsym() as it was before glibc 2.36: RTLD_NEXT gives a function's oldest version. */
#include <dlfcn.h>
#include <stddef.h>

void *dlsym(void *restrict handle, const char *restrict name)
{
    static const char *const versions[] = {"GLIBC_2.2.5", "GLIBC_2.10", "GLIBC_2.17"};
    for (size_t i = 0; handle == RTLD_NEXT && i < sizeof versions / sizeof versions[0]; i++) {
        void *found = dlvsym(handle, name, versions[i]);
        if (found)
            return found;
    }
    __typeof__(dlsym) *real = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    return real(handle, name);
}
