/* The steps of a failed trial as C statements, with loops folded. */
#ifndef HARNESS_CASE_VERDICT_STATEMENTS_H
#define HARNESS_CASE_VERDICT_STATEMENTS_H

#include "harness/case/journal.h"
#include "harness/repro/writer.h"

/* False if the steps do not tell the whole story. */
bool statements_show_failure(const struct journal *journal);

/* They end with the check that failed. */
void statements_write(struct c_writer *out, const struct journal *journal);

#endif
