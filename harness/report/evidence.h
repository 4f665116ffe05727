/* What stands behind one verdict, as labelled lines of text. */
#ifndef HARNESS_REPORT_EVIDENCE_H
#define HARNESS_REPORT_EVIDENCE_H

#include "harness/report/results.h"

/* Unless `whole`, the subject's output is cut short and the C program left out. */
void evidence_add(struct text *out, const struct subject_results *subject,
                  const struct result *result, bool whole);

/* The gist, never NULL: what was observed, or why nothing was. */
const char *evidence_gist(const struct result *result);

/* A skip that stands for a subject with no results, in formats that know only cases. Borrowed. */
struct result evidence_of_unjudged(const struct subject_results *subject);

#endif
