#include "harness/scenario/model/violation.h"

struct violation *violations_add(struct violations *violations, enum symptom symptom,
                                 enum rule_id rule, size_t step, const char *expected,
                                 const char *observed, ...)
{
    for (size_t i = 0; i < violations->count; i++)
        if (violations->items[i].symptom == symptom && violations->items[i].rule == rule)
            return &violations->spare;
    if (violations->count == VIOLATIONS_MAX && !symptom_is_fatal(symptom))
        return &violations->spare;
    violations->count += violations->count < VIOLATIONS_MAX;

    struct violation *violation = &violations->items[violations->count - 1];
    *violation = (struct violation){ .symptom = symptom, .rule = rule, .step = step };
    SET_TEXT(violation->expected, "%s", expected);
    SET_TEXT_FROM_ARGUMENTS(violation->observed, observed);
    return violation;
}

bool violations_alike(const struct violation *one, const struct violation *other)
{
    return one->symptom == other->symptom && one->rule == other->rule;
}

bool violation_sanitize(struct violation *violation)
{
    violation->expected[sizeof violation->expected - 1] = '\0';
    violation->observed[sizeof violation->observed - 1] = '\0';
    return (unsigned)violation->symptom < SYMPTOM_COUNT && rule_of(violation->rule) != NULL;
}

bool violations_are_fatal(const struct violations *violations)
{
    for (size_t i = 0; i < violations->count; i++)
        if (symptom_is_fatal(violations->items[i].symptom))
            return true;
    return false;
}
