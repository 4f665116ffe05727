/* The conformance suite, as the command sees it: what there is to run, and running it. */
#ifndef HARNESS_CASE_SUITE_H
#define HARNESS_CASE_SUITE_H

#include "harness/report/results.h"
#include "harness/runner/runner.h"

struct test_case;

/* One case, for one routine, in one setting. */
struct planned_case {
    char *name; /* TOPIC/NAME[/ROUTINE]@SETTING, which needs no quoting in a shell. */
    const struct rule *rule;
    const struct test_case *test;
    enum setting setting;
    unsigned variant;
    bool in_sample; /* One routine and setting of each case, for runs that are too slow for all. */
};

/*
 * The cases that apply to a subject, in a stable order. Those of a routine that it lacks are
 * left out. With no subject, all that there are.
 */
size_t suite_plan(const struct subject *subject, struct planned_case **cases);
void suite_free_plan(struct planned_case *cases, size_t count);

struct suite_options {
    uint64_t seed;
    bool exhaust_hbw; /* Whether a case may use up the machine's real high-bandwidth memory. */
};

/* Takes over the result's strings. Its replay command is the caller's to add. */
typedef void case_judged(struct result *result, void *context);

/* Submits the case's jobs; `judged` is called once when they have ended. */
void suite_submit(struct runner *runner, const struct subject *subject,
                  const struct planned_case *planned, const struct suite_options *options,
                  case_judged *judged, void *context);

#endif
