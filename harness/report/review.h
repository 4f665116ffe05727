/* A baseline held against results: which lines cover which cases, and whether they still hold. */
#ifndef HARNESS_REPORT_REVIEW_H
#define HARNESS_REPORT_REVIEW_H

#include "harness/report/baseline.h"

/* The patterns that --write-baseline has for a case, from the widest to its own name. */
enum alias {
    ALIAS_RULE,              /* pool.limit */
    ALIAS_RULE_IN_SETTING,   /* pool.limit@hbw */
    ALIAS_FAMILY,            /* pool/full/, then a star */
    ALIAS_FAMILY_IN_SETTING, /* The same, then @hbw */
    ALIAS_CASE_IN_ANY_SETTING,
    ALIAS_CASE,
    ALIAS_COUNT,
};

/* The caller frees it. A case that has no such alias gives its own name. */
char *alias_of(const struct result *result, enum alias alias,
               void (*add_name)(struct text *, const char *));

struct line_numbers {
    size_t *items; /* Indexes into the baseline's lines. */
    size_t count;
};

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
