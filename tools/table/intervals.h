/* Which intervals a slice belongs to. */
#pragma once

#include "table/slices.h"

/* A slice can cover any number of intervals, and each costs a row. */
enum { MOST_INTERVALS_OF_SLICE = 10000 };

/* Numbered from 0. */
struct interval_range {
    uint64_t first, last;
};

/* 0 if it took no readings over time. */
uint64_t interval_length_us(const struct program *program);
uint64_t since_epoch_us(const struct program *program, uint64_t time_us);
struct interval_range intervals_of(const struct slice *slice);

/* Visits the slice once for each interval that it covers, with its times narrowed to that one. */
void slice_each_interval(const struct slice *slice, slice_visitor *visit, void *context);
