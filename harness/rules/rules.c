#include "harness/rules/rules.h"

#include <string.h>

#define RULE(enumerator, name, version, place, kind, ...) \
    { .id = name, .since = version, .section = place, .class = kind, .statement = __VA_ARGS__ },

static const struct rule catalogue[] = {
#include "suites/rules.def"
};

size_t rule_count(void)
{
    return COUNT_OF(catalogue);
}

const struct rule *rule_at(size_t index)
{
    return &catalogue[index];
}

const struct rule *rule_of(enum rule_id id)
{
    const size_t index = (size_t)id - 1;

    return index < COUNT_OF(catalogue) ? &catalogue[index] : NULL;
}

const struct rule *rule_find(const char *id)
{
    for (size_t i = 0; i < COUNT_OF(catalogue); i++)
        if (catalogue[i].id[0] == id[0] && strcmp(catalogue[i].id, id) == 0)
            return &catalogue[i];
    return NULL;
}

const char *rule_former_id(const char *id)
{
    const struct rule *rule = rule_find(id);

    return rule != NULL && rule->formerly != RULE_NONE ? rule_of(rule->formerly)->id : id;
}

bool rule_can_fail(const struct rule *rule)
{
    return rule->class == CLASS_MUST || rule->class == CLASS_ROBUST;
}

const char *rule_class_name(enum rule_class class)
{
    static const char *const names[] = {
        [CLASS_MUST] = "must",     [CLASS_ROBUST] = "robust",           [CLASS_OPEN] = "open",
        [CLASS_CHOICE] = "choice", [CLASS_UNSPECIFIED] = "unspecified",
    };

    return names[class];
}

void rule_add_source(struct text *text, const struct rule *rule)
{
    if (rule->section == NULL)
        text_add(text, "not in the specification");
    else
        text_printf(text, "OpenMP %s, %s", spec_level_name(rule->since), rule->section);
}
