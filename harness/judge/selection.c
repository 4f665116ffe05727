#include "harness/judge/selection.h"

#include "harness/base/memory.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

static bool is_topic_of(const char *word, const char *name, char separator)
{
    const char *end = strchr(name, separator);

    return end == name + strlen(word) && strncasecmp(word, name, strlen(word)) == 0;
}

bool selection_matches(const char *glob, const char *case_name, const struct rule *rule)
{
    AUTO_FREE char *stem = xstrndup(case_name, strcspn(case_name, "@"));

    return is_topic_of(glob, case_name, '/') || is_topic_of(glob, rule->id, '.') ||
           fnmatch(glob, rule->id, FNM_CASEFOLD) == 0 ||
           fnmatch(glob, rule_former_id(rule->id), FNM_CASEFOLD) == 0 ||
           fnmatch(glob, case_name, FNM_CASEFOLD) == 0 || fnmatch(glob, stem, FNM_CASEFOLD) == 0;
}

static bool any_matches(const struct strings *globs, const char *case_name, const struct rule *rule)
{
    for (size_t i = 0; i < globs->count; i++)
        if (selection_matches(globs->items[i], case_name, rule))
            return true;
    return false;
}

bool selection_excludes(const struct selection *selection, const char *case_name,
                        const struct rule *rule)
{
    return any_matches(&selection->exclusions, case_name, rule);
}

bool selection_includes(const struct selection *selection, const char *case_name,
                        const struct rule *rule)
{
    return (selection->filters.count == 0 || any_matches(&selection->filters, case_name, rule)) &&
           !selection_excludes(selection, case_name, rule);
}

void selection_free(struct selection *selection)
{
    strings_free(&selection->filters);
    strings_free(&selection->exclusions);
}
