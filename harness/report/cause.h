/* Failures grouped by their cause, as far as what was observed tells. No defect is known here. */
#ifndef HARNESS_REPORT_CAUSE_H
#define HARNESS_REPORT_CAUSE_H

#include "harness/report/results.h"

/* It points into the subject's results. */
struct cause {
    /* The simplest is first, and an unexpected one before any other. */
    const struct result **failures;
    size_t failure_count;
};

/* Those that break a must rule are first. Reports number them from 1. */
struct causes {
    struct cause *items;
    size_t count;
};

/* Gives each failure a `cause`, unless it was stored with one. */
void results_name_causes(struct results *results);

/* How and where a crash happened, whatever its rule; or NULL if that is unknown. Free it. */
char *cause_place(const struct subject_results *subject, const struct result *result);

struct causes causes_of(const struct subject_results *subject);
void causes_free(struct causes *causes);

/* What went wrong, on one line. The caller frees it. */
char *cause_describe(const struct cause *cause);

#endif
