/* Who waits for whom, so that both sides start each test together. No wait is without an end. */
#pragma once

#include "versus/side.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The tests that both sides have are numbered from 0, in BASE's order. */
struct meeting_plan {
    unsigned test_count;
    const unsigned *places_in_new; /* for each test, a number that grows along NEW's order */
    uint64_t patience_us;          /* a side that reaches no test for so long is not waited for */
};

struct meetings;

/* For one round. `release` gets each ticket exactly once, at the latest when a side ends. */
struct meetings *meetings_new(const struct meeting_plan *plan, void (*release)(int ticket));
void meetings_free(struct meetings *meetings);

/* A process of the side is about to work on the test. */
void meetings_arrive(struct meetings *meetings, enum side_index side, unsigned test, int ticket,
                     uint64_t now_us);
/* A side has ended, so that nobody waits any more. */
void meetings_end(struct meetings *meetings);

/* When meetings_wake() has something to do; 0 for never. */
uint64_t meetings_due_us(const struct meetings *meetings);
void meetings_wake(struct meetings *meetings, uint64_t now_us);

/* The tests that the sides started together. */
unsigned meetings_count(const struct meetings *meetings);
