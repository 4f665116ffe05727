/* Plays generated scenarios, many to a process, and examines what they turn up. */
#ifndef HARNESS_SCENARIO_SEARCH_FUZZ_H
#define HARNESS_SCENARIO_SEARCH_FUZZ_H

#include "harness/scenario/generator/generate.h"
#include "harness/scenario/search/triage.h"

/* Scenarios are numbered from 0, and come in runs of this many, one setting after another. */
enum { FUZZ_RUN_LENGTH = 256 };

struct fuzz_tally {
    uint64_t scenarios;
    uint64_t calls;
    bool violated;
    bool met_sanitizer_outside; /* Of the calls, so that a scenario was not judged. */
    char *unavailable;          /* Why the subject cannot be had in this setting. */
    char *broken;
};

struct fuzz {
    struct triage *triage;
    const char *name; /* For the cases that findings become. */
    uint64_t seed;
    struct shard shard;
    double seconds;          /* For playing and shrinking together. */
    uint64_t scenario_limit; /* No scenario from this number on is played. */
    bool stops_at_first;
    void (*show_progress)(const struct fuzz *fuzz, double seconds_left);

    struct fuzz_tally tallies[SETTING_COUNT];
};

void fuzz_run(struct fuzz *fuzz);

struct generation fuzz_generation(const struct subject *subject, uint64_t seed, uint64_t number);

#endif
