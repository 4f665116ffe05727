#include "harness/report/review.h"

#include "harness/base/memory.h"
#include "harness/output/layout.h"
#include "harness/output/string_set.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The lines that apply to one subject. Most are looked up; only true globs are tried in turn. */
struct matcher {
    const struct baseline *baseline;
    struct names keys;
    struct line_numbers *lines_of_key;
    size_t key_count;
    struct glob_line {
        const char *glob;
        size_t line;
    } * globs;
    size_t glob_count;
};

/* What one line covers of one subject. */
struct use {
    bool applies;
    bool failure, pass, other; /* Among the results. */
    bool other_failure;        /* Of a kind that the line does not name. */
    bool omitted;
    bool names_a_case;
};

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

static bool glob_matches(const char *glob, const char *name)
{
    AUTO_FREE char *clean = printable_name(or_empty(name));

    return fnmatch(glob, clean, FNM_CASEFOLD) == 0;
}

static void matcher_add(struct matcher *matcher, size_t line, const char *pattern)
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

static void matcher_free(struct matcher *matcher)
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

/* Lines that name the case itself come first, so that theirs is the reason shown. */
static struct line_numbers lines_covering(const struct matcher *matcher,
                                          const struct result *result)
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

/* Returns the section, as for struct subject_review. */
static size_t choose_lines(struct matcher *matcher, const struct subject_results *subject,
                           struct use *uses)
{
    size_t section = 0;
    bool applies = true;

    for (size_t i = 0; i < matcher->baseline->line_count; i++) {
        const struct baseline_line *line = &matcher->baseline->lines[i];

        if (line->kind == LINE_SECTION) {
            applies = glob_matches(line->pattern, subject->name) ||
                      glob_matches(line->pattern, subject->path);
            section = applies ? i + 1 : section;
        } else if (line->kind > LINE_SECTION && applies) {
            uses[i].applies = true;
            matcher_add(matcher, i, line->pattern);
            for (size_t more = 0; more < line->also.count; more++)
                matcher_add(matcher, i, line->also.items[more]);
        }
    }
    return section;
}

static bool is_flaky(const struct baseline *baseline, struct line_numbers covering)
{
    for (size_t i = 0; i < covering.count; i++)
        if (baseline->lines[covering.items[i]].kind == LINE_FLAKY)
            return true;
    return false;
}

/* It did fail, and is a skip only so that one defect is blamed once. */
static bool is_blocked_failure(const struct result *result)
{
    return result->verdict == VERDICT_SKIP && result->failure != FAILURE_NONE;
}

static void note_uses(struct use *uses, const struct baseline *baseline,
                      struct line_numbers covering, const struct result *result)
{
    /* That a flaky case passed this time says nothing, and it may be the failure that is meant. */
    const bool may_fail = result->verdict == VERDICT_FAIL || is_blocked_failure(result) ||
                          (result->verdict == VERDICT_PASS && is_flaky(baseline, covering));

    for (size_t i = 0; i < covering.count; i++) {
        const struct baseline_line *line = &baseline->lines[covering.items[i]];
        struct use *use = &uses[covering.items[i]];

        use->failure |= may_fail && baseline_line_expects(line, result->failure);
        use->other_failure |= !baseline_line_expects(line, result->failure);
        use->pass |= !may_fail && result->verdict == VERDICT_PASS;
        use->other |= !may_fail && result->verdict != VERDICT_PASS;
        use->names_a_case |=
            line->also.count == 0 && strcasecmp(line->pattern, result->case_name) == 0;
    }
}

bool review_sees_all(const struct results *results, const struct subject_results *subject)
{
    return results->shard.count <= 1 && !results->interrupted && subject->unjudged == NULL &&
           (!results->filtered || subject->omitted_count > 0);
}

static enum line_state state_of(const struct baseline_line *line, const struct use *use,
                                bool sees_all)
{
    const bool complete = use->names_a_case || (sees_all && !use->omitted);

    if (use->pass && (line->kind == LINE_ALL || (complete && !use->failure)))
        return LINE_STATE_DISPROVED;
    if (use->other_failure && complete && !use->failure && line->kind != LINE_FLAKY)
        return LINE_STATE_DISPROVED;
    if (use->pass || use->failure || use->other_failure || !complete)
        return LINE_STATE_HOLDS;
    return use->other ? LINE_STATE_UNDECIDED : LINE_STATE_COVERS_NONE;
}

