/* The end of a text report: where each subject stands, on one screen. */
#ifndef HARNESS_REPORT_SUMMARY_H
#define HARNESS_REPORT_SUMMARY_H

#include "harness/report/tally.h"
#include "harness/report/writers.h"

/* With more subjects than this, a report is a table, and shows each rule's failure once. */
enum { FEW_SUBJECTS = 4 };

/* There is one tally per subject. */
void summary_add(struct text *out, const struct results *results, const struct tally *tallies,
                 struct style style);

/* Its last line: all subjects together, and how the run was made. */
void summary_add_totals(struct text *out, const struct results *results,
                        const struct tally *tallies);

/* Whether the subject conforms, in words. NULL if nothing was judged. Free it. */
char *summary_conformance(const struct subject_results *subject, const struct tally *tally);

#endif
