/* The rule catalogue. Its content is suites/rules.def. */
#ifndef HARNESS_RULES_RULES_H
#define HARNESS_RULES_RULES_H

#include "harness/base/text.h"
#include "harness/subject/api.h"

enum rule_class {
    RULE_MUST,
    RULE_ROBUST,
    RULE_OPEN,        /* The text reads two ways: recorded, never failed. */
    RULE_CHOICE,      /* Implementation-defined: recorded, never failed. */
    RULE_UNSPECIFIED, /* A program may not do it: never run. */
};

struct rule {
    const char *id;
    enum spec_level since;
    const char *section; /* In the version `since`; NULL if the specification is silent. */
    enum rule_class class;
    const char *statement;
    const char *reasoning; /* Why it follows, for a rule that no one sentence states; or NULL. */
};

size_t rule_count(void);
const struct rule *rule_at(size_t index);

/* NULL if there is none. */
const struct rule *rule_find(const char *id);

/* Its place in the catalogue, as for rule_at. */
size_t rule_index(const struct rule *rule);

bool rule_can_fail(const struct rule *rule);

/* "must", "robust", "open", "choice" or "unspecified". */
const char *rule_class_name(enum rule_class class);

/* Adds "OpenMP 5.0, 2.11.2", or says that the specification is silent. */
void rule_add_source(struct text *text, const struct rule *rule);

#endif
