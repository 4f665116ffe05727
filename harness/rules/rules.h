/* The rule catalogue. Its content is suites/rules.def. */
#ifndef HARNESS_RULES_RULES_H
#define HARNESS_RULES_RULES_H

#include "harness/base/text.h"
#include "harness/omp/api.h"

/* RULE_POOL_LIMIT for pool.limit, and so on. The numbers are never stored. */
enum rule_id {
    RULE_NONE,
#define RULE(enumerator, ...) enumerator,
#include "suites/rules.def"
#undef RULE
};

enum rule_class {
    CLASS_MUST,
    CLASS_ROBUST,
    CLASS_OPEN,        /* The text reads two ways: recorded, never failed. */
    CLASS_CHOICE,      /* Implementation-defined: recorded, never failed. */
    CLASS_UNSPECIFIED, /* A program may not do it: never run. */
};

struct rule {
    const char *id;
    enum spec_level since;
    const char *section; /* In the version `since`; NULL if the specification is silent. */
    enum rule_class class;
    const char *statement;
    const char *reasoning;   /* Why it follows, for a rule that no one sentence states; or NULL. */
    bool has_no_case;        /* Only replay, sweep or fuzz judges it. */
    bool is_about_releasing; /* A leak breaks it. Any other rule leaves a leak to these. */
    enum rule_id formerly; /* What its results were filed under when baseline version 1 was set. */
};

size_t rule_count(void);
const struct rule *rule_at(size_t index);

/* NULL for RULE_NONE, and for a number that is no rule's: it may come from a job's memory. */
const struct rule *rule_of(enum rule_id id);

/* By an id as users write it. NULL if there is none. */
const struct rule *rule_find(const char *id);

/* The id by which baselines know the rule's results: that of `formerly`, or else its own. */
const char *rule_former_id(const char *id);

bool rule_can_fail(const struct rule *rule);

/* "must", "robust", "open", "choice" or "unspecified". */
const char *rule_class_name(enum rule_class class);

/* Adds "OpenMP 5.0, 2.11.2", or says that the specification is silent. */
void rule_add_source(struct text *text, const struct rule *rule);

#endif
