#include "counting/host_threads.h"

#include "primitives/claim.h"
#include "primitives/futex.h"
#include "primitives/next.h"
#include "recording/clock.h"
#include "recording/descriptors.h"
#include "recording/record_file.h"
#include "recording/self.h"

enum { MOST_THREADS = 4096, THREAD_NAME_SIZE = 16 };

struct thread {
    bool in_use;
    bool is_ending;
    atomic_int tid; /* 0 until the thread has set itself up */
    pthread_t handle;
    uint64_t born_us; /* 0 for the first */
    char name[THREAD_NAME_SIZE];
    struct counter_set counters; /* no plan where it has none */
    union {
        void *(*routine)(void *);
        thrd_start_t c11_routine;
    };
    void *argument;
};

/* The claim guards it. A thread that finds no place is counted only in the totals. */
static struct {
    struct thread *places;
    size_t used; /* no place from here on is in use */
    struct counter *storage;
    size_t counted_places; /* the first ones, which have storage */
    pthread_key_t key;
    __typeof__(pthread_setspecific) *set_specific; /* NULL until there is a key */
} threads;

static __thread struct thread *own_place __attribute__((tls_model("initial-exec")));

static struct thread *take_place(void)
{
    struct thread *thread = threads.places;
    while (thread < threads.places + threads.used && thread->in_use)
        thread++;
    if (thread == threads.places + MOST_THREADS)
        return NULL;
    threads.used += thread == threads.places + threads.used;
    *thread = (struct thread){.in_use = true};
    return thread;
}

static bool has_storage(const struct thread *thread)
{
    return (size_t)(thread - threads.places) < threads.counted_places;
}

static void open_own_counters(struct thread *thread)
{
    size_t count = self.plan.count;
    counters_open(&thread->counters, threads.storage + (size_t)(thread - threads.places) * count,
                  &self.plan,
                  &(struct counter_target){.scope = SCOPE_THREAD, .keep = descriptors_keep});
    size_t places = threads.used < threads.counted_places ? threads.used : threads.counted_places;
    descriptors_watch(&threads.storage->fd, sizeof *threads.storage, places * count);
    /* With only some of its events, the others would show as lost. */
    for (size_t i = 0; thread->counters.plan && i < count; i++)
        if (thread->counters.counters[i].error && !self.counters.counters[i].error)
            counters_close(&thread->counters);
}

static void introduce(struct thread *thread)
{
    thread->handle = pthread_self();
    sys_call(SYS_prctl, PR_GET_NAME, thread->name);
    own_place = thread;
    if (threads.set_specific)
        threads.set_specific(threads.key, thread);
}

static void add_reading(struct text *lines, const struct reading_line *reading,
                        struct thread *thread)
{
    if (thread->handle == pthread_self())
        sys_call(SYS_prctl, PR_GET_NAME, thread->name);
    struct reading_line own = *reading;
    own.born_us = thread->born_us;
    line_add_thread_reading(lines, &own, thread->tid, thread->name, &thread->counters);
}

static void release(struct thread *thread)
{
    struct claim claim;
    if (!claim_take(&claim))
        return;
    if (thread->counters.plan && self_may_write()) {
        counters_read(&thread->counters);
        struct reading_line reading = {self.owner, REASON_THREAD_EXIT, .time_us = clock_now_us()};
        struct text lines = arena_text(&self.arena);
        add_reading(&lines, &reading, thread);
        record_file_append(&lines);
    }
    counters_close(&thread->counters);
    thread->in_use = false;
    claim_release(&claim);
}

static void on_thread_end(void *context)
{
    struct thread *thread = context;
    /* Setting it again puts us after the destructors of the host's keys. */
    if (!thread->is_ending) {
        thread->is_ending = true;
        threads.set_specific(threads.key, thread);
    } else if (self_is_recorded()) {
        own_place = NULL;
        release(thread);
    }
}

/* Before glibc 2.34, a program without libpthread has no keys, and no second thread either. So
 * this is tried again before the first is created. */
static bool create_key(void *(*find)(const char *name))
{
    __typeof__(pthread_key_create) *create =
        threads.set_specific ? NULL : find("pthread_key_create");
    if (create && create(&threads.key, on_thread_end) == 0)
        threads.set_specific = find("pthread_setspecific");
    return threads.set_specific;
}

