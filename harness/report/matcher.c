#include "harness/report/matcher.h"

#include "harness/base/memory.h"
#include "harness/output/layout.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* The length of "TOPIC/NAME/" at the start of a name, or 0. */
static size_t family_length(const char *name)
{
    const char *first = strchr(name, '/');
    const char *second = first ? strchr(first + 1, '/') : NULL;

    return second ? (size_t)(second + 1 - name) : 0;
}

char *alias_of(const struct result *result, enum alias alias,
               void (*add_name)(struct text *, const char *))
{
    const char *name = result->case_name;
    const char *setting = strrchr(name, '@');
    const bool in_setting = alias == ALIAS_RULE_IN_SETTING || alias == ALIAS_FAMILY_IN_SETTING;
    size_t before_star = 0;
    struct text pattern = { 0 };

    if (alias == ALIAS_FAMILY || (alias == ALIAS_FAMILY_IN_SETTING && setting != NULL))
        before_star = family_length(name);
    else if (alias == ALIAS_CASE_IN_ANY_SETTING && setting != NULL)
        before_star = (size_t)(setting + 1 - name);

    if (before_star > 0) {
        AUTO_FREE char *start = xstrndup(name, before_star);

        add_name(&pattern, start);
        text_add(&pattern, "*");
    } else if (alias == ALIAS_RULE || (alias == ALIAS_RULE_IN_SETTING && setting != NULL)) {
        add_name(&pattern, rule_former_id(result->rule));
    } else {
        add_name(&pattern, name);
        return text_take(&pattern);
    }
    if (in_setting)
        add_name(&pattern, setting);
    return text_take(&pattern);
}

/* Whether looking up a case's aliases finds this pattern whenever it matches the case. */
static bool is_an_alias(const char *pattern)
{
    static const char special[] = "*?[\\";
    const char *star = strpbrk(pattern, special);

    if (star == NULL || *star != '*' || strpbrk(star + 1, special) != NULL)
        return star == NULL;
    if (star > pattern && star == pattern + family_length(pattern))
        return star[1] == '\0' || star + 1 == strrchr(pattern, '@');
    return ends_with(pattern, "@*") && strchr(pattern, '/') != NULL;
}

static char *to_lower_case(char *string)
{
    for (char *at = string; *at != '\0'; at++)
        *at = (char)tolower((unsigned char)*at);
    return string;
}

void matcher_add(struct matcher *matcher, size_t line, const char *pattern)
{
    AUTO_FREE char *key = to_lower_case(xstrdup(pattern));

    if (!is_an_alias(key)) {
        *APPEND(matcher->globs, matcher->glob_count) = (struct glob_line){ pattern, line };
        return;
    }

    const size_t number = names_add(&matcher->keys, key);
    if (number == matcher->key_count)
        (void)APPEND(matcher->lines_of_key, matcher->key_count);

    struct line_numbers *list = &matcher->lines_of_key[number];
    *APPEND(list->items, list->count) = line;
}

void matcher_free(struct matcher *matcher)
{
    for (size_t i = 0; i < matcher->key_count; i++)
        free(matcher->lines_of_key[i].items);
    free(matcher->lines_of_key);
    free(matcher->globs);
    names_free(&matcher->keys);
}

static void add_lines_of_key(struct line_numbers *found, const struct matcher *matcher,
                             const char *key)
{
    size_t number = 0;

    if (matcher->lines_of_key == NULL || !names_find(&matcher->keys, key, &number))
        return;
    for (size_t i = 0; i < matcher->lines_of_key[number].count; i++)
        *APPEND(found->items, found->count) = matcher->lines_of_key[number].items[i];
}

struct line_numbers lines_covering(const struct matcher *matcher, const struct result *result)
{
    struct line_numbers found = { 0 };
    char *aliases[ALIAS_COUNT];

    for (size_t i = ALIAS_COUNT; i-- > 0;) {
        aliases[i] = to_lower_case(alias_of(result, (enum alias)i, layout_name));
        add_lines_of_key(&found, matcher, aliases[i]);
    }
    for (size_t g = 0; g < matcher->glob_count; g++) {
        const char *glob = matcher->globs[g].glob;

        if (fnmatch(glob, aliases[ALIAS_CASE], FNM_CASEFOLD) == 0 ||
            fnmatch(glob, aliases[ALIAS_RULE], FNM_CASEFOLD) == 0 ||
            fnmatch(glob, aliases[ALIAS_RULE_IN_SETTING], FNM_CASEFOLD) == 0)
            *APPEND(found.items, found.count) = matcher->globs[g].line;
    }
    for (size_t i = 0; i < ALIAS_COUNT; i++)
        free(aliases[i]);
    return found;
}
