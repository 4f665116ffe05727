/* One violation, followed up: confirmed in a process of its own, shrunk, and made a result. */
#ifndef HARNESS_SCENARIO_SEARCH_FINDING_H
#define HARNESS_SCENARIO_SEARCH_FINDING_H

#include "harness/report/results.h"
#include "harness/scenario/search/playback.h"

struct finding {
    struct scenario scenario;
    enum setting setting;
    struct violation violation;
    char *output; /* Or NULL. */
    char *stack;  /* As in a playback. */

    /* How often it recurred, of how many fresh processes; both 0 until it has been examined. */
    unsigned recurrences;
    unsigned runs;
    bool is_minimal; /* The shrinker had all the time that it needed. */
};

/* Where findings are examined. */
struct target {
    struct runner *runner;
    const struct subject *subject;
    double brief_timeout; /* For jobs whose running out of time is only a suspicion. */
};

/*
 * Tries it in fresh processes. If it recurs, shrinks it for at most about that long, and finds the
 * settings in which it shows. What the violation rests on is written into the scenario, so that
 * its C program checks that as well.
 */
void finding_examine(struct finding *finding, const struct target *target, double seconds);

/*
 * A hang or a leak is examined with short runs, which prove nothing. This makes a long one.
 * False if there is nothing to report. A leak that it does not prove is left undecided.
 */
bool finding_prove(struct finding *finding, const struct target *target);

/*
 * A failure, with the scenario and its C program; or a skip, for a leak that is undecided.
 * The replay command is the caller's to add.
 */
struct result finding_result(const struct finding *finding, const char *case_name);

void finding_free(struct finding *finding);

#endif
