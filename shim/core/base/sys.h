/* System calls made directly. They return a negative errno, leave the host's errno alone, are no
 * cancellation points, and pass by other preloads and sanitizers that may not be ready yet. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <time.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline long sys_call6(long number, long a, long b, long c, long d, long e, long f)
{
#if defined(__x86_64__)
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
#else
#error "pretally supports x86-64 and arm64"
#endif
}

#define SYS_CALL_PADDED(number, a, b, c, d, e, f, ...) \
    sys_call6(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define sys_call(...) SYS_CALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

static inline int sys_open(const char *path, int flags, int mode)
{
    return (int)sys_call(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NOCTTY, mode);
}

static inline void sys_close(int fd)
{
    sys_call(SYS_close, fd);
}

static inline pid_t sys_getpid(void)
{
    return (pid_t)sys_call(SYS_getpid);
}

static inline uint64_t sys_clock_us(clockid_t clock)
{
    struct timespec now = {0};
    sys_call(SYS_clock_gettime, clock, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

static inline void sys_sleep_us(uint64_t microseconds)
{
    struct timespec time = {(time_t)(microseconds / 1000000),
                            (long)(microseconds % 1000000) * 1000};
    sys_call(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &time, NULL);
}

/* Valgrind's race detectors do not see that the claim orders our use of this memory. Announcing the
 * claim as a lock instead would hide races of the host's. Outside Valgrind, these instructions
 * change nothing. */
static inline void sys_exempt_from_race_checks(const void *start, size_t size)
{
    enum { MAKE_UNTRACKED = ('H' << 24 | 'G' << 16) + 256 + 39 }; /* Helgrind's, which DRD obeys */
    const uintptr_t request[6] = {MAKE_UNTRACKED, (uintptr_t)start, size};
#if defined(__x86_64__)
    long answer = 0;
    __asm__ volatile("rol $3, %%rdi\n rol $13, %%rdi\n rol $61, %%rdi\n rol $51, %%rdi\n"
                     "xchg %%rbx, %%rbx"
                     : "+d"(answer)
                     : "a"(request)
                     : "cc", "memory");
#else
    register long answer __asm__("x3") = 0;
    register const uintptr_t *x4 __asm__("x4") = request;
    __asm__ volatile("ror x12, x12, 3\n ror x12, x12, 13\n ror x12, x12, 51\n ror x12, x12, 61\n"
                     "orr x10, x10, x10"
                     : "+r"(answer)
                     : "r"(x4)
                     : "memory");
#endif
}

/* Zeroed private memory, or NULL. */
static inline void *sys_map(size_t size)
{
    long address = sys_call(SYS_mmap, 0, size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (address < 0)
        return NULL;
    sys_exempt_from_race_checks((void *)address, size);
    return (void *)address;
}
