#include "versus/pacer.h"

#include "collect/affinity.h"
#include "support/messages.h"

#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { EVENTS_AT_ONCE = 32 };

/* Each run has a socket of its own, so that what an earlier one left running never waits. */
struct door {
    struct watcher watcher;
    struct pacer *pacer;
    struct job *job;
    int listener;
    GHashTable *callers; /* the connections that have said nothing yet */
    GArray *arrivals;
};

struct pacer {
    struct door doors[SIDE_COUNT];
    int cpu;
    const struct itinerary *itinerary;
    struct meetings *meetings; /* of the round, while a door is open */
    unsigned open_doors;
};

static void release(int connection)
{
    send(connection, "", 1, MSG_NOSIGNAL);
    close(connection);
}

static void listen_to(const struct door *door, int fd)
{
    epoll_ctl(door->watcher.descriptor, EPOLL_CTL_ADD, fd,
              &(struct epoll_event){EPOLLIN, {.fd = fd}});
}

static void open_door(struct watcher *watcher, struct launch *launch)
{
    struct door *door = (struct door *)watcher;
    struct pacer *pacer = door->pacer;
    affinity_bind(launch->pid, pacer->cpu);
    launch->handoff.paced = machine_new_id();
    struct sockaddr_un address;
    socklen_t size = arrival_address(&address, launch->handoff.paced);
    watcher->descriptor = epoll_create1(EPOLL_CLOEXEC);
    door->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (watcher->descriptor < 0 || bind(door->listener, (struct sockaddr *)&address, size) != 0 ||
        listen(door->listener, SOMAXCONN) != 0)
        fail("cannot open the socket that keeps the sides in step: %s\n"
             "check ulimit -n, or use --in-turns",
             g_strerror(errno));
    listen_to(door, door->listener);
    if (pacer->open_doors++ == 0 && pacer->itinerary)
        pacer->meetings = meetings_new(&pacer->itinerary->plan, release);
}

static void hear(struct door *door, int connection)
{
    const struct pacer *pacer = door->pacer;
    enum side_index side = (enum side_index)(door - pacer->doors);
    g_hash_table_remove(door->callers, GINT_TO_POINTER(connection));
    epoll_ctl(door->watcher.descriptor, EPOLL_CTL_DEL, connection, NULL);
    struct arrival arrival;
    unsigned test;
    bool is_whole = recv(connection, &arrival, sizeof arrival, 0) == sizeof arrival;
    if (is_whole && !pacer->itinerary)
        g_array_append_val(door->arrivals, arrival);
    if (is_whole && pacer->itinerary && itinerary_find(pacer->itinerary, side, &arrival, &test))
        meetings_arrive(pacer->meetings, side, test, connection, (uint64_t)g_get_monotonic_time());
    else
        release(connection);
}

static void admit(struct door *door)
{
    int connection = accept4(door->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (connection < 0)
        return;
    g_hash_table_add(door->callers, GINT_TO_POINTER(connection));
    listen_to(door, connection);
}

static void serve(struct watcher *watcher)
{
    struct door *door = (struct door *)watcher;
    struct epoll_event events[EVENTS_AT_ONCE];
    int count = epoll_wait(watcher->descriptor, events, EVENTS_AT_ONCE, 0);
    for (int i = 0; i < count; i++) {
        if (events[i].data.fd == door->listener)
            admit(door);
        else
            hear(door, events[i].data.fd);
    }
    struct meetings *meetings = door->pacer->meetings;
    if (meetings) {
        meetings_wake(meetings, (uint64_t)g_get_monotonic_time());
        watcher->due_us = meetings_due_us(meetings);
    }
}

static gboolean release_caller(gpointer connection, gpointer value, gpointer context)
{
    (void)value;
    (void)context;
    release(GPOINTER_TO_INT(connection));
    return TRUE;
}

static void close_door(struct watcher *watcher)
{
    struct door *door = (struct door *)watcher;
    struct pacer *pacer = door->pacer;
    g_hash_table_foreach_remove(door->callers, release_caller, NULL);
    close(door->listener);
    close(watcher->descriptor);
    watcher->due_us = 0;
    pacer->open_doors--;
    if (!pacer->meetings)
        return;
    meetings_end(pacer->meetings);
    door->job->outcome.tests_shared = pacer->itinerary->plan.test_count;
    door->job->outcome.tests_met = meetings_count(pacer->meetings);
    if (pacer->open_doors == 0)
        g_clear_pointer(&pacer->meetings, meetings_free);
}

struct pacer *pacer_new(struct job jobs[SIDE_COUNT], int cpu, const struct itinerary *itinerary)
{
    struct pacer *pacer = g_new(struct pacer, 1);
    *pacer = (struct pacer){.cpu = cpu, .itinerary = itinerary};
    for (enum side_index side = BASE; side < SIDE_COUNT; side++) {
        pacer->doors[side] = (struct door){{.attach = open_door, .wake = serve, .stop = close_door},
                                           pacer,
                                           &jobs[side],
                                           .callers = g_hash_table_new(NULL, NULL),
                                           g_array_new(FALSE, FALSE, sizeof(struct arrival))};
        job_add_watcher(&jobs[side], &pacer->doors[side].watcher);
    }
    return pacer;
}

GArray *pacer_arrivals(const struct pacer *pacer, enum side_index side)
{
    return pacer->doors[side].arrivals;
}
