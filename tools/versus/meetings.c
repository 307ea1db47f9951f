#include "versus/meetings.h"

/* When each side waits at another test, a parallel runner may be about to start the missing one.
 * A runner that shuffles its tests would pay that for each, so it is granted only a few times. */
enum { GRACE_US = 50000, MOST_GRACES = 8 };

struct waiter {
    unsigned test;
    int ticket;
};

struct meetings {
    const struct meeting_plan *plan;
    void (*release)(int ticket);
    struct progress {
        bool *has_begun; /* for each test */
        GArray *waiters;
        unsigned latest; /* the test at which it arrived last */
    } sides[SIDE_COUNT];
    uint64_t last_arrival_us;
    unsigned graces, met;
    bool is_over;
};

struct meetings *meetings_new(const struct meeting_plan *plan, void (*release)(int ticket))
{
    struct meetings *meetings = g_new(struct meetings, 1);
    *meetings = (struct meetings){plan, .release = release};
    for (enum side_index side = BASE; side < SIDE_COUNT; side++)
        meetings->sides[side] =
            (struct progress){g_new0(bool, plan->test_count),
                              .waiters = g_array_new(FALSE, FALSE, sizeof(struct waiter))};
    return meetings;
}

void meetings_free(struct meetings *meetings)
{
    for (enum side_index side = BASE; side < SIDE_COUNT; side++) {
        g_free(meetings->sides[side].has_begun);
        g_array_unref(meetings->sides[side].waiters);
    }
    g_free(meetings);
}

static void release_waiter(struct meetings *meetings, GArray *waiters, guint index)
{
    meetings->release(g_array_index(waiters, struct waiter, index).ticket);
    g_array_remove_index(waiters, index);
}

static bool has_waiter(const GArray *waiters, unsigned test)
{
    for (guint i = 0; i < waiters->len; i++)
        if (g_array_index(waiters, struct waiter, i).test == test)
            return true;
    return false;
}

static void release_test(struct meetings *meetings, GArray *waiters, unsigned test)
{
    for (guint i = waiters->len; i-- > 0;)
        if (g_array_index(waiters, struct waiter, i).test == test)
            release_waiter(meetings, waiters, i);
}

static bool both_wait(const struct meetings *meetings)
{
    return meetings->sides[BASE].waiters->len > 0 && meetings->sides[NEW].waiters->len > 0;
}

static unsigned place_of(const struct meetings *meetings, enum side_index side, unsigned test)
{
    return side == BASE ? test : meetings->plan->places_in_new[test];
}

/* How far the side still has to go. A test that it has passed by may never come. */
static unsigned distance_to(const struct meetings *meetings, enum side_index side, unsigned test)
{
    unsigned here = place_of(meetings, side, meetings->sides[side].latest);
    unsigned there = place_of(meetings, side, test);
    return there > here ? there - here : UINT_MAX;
}

/* One test then runs alone, and the rest can still meet. */
static void release_farthest(struct meetings *meetings)
{
    GArray *chosen = NULL;
    unsigned chosen_test = 0, farthest = 0;
    for (enum side_index side = BASE; side < SIDE_COUNT; side++) {
        GArray *waiters = meetings->sides[side].waiters;
        for (guint i = 0; i < waiters->len; i++) {
            unsigned test = g_array_index(waiters, struct waiter, i).test;
            unsigned distance = distance_to(meetings, other_side(side), test);
            if (distance > farthest) {
                farthest = distance;
                chosen = waiters;
                chosen_test = test;
            }
        }
    }
    if (chosen)
        release_test(meetings, chosen, chosen_test);
}

void meetings_arrive(struct meetings *meetings, enum side_index side, unsigned test, int ticket,
                     uint64_t now_us)
{
    struct progress *own = &meetings->sides[side], *other = &meetings->sides[other_side(side)];
    /* The second process of a pipeline would otherwise wait for the first on its own time. */
    if (has_waiter(own->waiters, test)) {
        g_array_append_vals(own->waiters, &(struct waiter){test, ticket}, 1);
        return;
    }
    if (meetings->is_over || own->has_begun[test]) {
        meetings->release(ticket);
        return;
    }
    own->has_begun[test] = true;
    own->latest = test;
    meetings->last_arrival_us = now_us;
    if (other->has_begun[test]) {
        meetings->met += has_waiter(other->waiters, test);
        release_test(meetings, other->waiters, test);
        meetings->release(ticket);
    } else {
        g_array_append_vals(own->waiters, &(struct waiter){test, ticket}, 1);
    }
}

void meetings_end(struct meetings *meetings)
{
    meetings->is_over = true;
    for (enum side_index side = BASE; side < SIDE_COUNT; side++)
        while (meetings->sides[side].waiters->len > 0)
            release_waiter(meetings, meetings->sides[side].waiters, 0);
}

uint64_t meetings_due_us(const struct meetings *meetings)
{
    if (both_wait(meetings))
        return meetings->last_arrival_us + (meetings->graces < MOST_GRACES ? GRACE_US : 0);
    bool one_waits = meetings->sides[BASE].waiters->len + meetings->sides[NEW].waiters->len > 0;
    return one_waits ? meetings->last_arrival_us + meetings->plan->patience_us : 0;
}

void meetings_wake(struct meetings *meetings, uint64_t now_us)
{
    uint64_t due_us = meetings_due_us(meetings);
    if (due_us == 0 || now_us < due_us)
        return;
    if (both_wait(meetings)) {
        meetings->graces++;
        meetings->last_arrival_us = now_us;
        release_farthest(meetings);
    } else {
        meetings_end(meetings);
    }
}

unsigned meetings_count(const struct meetings *meetings)
{
    return meetings->met;
}
