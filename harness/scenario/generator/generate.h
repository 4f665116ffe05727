/* Random conforming scenarios. */
#ifndef HARNESS_SCENARIO_GENERATOR_GENERATE_H
#define HARNESS_SCENARIO_GENERATOR_GENERATE_H

#include "harness/scenario/scenario.h"

/* All that a scenario depends on, besides its number. */
struct generation {
    uint64_t seed;
    enum setting setting;
    enum spec_level level;
    bool has[ROUTINE_COUNT];
    bool may_be_heavy; /* Without this, a seed gives the same scenarios in every release. */
};

/* Completed, with at most some 12 MiB live, and the same on every machine. Not thread-safe. */
struct scenario scenario_generate(const struct generation *generation, uint64_t number);

#endif
