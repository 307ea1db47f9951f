#include "counting/host_threads.h"

#include "counting/totals.h"
#include "primitives/claim.h"
#include "primitives/futex.h"
#include "primitives/next.h"
#include "recording/clock.h"
#include "recording/descriptors.h"
#include "recording/record_file.h"
#include "recording/self.h"
#include "recording/thread_test.h"
#include "recording/usage.h"

enum { MOST_THREADS = 4096, THREAD_NAME_SIZE = 16 };

struct thread {
    bool in_use;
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
    /* The rest is for a harness. Unless they are split, a test's threads inherit the counters of
     * its first, and share that one's place once they run. */
    bool begins_test;      /* if it turns out to have a name */
    char *test;            /* empty until it is known */
    struct thread *joined; /* whose place it is to share, or NULL */
    unsigned sharers;      /* that have not ended, but for the last */
    struct usage usage;    /* of those that have ended */
};

/* The claim guards it. A thread that finds no place is counted only in the totals. */
static struct {
    struct thread *places;
    size_t used; /* no place from here on is in use, but by a thread about to join another */
    struct counter *storage;
    size_t set_size;       /* of one thread's counters in it */
    size_t counted_places; /* the first ones, which have storage */
    pthread_key_t key;
    __typeof__(pthread_setspecific) *set_specific; /* NULL until there is a key */
    bool by_thread, by_test;
    char (*tests)[RECORD_LONGEST_VARIABLE + 1]; /* one for each place */
} threads;

static __thread struct thread *own_place __attribute__((tls_model("initial-exec")));

static __thread bool is_ending __attribute__((tls_model("initial-exec")));

/* The first places have storage, so a thread that needs none takes one from the other end. */
static struct thread *take_place(bool is_joining)
{
    struct thread *thread = NULL;
    for (size_t i = 0; !thread && i < MOST_THREADS; i++) {
        size_t index = is_joining ? MOST_THREADS - 1 - i : i;
        if (threads.places[index].in_use)
            continue;
        thread = &threads.places[index];
        if (!is_joining && index >= threads.used)
            threads.used = index + 1;
    }
    if (!thread)
        return NULL;
    *thread = (struct thread){.in_use = true};
    if (threads.by_test) {
        thread->test = threads.tests[thread - threads.places];
        thread->test[0] = '\0';
    }
    return thread;
}

static bool has_storage(const struct thread *thread)
{
    return (size_t)(thread - threads.places) < threads.counted_places;
}

static bool needs_counters(const struct thread *thread)
{
    return has_storage(thread) && (threads.by_thread || thread->begins_test);
}

static size_t places_with_storage(void)
{
    return threads.used < threads.counted_places ? threads.used : threads.counted_places;
}

static size_t descriptors_wanted(void)
{
    return (places_with_storage() + 1) * threads.set_size + 2;
}

static struct counter_target own_target(void)
{
    return (struct counter_target){.scope = threads.by_thread ? SCOPE_THREAD : SCOPE_PROCESS,
                                   .keep = descriptors_keep};
}

static void open_own_counters(struct thread *thread)
{
    size_t count = threads.set_size;
    struct counter_target target = own_target();
    counters_open(&thread->counters, threads.storage + (size_t)(thread - threads.places) * count,
                  &self.plan, &target);
    descriptors_watch(&threads.storage->fd, sizeof *threads.storage, places_with_storage() * count);
    /* With only some of its events, the others would show as lost. */
    for (size_t i = 0; thread->counters.plan && i < self.plan.count; i++)
        if (thread->counters.counters[i].error && !self.counters.counters[i].error)
            counters_close(&thread->counters);
}

static void take_as_own(struct thread *thread)
{
    own_place = thread;
    if (threads.set_specific)
        threads.set_specific(threads.key, thread);
    if (thread->test && thread->test[0])
        thread_test_enter(thread->test);
}

static void introduce(struct thread *thread)
{
    thread->handle = pthread_self();
    if (threads.by_thread)
        sys_call(SYS_prctl, PR_GET_NAME, thread->name);
    take_as_own(thread);
}

static void add_reading(struct text *lines, const struct reading_line *reading,
                        struct thread *thread)
{
    if (threads.by_thread && thread->handle == pthread_self())
        sys_call(SYS_prctl, PR_GET_NAME, thread->name);
    struct reading_line own = *reading;
    own.born_us = thread->born_us;
    own.test = thread->test && thread->test[0] ? thread->test : NULL;
    own.usage = thread->usage;
    if (threads.by_thread || own.test)
        line_add_thread_reading(lines, &own, thread->tid, thread->name, &thread->counters);
}

static void leave(struct thread *thread)
{
    if (thread->sharers > 0) {
        thread->sharers--;
        return;
    }
    counters_read(&thread->counters);
    if (thread->counters.plan)
        totals_keep(&thread->counters);
    if (thread->counters.plan && self_may_write()) {
        struct reading_line reading = {self.owner, REASON_THREAD_EXIT, .time_us = clock_now_us()};
        struct text lines = arena_text(&self.arena);
        add_reading(&lines, &reading, thread);
        record_file_append(&lines);
    }
    counters_close(&thread->counters);
    thread->in_use = false;
}

static void release(struct thread *thread, bool has_run)
{
    struct claim claim;
    if (!claim_take(&claim))
        return;
    if (has_run && threads.by_test)
        usage_add_thread(&thread->usage);
    if (!has_run && thread->joined)
        leave(thread->joined);
    leave(thread);
    claim_release(&claim);
}

