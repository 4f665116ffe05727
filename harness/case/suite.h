/* The conformance suite, as the command sees it: what there is to run, and running it. */
#ifndef HARNESS_CASE_SUITE_H
#define HARNESS_CASE_SUITE_H

#include "harness/report/results.h"
#include "harness/runner/runner.h"

struct compiled_program;
struct planned_case;
struct test_case;

struct suite_options {
    uint64_t seed;
    bool exhaust_hbw;   /* Whether a case may use up the machine's real high-bandwidth memory. */
    bool thorough;      /* No trial is left out for speed. */
    bool leak_is_known; /* Many cases have proved one, so a few rounds of growth now suffice. */
};

/* Takes over the result's strings. Its replay command is the caller's to add. */
typedef void case_judged(struct result *result, void *context);

/* Submits the case's jobs; `judged` is called once when they have ended. */
typedef void case_submitter(struct runner *runner, const struct subject *subject,
                            const struct planned_case *planned, const struct suite_options *options,
                            case_judged *judged, void *context);

/* One case, for one routine or compiler, in one setting. */
struct planned_case {
    char *name; /* TOPIC/NAME[/ROUTINE]@SETTING, which needs no quoting in a shell. */
    const struct rule *rule;
    enum setting setting;
    bool in_sample; /* One routine and setting of each case, for runs that are too slow for all. */
    case_submitter *submit;

    /* For a case of suites/conformance. */
    const struct test_case *test;
    unsigned variant;

    /* For one of suites/compiled. The compiler is NULL if none was given. */
    struct compiled_program *program;
    const char *compiler;
};

struct case_plan {
    struct planned_case *cases;
    size_t count;
};

/*
 * The cases of suites/conformance that apply to a subject, in a stable order. Those of a routine
 * that it lacks are left out. With no subject, all that there are.
 */
struct case_plan suite_plan(const struct subject *subject);
void case_plan_free(struct case_plan *plan);

case_submitter suite_submit;

#endif
