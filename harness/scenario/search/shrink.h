/* Cuts a scenario down to the few lines that still draw a violation. */
#ifndef HARNESS_SCENARIO_SEARCH_SHRINK_H
#define HARNESS_SCENARIO_SEARCH_SHRINK_H

#include "harness/scenario/scenario.h"

/* Runs a conforming candidate. Says whether it still shows the failure. */
typedef bool shrink_test(const struct scenario *candidate, void *context);

/*
 * Replaces the scenario with the simplest that passes the test, or returns false with the best by
 * the deadline (as clock_seconds tells it). Steps keep their line numbers, by which the test can
 * know them.
 */
bool scenario_shrink(struct scenario *scenario, shrink_test *test, void *context, double deadline);

/* Drops the names, and numbers allocators and blocks in the order in which they appear. */
void scenario_rename(struct scenario *scenario);

#endif
