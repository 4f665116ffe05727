/* One planned case on its way to a result. */
#ifndef HARNESS_CASE_VERDICT_CASE_RUN_H
#define HARNESS_CASE_VERDICT_CASE_RUN_H

#include "harness/case/verdict/reading.h"

struct case_run {
    struct runner *runner;
    const struct subject *subject;
    struct planned_case planned;
    struct case_assignment assignment;
    struct variable_value variable;
    case_judged *judged;
    void *context;

    unsigned trials_judged;
    unsigned trials_unjudged;
    unsigned restarts;
    size_t lost_bytes;       /* By Valgrind's count, while that is being weighed. */
    char *reason;            /* Why the first unjudged trial was. */
    enum rule_id blocked_by; /* The rule behind that reason, if any. */
    char *undecided;         /* As in the journal. */
    const char *limit;       /* The first that voided a trial, so that the case cannot pass. */
    struct strings notes;
    struct result other_rule; /* The first failure that was put down to another rule. */

    struct result failure; /* While it is being reproduced. */
    unsigned failed_trial;
    unsigned look_back;
};

typedef void job_handler(const struct job_end *end, void *run);

/* Starts a process for the run's assignment. */
void case_run_submit(struct case_run *run, job_handler *finished);

/* With no verdict yet. */
struct result case_run_result(const struct case_run *run, const struct rule *rule);

struct result case_run_failure(const struct case_run *run, const struct rule *rule,
                               const struct journal *journal, const struct job_end *end);

/* Hands the result on, and frees the run. */
void case_run_conclude(struct case_run *run, struct result result);

/* Concludes with that failure of the case's own rule, once its program is known to show it. */
void case_run_reproduce(struct case_run *run, const struct journal *journal,
                        const struct job_end *end);

/* The failure of a case that reads its output. */
struct result case_run_wrong_output(const struct case_run *run, const struct journal *journal,
                                    const struct job_end *end, struct output_finding finding);

#endif
