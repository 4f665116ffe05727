/* What one ended job says about its case. */
#ifndef HARNESS_CASE_VERDICT_READING_H
#define HARNESS_CASE_VERDICT_READING_H

#include "harness/case/definition.h"
#include "harness/case/journal.h"
#include "harness/runner/runner.h"

/* A copy that is safe to read, to be freed; or NULL if the subject has written over the area. */
struct journal *journal_read(const void *area, const struct case_assignment *assignment);

/* What the journal would say if the subject did not survive being loaded. Free it. */
struct journal *journal_of_failed_start(const struct test_case *test, unsigned trial);

/* Whether the job died, or hung, inside the subject or on one of its blocks. */
bool journal_blames_subject(const struct journal *journal, const struct job_end *end);

/* Whether it died in a call that had to end it. */
bool journal_died_as_expected(const struct journal *journal, const struct job_end *end);

/* Whether an expectation failed, or the subject died or hung in any other way. */
bool journal_shows_failure(const struct journal *journal, const struct job_end *end);

/* Fills in how the trial failed, was ended, or displeased Valgrind; but not the program. */
void journal_explain(const struct journal *journal, const struct job_end *end,
                     const struct variable_value *variable, struct result *result);

/* Of the failure that journal_explain has put into the result. */
struct trial_facts journal_facts(const struct journal *journal, const struct result *result,
                                 const struct rule *own_rule);

#endif
