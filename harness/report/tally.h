/* A subject's results, added up rule by rule. It points into them, and must not outlive them. */
#ifndef HARNESS_REPORT_TALLY_H
#define HARNESS_REPORT_TALLY_H

#include "harness/output/string_set.h"
#include "harness/report/results.h"

enum outcome {
    OUTCOME_VIOLATED, /* A must rule failed: non-conformance. */
    OUTCOME_DEFECT,   /* Any other rule failed. */
    OUTCOME_HELD,
    OUTCOME_NOTED,
    OUTCOME_UNJUDGED, /* Its cases were all skipped or broke, or a limit stopped one. */
    OUTCOME_COUNT,
};

struct rule_tally {
    const char *id;
    enum outcome outcome;
    size_t unexpected_failures;
    const struct result *limited; /* A skip that a limit of the machine caused, or NULL. */
    const struct result **results;
    size_t result_count;
};

struct tally {
    struct rule_tally *rules; /* In the order of their first results. */
    size_t rule_count;
    struct names ids;               /* Numbered as `rules` is. */
    struct names settings;          /* Those in which a case ran. */
    size_t outcomes[OUTCOME_COUNT]; /* Rules. */
    size_t verdicts[VERDICT_COUNT]; /* Cases, as are the next two. */
    size_t known;
    size_t fixed;
};

struct tally tally_of(const struct subject_results *subject);
void tally_free(struct tally *tally);

/* One per subject. */
struct tally *tallies_of(const struct results *results);
void tallies_free(struct tally *tallies, const struct results *results);

/* "812 passed, 9 failed, 30 noted, 4 skipped". */
void tally_add_case_counts(struct text *out, const struct tally *tally);

/*
 * The rules that could fail at the level judged, but that no case was run for. Empty unless the
 * results are those of a whole check.
 */
struct strings tally_rules_not_run(const struct tally *tally, const struct subject_results *subject,
                                   const struct results *results);

#endif
