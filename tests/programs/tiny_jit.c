/* tiny_jit INTERFACE STEP...: compiles loops, announces them, and runs them. The steps:
 *   load=NAME[,FILE:LINE]...   a method with a loop for each line, in the current slot
 *   quiet                      the same without lines, which is not announced
 *   run=MS                     calls the slot's code for that much CPU time, announced or not
 *   unload                     the slot's method
 *   inline=FILE                tells Intel's API that the method's first loop is from there
 *   update=VERSION             tells Intel's API that the method's first loop has changed
 *   slot=N, move=N             goes to another slot, or takes the method along
 *   id=N                       the number of the next method
 *   client=[PATH]              calls Intel's API through a copy of libhot.so, or directly
 *   threads=N                  four threads at once each load N methods and run their last
 *   fork                       the child takes the steps that are left */
#include "hot.h"
#include "jit_interfaces.h"

#include <pthread.h>
#include <sys/wait.h>

enum { SLOT_SIZE = 4096, SLOTS = 8, THREADS = 4, THREAD_MS = 40 };

/* Fixed, so that a test can write a map for it beforehand. */
#define FIRST_SLOT ((char *)0x200000000)

/* A loop that counts a copy of the first argument down to 0; what pads it; and a return. */
#if defined(__aarch64__)
static const uint32_t loop[] = {0xAA0003E1, 0xF1000421, 0x54FFFFE1};
static const uint32_t padding = 0xD503201F, leave = 0xD65F03C0;
#else
static const uint8_t loop[] = {0x48, 0x89, 0xF8, 0x48, 0xFF, 0xC8, 0x75, 0xFB};
static const uint8_t padding = 0x90, leave = 0xC3;
#endif

static struct method slots[SLOTS];
static _Atomic unsigned next_id = 1;

static void emit(struct method *method)
{
    method->code = FIRST_SLOT + (method - slots) * SLOT_SIZE;
    method->size = (method->line_count ? method->line_count : 1) * BLOCK_SIZE;
    char *end = method->code + method->size;
    for (char *at = method->code; at < end; at += sizeof padding)
        memcpy(at, &padding, sizeof padding);
    for (char *at = method->code; at < end; at += BLOCK_SIZE)
        memcpy(at, loop, sizeof loop);
    memcpy(end - sizeof leave, &leave, sizeof leave);
    __builtin___clear_cache(method->code, end);
}

static void load(struct method *method, char *description)
{
    *method = (struct method){next_id++, .name = strsep(&description, ",")};
    for (; description && method->line_count < MOST_BLOCKS; method->line_count++) {
        method->lines[method->line_count].file = strsep(&description, ":");
        method->lines[method->line_count].number =
            (unsigned)strtoul(strsep(&description, ","), NULL, 10);
    }
    emit(method);
    interface->load(method);
}

/* A look at the clock attracts samples, so each call takes a quarter of the time that is left. */
static void run(const struct method *method, long milliseconds)
{
    long start = thread_time_us(), length = milliseconds * 1000;
    for (long turns = 0, spent = 0; spent < length; spent = thread_time_us() - start) {
        long more = TURNS_BETWEEN_LOOKS + turns * (length - spent) / (spent + 1) / 4;
        ((void (*)(long))method->code)(more);
        turns += more;
    }
}

static long loads_in_thread;

static void *load_many(void *slot)
{
    char name[64];
    for (long i = 1; i <= loads_in_thread; i++) {
        snprintf(name, sizeof name, "thread%td.%ld", (struct method *)slot - slots, i);
        load(slot, name);
    }
    run(slot, THREAD_MS);
    return NULL;
}

static void load_in_threads(long count)
{
    pthread_t threads[THREADS];
    loads_in_thread = count;
    for (int i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, load_many, &slots[i]) == 0, "pthread_create");
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static struct method *move(const struct method *method, struct method *to)
{
    *to = *method;
    emit(to);
    interface->move(to, method->code);
    return to;
}

static void take_step(const char *step, char *value)
{
    static struct method *method = slots;
    long number = value ? strtol(value, NULL, 10) : 0;
    if (strcmp(step, "load") == 0) {
        load(method, value);
    } else if (strcmp(step, "quiet") == 0) {
        emit(method);
    } else if (strcmp(step, "run") == 0) {
        run(method, number);
    } else if (strcmp(step, "unload") == 0) {
        if (interface->unload)
            interface->unload(method);
    } else if (strcmp(step, "inline") == 0) {
        intel_inline(method, value);
    } else if (strcmp(step, "update") == 0) {
        intel_update(method, number);
    } else if (strcmp(step, "slot") == 0) {
        method = &slots[number];
    } else if (strcmp(step, "move") == 0) {
        method = move(method, &slots[number]);
    } else if (strcmp(step, "id") == 0) {
        next_id = (unsigned)number;
    } else if (strcmp(step, "client") == 0) {
        relay = value ? dlsym(dlopen(value, RTLD_NOW), "relay") : NULL;
    } else if (strcmp(step, "threads") == 0) {
        load_in_threads(number);
    } else {
        require(strcmp(step, "fork") == 0 && fflush(NULL) == 0, step);
        if (fork() != 0)
            exit(wait(NULL) < 0);
    }
}

int main(int argc, char **argv)
{
    for (size_t i = 0; argc > 1 && i < sizeof interfaces / sizeof *interfaces; i++)
        if (strcmp(argv[1], interfaces[i].name) == 0)
            interface = &interfaces[i];
    require(interface != NULL, "interface");
    require(mmap(FIRST_SLOT, (size_t)SLOTS * SLOT_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == FIRST_SLOT,
            "mmap");
    interface->open();
    for (int i = 2; i < argc; i++) {
        char *value = argv[i];
        const char *step = strsep(&value, "=");
        take_step(step, value);
    }
    return 0;
}
