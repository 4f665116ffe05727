/* Finding the lines of a baseline whose patterns cover a case. */
#ifndef HARNESS_REPORT_MATCHER_H
#define HARNESS_REPORT_MATCHER_H

#include "harness/output/string_set.h"
#include "harness/report/results.h"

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

/* The lines that apply to one subject. Most are looked up; only true globs are tried in turn. */
struct matcher {
    struct names keys;
    struct line_numbers *lines_of_key;
    size_t key_count;
    struct glob_line {
        const char *glob;
        size_t line;
    } * globs;
    size_t glob_count;
};

/* Into a zeroed struct. The pattern is borrowed. */
void matcher_add(struct matcher *matcher, size_t line, const char *pattern);
void matcher_free(struct matcher *matcher);

/* Lines that name the case itself come first, so that theirs is the reason shown. */
struct line_numbers lines_covering(const struct matcher *matcher, const struct result *result);

#endif