void host_threads_start(void)
{
    create_key(loaded_objects_next_function);
    if (!threads.places)
        threads.places = sys_map(MOST_THREADS * sizeof *threads.places +
                                 DESCRIPTORS_MOST * sizeof *threads.storage);
    if (!threads.places)
        return;
    threads.storage = (struct counter *)(threads.places + MOST_THREADS);
    size_t sets = self.plan.count ? descriptors_budget() / self.plan.count : 0;
    threads.counted_places = sets > 0 ? sets - 1 : 0; /* one set holds the totals */
    struct thread *thread = take_place();
    introduce(thread);
    thread->tid = self.pid;
    if (has_storage(thread))
        open_own_counters(thread);
}

void host_threads_forget(void)
{
    for (; threads.used > 0; threads.used--)
        counters_close(&threads.places[threads.used - 1].counters);
    own_place = NULL;
    if (threads.set_specific)
        threads.set_specific(threads.key, NULL);
}

static void set_up(struct thread *thread)
{
    introduce(thread);
    pid_t tid = (pid_t)sys_call(SYS_gettid);
    struct claim claim;
    bool claimed = has_storage(thread) && claim_take(&claim);
    if (claimed) {
        if (descriptors_begin((threads.used + 1) * self.plan.count + 2))
            open_own_counters(thread);
        descriptors_end();
    }
    futex_set(&thread->tid, tid);
    if (claimed) {
        thread->born_us = clock_now_us();
        counters_enable(&thread->counters);
        claim_release(&claim);
    }
}

static void *run_thread(void *context)
{
    struct thread *thread = context;
    set_up(thread);
    return thread->routine(thread->argument);
}

static int run_c11_thread(void *context)
{
    struct thread *thread = context;
    set_up(thread);
    return thread->c11_routine(thread->argument);
}

/* NULL if the new thread is not to be followed. */
static struct thread *before_creating(void *argument)
{
    struct claim claim;
    if (!threads.places || !self_is_recorded() || !create_key(loaded_objects_late_function) ||
        !claim_take(&claim))
        return NULL;
    struct thread *thread = take_place();
    claim_release(&claim);
    if (thread)
        thread->argument = argument;
    return thread;
}

static void after_creating(struct thread *thread, bool is_created)
{
    if (!is_created)
        release(thread);
    /* For a moment each new counter has a low number, which the creator may be counting on. */
    else if (has_storage(thread))
        futex_await_change(&thread->tid, 0);
}

int host_threads_create(pthread_t *handle, const pthread_attr_t *attributes,
                        void *(*routine)(void *), void *argument)
{
    __typeof__(pthread_create) *create = NEXT_LATE(pthread_create);
    if (!create)
        return EAGAIN;
    struct thread *thread = before_creating(argument);
    if (!thread)
        return create(handle, attributes, routine, argument);
    thread->routine = routine;
    int error = create(handle, attributes, run_thread, thread);
    after_creating(thread, error == 0);
    return error;
}

int host_threads_create_c11(thrd_t *handle, thrd_start_t routine, void *argument)
{
    __typeof__(thrd_create) *create = NEXT_LATE(thrd_create);
    if (!create)
        return thrd_error;
    struct thread *thread = before_creating(argument);
    if (!thread)
        return create(handle, routine, argument);
    thread->c11_routine = routine;
    int result = create(handle, run_c11_thread, thread);
    after_creating(thread, result == thrd_success);
    return result;
}

void host_threads_rename(pthread_t handle, const char *name)
{
    for (struct thread *thread = threads.places; thread < threads.places + threads.used; thread++)
        if (thread->in_use && thread->handle == handle)
            for (size_t i = 0; i < THREAD_NAME_SIZE - 1 && (thread->name[i] = name[i]); i++)
                continue;
}

void host_threads_enable_own(void)
{
    if (own_place)
        counters_enable(&own_place->counters);
}

void host_threads_add_readings(struct text *lines, const struct reading_line *reading)
{
    for (struct thread *thread = threads.places; thread < threads.places + threads.used; thread++) {
        if (!thread->counters.plan)
            continue;
        add_reading(lines, reading, thread);
        if (lines->length > lines->size / 2) {
            record_file_append(lines);
            text_truncate(lines, 0);
        }
    }
}

void host_threads_read(void)
{
    for (size_t i = 0; i < threads.used; i++)
        counters_read(&threads.places[i].counters);
}
