/* The points of a sweep, by number. Number 0 has no fault; then come four for each call. */
#ifndef HARNESS_SCENARIO_SWEEP_POINTS_H
#define HARNESS_SCENARIO_SWEEP_POINTS_H

#include "harness/scenario/scenario.h"

/* How the call fails. */
enum point_manner {
    POINT_ONCE,
    POINT_ONWARDS,
    POINT_WITH_NEXT,
    POINT_WITH_SECOND,
    POINTS_PER_CALL
};

enum point_manner point_manner(uint64_t number);
uint64_t point_of_next_call(uint64_t number);

/* How many faults have to fire for the point to be met. */
unsigned point_fault_count(uint64_t number);

/* The completed scenario for a point. */
struct scenario sweep_point(const struct scenario *workload, uint64_t number);

/* Turns the scenario of one point into that of another. */
void point_aim(struct scenario *point, uint64_t number);

#endif
