/* The failures that someone expects. docs/formats.md describes the file. */
#ifndef HARNESS_REPORT_BASELINE_H
#define HARNESS_REPORT_BASELINE_H

#include "harness/report/results.h"

enum { BASELINE_VERSION = 1 };

/* These start the words that may follow a pattern. Older readers take them for a reason. */
#define BASELINE_KIND_MARK "kind="
#define BASELINE_ALSO_MARK "also="

enum line_kind {
    LINE_REMARK, /* Blank, or a comment. */
    LINE_VERSION,
    LINE_SECTION, /* The lines up to the next one are for the subjects that it matches. */
    LINE_SOME,    /* At least one of the cases that it matches fails. */
    LINE_ALL,     /* None of them passes. */
    LINE_FLAKY,   /* Each may pass or fail. */
};

struct baseline_line {
    enum line_kind kind;
    char *text;
    char *pattern;
    struct strings also;    /* More patterns, which count as part of the first. */
    unsigned failures;      /* A bit for each enum failure that it expects; 0 for any. */
    char *reason;           /* Or NULL. */
    bool is_from_other_run; /* It came while this run was under way, and a rewrite keeps it. */
};

/* A zeroed one is empty. */
struct baseline {
    char *path;
    struct baseline_line *lines; /* Line number n is lines[n - 1]. */
    size_t line_count;
};

/* As a baseline spells it: "wrong-result". */
const char *baseline_failure_word(enum failure failure);

bool baseline_line_expects(const struct baseline_line *line, enum failure failure);

bool baseline_load(const char *path, struct baseline *baseline, char **error);

/* The same, but bad input exits. */
void baseline_read(const char *path, struct baseline *baseline);

/* Cuts up `content`. The path is for messages. */
bool baseline_parse(const char *path, char *content, struct baseline *baseline, char **error);
void baseline_free(struct baseline *baseline);

/* Sets the standing of every result, and the results' `baseline` and `stale`. */
void baseline_apply(const struct baseline *baseline, struct results *results);

/* Adds a baseline that expects these results: `old`, changed no more than it has to be. */
void baseline_rewrite(struct text *out, const struct baseline *old, const struct results *results);

#endif
