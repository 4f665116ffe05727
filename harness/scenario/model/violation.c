#include "harness/scenario/model/violation.h"

#include <stdio.h>
#include <string.h>

struct violation *violations_add(struct violations *violations, enum symptom symptom,
                                 const char *rule, size_t step)
{
    for (size_t i = 0; i < violations->count; i++)
        if (violations->items[i].symptom == symptom && strcmp(violations->items[i].rule, rule) == 0)
            return NULL;
    if (violations->count == VIOLATIONS_MAX && !symptom_is_fatal(symptom))
        return NULL;
    violations->count += violations->count < VIOLATIONS_MAX;

    struct violation *violation = &violations->items[violations->count - 1];
    *violation = (struct violation){ .symptom = symptom, .step = step };
    snprintf(violation->rule, sizeof violation->rule, "%s", rule);
    return violation;
}

bool violations_alike(const struct violation *one, const struct violation *other)
{
    return one->symptom == other->symptom && strcmp(one->rule, other->rule) == 0;
}

bool violation_sanitize(struct violation *violation)
{
    violation->rule[sizeof violation->rule - 1] = '\0';
    violation->expected[sizeof violation->expected - 1] = '\0';
    violation->observed[sizeof violation->observed - 1] = '\0';
    return (unsigned)violation->symptom < SYMPTOM_COUNT;
}

bool violations_are_fatal(const struct violations *violations)
{
    for (size_t i = 0; i < violations->count; i++)
        if (symptom_is_fatal(violations->items[i].symptom))
            return true;
    return false;
}

void violation_expected(struct violation *violation, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (violation != NULL)
        vsnprintf(violation->expected, sizeof violation->expected, format, arguments);
    va_end(arguments);
}

void violation_observed(struct violation *violation, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (violation != NULL)
        vsnprintf(violation->observed, sizeof violation->observed, format, arguments);
    va_end(arguments);
}