static void note_omitted(struct use *uses, const struct matcher *matcher,
                         const struct subject_results *subject)
{
    for (size_t r = 0; r < subject->omitted_count; r++) {
        const struct line_numbers covering = lines_covering(matcher, &subject->omitted[r]);

        for (size_t i = 0; i < covering.count; i++)
            uses[covering.items[i]].omitted = true;
        free(covering.items);
    }
}

static void review_subject(struct subject_review *review, enum line_state *states,
                           const struct baseline *baseline, const struct results *results,
                           const struct subject_results *subject)
{
    const bool sees_all = review_sees_all(results, subject);
    AUTO_FREE struct use *uses = xcalloc(baseline->line_count, sizeof *uses);
    struct matcher matcher = { .baseline = baseline };

    review->section = choose_lines(&matcher, subject, uses);
    review->covering = xcalloc(subject->result_count, sizeof *review->covering);
    review->disproved = xcalloc(subject->result_count, sizeof(const struct baseline_line *));
    for (size_t r = 0; r < subject->result_count; r++) {
        review->covering[r] = lines_covering(&matcher, &subject->results[r]);
        note_uses(uses, baseline, review->covering[r], &subject->results[r]);
    }
    note_omitted(uses, &matcher, subject);
    matcher_free(&matcher);

    for (size_t i = 0; i < baseline->line_count; i++) {
        const enum line_state state = state_of(&baseline->lines[i], &uses[i], sees_all);

        if (uses[i].applies && state > states[i])
            states[i] = state;
    }
    for (size_t r = 0; r < subject->result_count; r++) {
        const struct line_numbers covering = review->covering[r];

        if (subject->results[r].verdict != VERDICT_PASS || is_flaky(baseline, covering))
            continue;
        for (size_t i = 0; i < covering.count && review->disproved[r] == NULL; i++) {
            const struct baseline_line *line = &baseline->lines[covering.items[i]];

            if (state_of(line, &uses[covering.items[i]], sees_all) == LINE_STATE_DISPROVED)
                review->disproved[r] = line;
        }
    }
}

struct review review_of(const struct baseline *baseline, const struct results *results)
{
    struct review review = {
        .subjects = xcalloc(results->subject_count, sizeof *review.subjects),
        .states = xcalloc(baseline->line_count, sizeof *review.states),
    };

    for (size_t s = 0; s < results->subject_count; s++)
        review_subject(&review.subjects[s], review.states, baseline, results,
                       &results->subjects[s]);
    return review;
}

void review_free(struct review *review, const struct results *results)
{
    for (size_t s = 0; s < results->subject_count; s++) {
        for (size_t r = 0; r < results->subjects[s].result_count; r++)
            free(review->subjects[s].covering[r].items);
        free(review->subjects[s].covering);
        free(review->subjects[s].disproved);
    }
    free(review->subjects);
    free(review->states);
}

static void set_standing(struct result *result, const struct baseline *baseline,
                         struct line_numbers covering, const struct baseline_line *disproved)
{
    const struct baseline_line *line = disproved;

    result->standing = disproved ? STANDING_FIXED : STANDING_UNLISTED;
    for (size_t i = 0; result->verdict == VERDICT_FAIL && i < covering.count; i++) {
        line = &baseline->lines[covering.items[i]];
        if (baseline_line_expects(line, result->failure)) {
            result->standing = STANDING_KNOWN;
            break;
        }
    }
    free(result->baseline_reason);
    result->baseline_reason = NULL;
    if (line != NULL)
        result->baseline_reason = format_string(
            "%s%s (%s:%td)",
            result->standing == STANDING_UNLISTED ? "it is listed with another kind of failure: "
                                                  : "",
            line->reason ? line->reason : "listed", baseline->path, line - baseline->lines + 1);
}

void baseline_apply(const struct baseline *baseline, struct results *results)
{
    struct review review = review_of(baseline, results);

    for (size_t s = 0; s < results->subject_count; s++)
        for (size_t r = 0; r < results->subjects[s].result_count; r++)
            set_standing(&results->subjects[s].results[r], baseline, review.subjects[s].covering[r],
                         review.subjects[s].disproved[r]);

    free(results->baseline);
    results->baseline = xstrdup(baseline->path);
    strings_free(&results->stale);
    for (size_t i = 0; i < baseline->line_count; i++)
        if (review.states[i] == LINE_STATE_UNDECIDED || review.states[i] == LINE_STATE_COVERS_NONE)
            strings_printf(&results->stale, "%s:%zu: %s matches %s", baseline->path, i + 1,
                           baseline->lines[i].pattern,
                           review.states[i] == LINE_STATE_UNDECIDED
                               ? "no case that passed or failed"
                               : "no case");
    review_free(&review, results);
}
