/* A baseline held against results: which lines cover which cases, and whether they still hold. */
#ifndef HARNESS_REPORT_REVIEW_H
#define HARNESS_REPORT_REVIEW_H

#include "harness/report/baseline.h"
#include "harness/report/matcher.h"

/* Over several subjects the greatest counts: one is enough to disprove a line, or to need it. */
enum line_state {
    LINE_STATE_UNUSED, /* It expects nothing of these subjects. */
    LINE_STATE_COVERS_NONE,
    LINE_STATE_UNDECIDED, /* It covers cases, but none passed or failed. */
    LINE_STATE_HOLDS,     /* Or these results cannot tell. */
    LINE_STATE_DISPROVED, /* What it expects to fail has passed, or fails in another way. */
};

struct subject_review {
    struct line_numbers *covering;          /* One per result. */
    const struct baseline_line **disproved; /* One per result: the line that its pass disproves. */
    size_t section; /* The last line that names this subject, from 1; or 0. */
};

struct review {
    struct subject_review *subjects;
    enum line_state *states; /* One per line. */
};

struct review review_of(const struct baseline *baseline, const struct results *results);
void review_free(struct review *review, const struct results *results);

/* Whether it is known which cases of this subject were not run. */
bool review_sees_all(const struct results *results, const struct subject_results *subject);

#endif
