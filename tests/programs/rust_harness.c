/* Stands in for Rust's harness in the guest, which has no Rust: two tests, one after the other,
 * retire 2 and 4 million instructions. The second does it in a thread that it starts. */
#include <pthread.h>
#include <string.h>

enum { KERNEL_NAME_SIZE = 16 };

__attribute__((used)) static const char mark[] = "RUST_TEST_THREADS";

struct rust_thread {
    size_t strong, weak;
    const char *name;
    size_t size;
    unsigned long instructions;
    unsigned long starts_thread;
};

static void *spin(void *count)
{
    unsigned long turns = *(unsigned long *)count / 2;
#if defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(turns) : : "cc");
#else
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#endif
    return NULL;
}

static void run_thread(void *(*routine)(void *), void *argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, routine, argument) == 0)
        pthread_join(thread, NULL);
}

static void *run_test(void *argument)
{
    struct rust_thread *test = *(struct rust_thread **)argument;
    char cut[KERNEL_NAME_SIZE] = "";
    memcpy(cut, test->name, sizeof cut - 1);
    pthread_setname_np(pthread_self(), cut);
    if (!test->starts_thread)
        return spin(&test->instructions);
    run_thread(spin, &test->instructions);
    return NULL;
}

int main(void)
{
    static const char small[] = "a_long_module::tests::small",
                      large[] = "a_long_module::tests::large";
    struct rust_thread tests[] = {{1, 1, small, sizeof small, 2000000, 0},
                                  {1, 1, large, sizeof large, 4000000, 1}};
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++)
        run_thread(run_test, (struct rust_thread *[4]){&tests[i]});
    return 0;
}
