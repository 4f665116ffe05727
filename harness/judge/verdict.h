/* From what a run has shown to a verdict. Nothing here runs anything. */
#ifndef HARNESS_JUDGE_VERDICT_H
#define HARNESS_JUDGE_VERDICT_H

#include "harness/scenario/search/fuzz.h"
#include "harness/scenario/search/sweep.h"

/* The strings are borrowed. */
struct observation {
    bool violated;
    const char *broken;   /* What went wrong on our side, or NULL. */
    const char *unjudged; /* Why it could not be judged or decided, or NULL. */
};

/* The first that applies of fail, broken and skip; or else pass. */
enum verdict verdict_of(struct observation observation);

/* A result with that verdict and its reason, under scenario.model or scenario.faults. */
struct result scenario_result(const char *case_name, bool with_faults, enum setting setting,
                              struct observation observation);

struct observation observe_playback(const struct scenario *scenario,
                                    const struct playback *playback);
struct observation observe_sweep(const struct sweep *sweep, size_t finding_count);
struct observation observe_fuzz(const struct fuzz_tally *tally, size_t finding_count);

/* Of the repeats of one case, which is to be reported. One skip keeps the rest from passing. */
bool verdict_is_worse(enum verdict one, enum verdict other);

/* The same for a scenario. A violation there stands even if another run broke. */
bool observation_is_worse(struct observation one, struct observation other);

#endif
