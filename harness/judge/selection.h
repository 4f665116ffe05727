/* Choosing cases by --filter and --exclude. */
#ifndef HARNESS_JUDGE_SELECTION_H
#define HARNESS_JUDGE_SELECTION_H

#include "harness/base/text.h"
#include "harness/rules/rules.h"

struct selection {
    struct strings filters;
    struct strings exclusions;
};

/*
 * A glob matches a case by its rule, by its name, or by its name without the setting.
 * So does a topic: the first part of its name, or of its rule.
 */
bool selection_matches(const char *glob, const char *case_name, const struct rule *rule);

bool selection_excludes(const struct selection *selection, const char *case_name,
                        const struct rule *rule);
bool selection_includes(const struct selection *selection, const char *case_name,
                        const struct rule *rule);

void selection_free(struct selection *selection);

#endif