static void on_thread_end(void *context)
{
    struct thread *thread = context;
    /* Setting it again puts us after the destructors of the host's keys. */
    if (!is_ending) {
        is_ending = true;
        threads.set_specific(threads.key, thread);
    } else if (self_is_recorded()) {
        own_place = NULL;
        thread_test = NULL;
        release(thread, true);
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

void host_threads_start(bool by_thread, bool by_test)
{
    create_key(loaded_objects_next_function);
    if (!threads.places)
        threads.places = sys_map(MOST_THREADS * sizeof *threads.places +
                                 DESCRIPTORS_MOST * sizeof *threads.storage);
    if (!threads.places)
        return;
    if (by_test)
        threads.tests = sys_map(MOST_THREADS * sizeof *threads.tests);
    threads.by_thread = by_thread;
    threads.by_test = by_test && threads.tests;
    threads.storage = (struct counter *)(threads.places + MOST_THREADS);
    struct counter_target target = own_target();
    threads.set_size = counters_needed(&self.plan, &target);
    size_t sets = threads.set_size ? descriptors_budget() / threads.set_size : 0;
    threads.counted_places = sets > 0 ? sets - 1 : 0; /* one set holds the totals */
    struct thread *thread = take_place(false);
    introduce(thread);
    thread->tid = self.pid;
    if (needs_counters(thread))
        open_own_counters(thread);
}

bool host_threads_are_tests(void)
{
    return threads.by_test;
}

void host_threads_forget(void)
{
    for (; threads.used > 0; threads.used--) {
        counters_close(&threads.places[threads.used - 1].counters);
        threads.places[threads.used - 1].in_use = false;
    }
    if (!threads.places)
        return;
    own_place = NULL;
    if (threads.set_specific)
        threads.set_specific(threads.key, NULL);
    threads.by_thread = threads.by_test = false;
    thread_test = NULL;
    totals_forget();
}

/* The place may be another's afterwards. */
static void set_up(struct thread *thread)
{
    pid_t tid = (pid_t)sys_call(SYS_gettid);
    if (thread->joined) {
        take_as_own(thread->joined);
        thread->joined = NULL;
        futex_set(&thread->tid, tid);
        release(thread, false);
        return;
    }
    introduce(thread);
    struct claim claim;
    bool claimed = needs_counters(thread) && claim_take(&claim);
    if (claimed) {
        if (descriptors_begin(descriptors_wanted()))
            open_own_counters(thread);
        descriptors_end();
        if (!thread->counters.plan)
            totals_keep(NULL);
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
    void *(*routine)(void *) = thread->routine, *argument = thread->argument;
    set_up(thread);
    return routine(argument);
}

static int run_c11_thread(void *context)
{
    struct thread *thread = context;
    thrd_start_t routine = thread->c11_routine;
    void *argument = thread->argument;
    set_up(thread);
    return routine(argument);
}

/* A test that gets no counters must be counted with the harness. `thread` may be NULL. */
static bool may_begin_test(const struct thread *thread)
{
    if (threads.by_thread)
        return true;
    bool has_room = descriptors_begin(descriptors_wanted()) && thread && has_storage(thread);
    bool is_apart = totals_leave_out_threads(has_room);
    descriptors_end();
    return is_apart;
}

/* The harness's first thread starts the tests, and what they start is a part of them. */
static void assign_test(struct thread *thread, struct thread *creator)
{
    bool begins_test = creator == threads.places && may_begin_test(thread);
    if (!thread || !creator)
        return;
    thread->begins_test = begins_test;
    if (threads.by_thread) {
        struct text test = text_over(thread->test, sizeof *threads.tests);
        text_add(&test, creator->test);
    } else if (creator != threads.places) {
        thread->joined = creator;
        creator->sharers++;
    }
}

/* NULL if the new thread is not to be followed. */
static struct thread *before_creating(void *argument)
{
    struct claim claim;
    if (!(threads.by_thread || threads.by_test) || !self_is_recorded() ||
        !create_key(loaded_objects_late_function) || !claim_take(&claim))
        return NULL;
    struct thread *thread =
        take_place(!threads.by_thread && own_place && own_place != threads.places);
    if (threads.by_test)
        assign_test(thread, own_place);
    claim_release(&claim);
    if (thread)
        thread->argument = argument;
    return thread;
}

static void after_creating(struct thread *thread, bool is_created)
{
    if (!is_created)
        release(thread, false);
    /* For a moment each new counter has a low number, which the creator may be counting on. */
    else if (has_storage(thread) && (threads.by_thread || own_place == threads.places))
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

static void learn_test(struct thread *thread, const char *cut_name)
{
    if (!thread->begins_test || thread->test[0] || !self_is_recorded() ||
        thread->tid != sys_call(SYS_gettid))
        return;
    struct text test = text_over(thread->test, sizeof *threads.tests);
    if (thread_test_add_name(&test, thread->argument, cut_name))
        thread_test_enter(thread->test);
}

void host_threads_rename(pthread_t handle, const char *name)
{
    if (own_place && handle == pthread_self())
        learn_test(own_place, name);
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

const struct counter_set *host_threads_totals(void)
{
    const struct counter_set *totals = totals_begin();
    for (size_t i = 0; i < threads.used; i++)
        totals_add(&threads.places[i].counters);
    return totals;
}

void host_threads_read(void)
{
    for (size_t i = 0; i < threads.used; i++)
        counters_read(&threads.places[i].counters);
}
