/* One planned case on its way to a result. */
#ifndef HARNESS_CASE_VERDICT_INQUIRY_H
#define HARNESS_CASE_VERDICT_INQUIRY_H

#include "harness/case/verdict/reading.h"

struct inquiry {
    struct runner *runner;
    const struct subject *subject;
    struct planned_case planned;
    struct assignment assignment;
    struct variable_value variable;
    case_judged *judged;
    void *context;

    unsigned trials_judged;
    unsigned trials_unjudged;
    unsigned setbacks;
    size_t lost_bytes; /* By Valgrind's count, while that is being weighed. */
    char *reason;      /* Why the first unjudged trial was. */
    struct strings notes;
    struct result other_rule; /* The first failure that was put down to another rule. */

    struct result failure; /* While it is being retraced. */
    unsigned failed_trial;
    unsigned look_back;
};

typedef void job_handler(const struct job_end *end, void *inquiry);

/* Starts a process for the inquiry's assignment. */
void inquiry_submit(struct inquiry *inquiry, job_handler *finished);

struct result inquiry_failure(const struct inquiry *inquiry, const struct rule *rule,
                              const struct journal *journal, const struct job_end *end);

/* Hands the result on, and frees the inquiry. */
void inquiry_conclude(struct inquiry *inquiry, struct result result);

/* Concludes with that failure of the case's own rule, once its program is known to show it. */
void inquiry_retrace(struct inquiry *inquiry, const struct journal *journal,
                     const struct job_end *end);

#endif
