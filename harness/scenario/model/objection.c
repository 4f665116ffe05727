#include "harness/scenario/model/objection.h"

#include <stdio.h>
#include <string.h>

struct objection *objections_add(struct objections *objections, enum symptom symptom,
                                 const char *rule, size_t step)
{
    for (size_t i = 0; i < objections->count; i++)
        if (objections->items[i].symptom == symptom && strcmp(objections->items[i].rule, rule) == 0)
            return NULL;
    if (objections->count == OBJECTIONS_MAX && !symptom_is_fatal(symptom))
        return NULL;
    objections->count += objections->count < OBJECTIONS_MAX;

    struct objection *objection = &objections->items[objections->count - 1];
    *objection = (struct objection){ .symptom = symptom, .step = step };
    snprintf(objection->rule, sizeof objection->rule, "%s", rule);
    return objection;
}

bool objections_alike(const struct objection *one, const struct objection *other)
{
    return one->symptom == other->symptom && strcmp(one->rule, other->rule) == 0;
}

bool objection_sanitize(struct objection *objection)
{
    objection->rule[sizeof objection->rule - 1] = '\0';
    objection->expected[sizeof objection->expected - 1] = '\0';
    objection->observed[sizeof objection->observed - 1] = '\0';
    return (unsigned)objection->symptom < SYMPTOM_COUNT;
}

bool objections_are_fatal(const struct objections *objections)
{
    for (size_t i = 0; i < objections->count; i++)
        if (symptom_is_fatal(objections->items[i].symptom))
            return true;
    return false;
}

void objection_expected(struct objection *objection, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (objection != NULL)
        vsnprintf(objection->expected, sizeof objection->expected, format, arguments);
    va_end(arguments);
}

void objection_observed(struct objection *objection, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (objection != NULL)
        vsnprintf(objection->observed, sizeof objection->observed, format, arguments);
    va_end(arguments);
}
