#include "harness/base/memory.h"
#include "harness/output/string_set.h"
#include "harness/report/stored.h"

#include <stdlib.h>
#include <string.h>

static const struct subject_results *subject_named(const struct results *results, const char *name)
{
    for (size_t s = 0; s < results->subject_count; s++)
        if (strcmp(results->subjects[s].name, name) == 0)
            return &results->subjects[s];
    return NULL;
}

static struct names case_names(const struct subject_results *subject)
{
    struct names names = { 0 };

    for (size_t i = 0; i < subject->result_count; i++)
        names_add(&names, subject->results[i].case_name);
    return names;
}

bool results_overlap(const struct results *one, const struct results *other)
{
    for (size_t s = 0; s < one->subject_count; s++) {
        const struct subject_results *twin = subject_named(other, one->subjects[s].name);
        AUTO_NAMES struct names cases = case_names(&one->subjects[s]);

        for (size_t i = 0; twin != NULL && i < twin->result_count; i++)
            if (names_contain(&cases, twin->results[i].case_name))
                return true;
    }
    return false;
}

static char *describe(const struct result *result)
{
    if (result->verdict == VERDICT_FAIL && result->failure > FAILURE_WRONG_RESULT)
        return format_string("fail: %s", failure_names[result->failure]);
    return xstrdup(verdict_names[result->verdict]);
}

static void compare_result(struct result *result, const struct result *old)
{
    const bool changed = old == NULL || old->verdict != result->verdict ||
                         (old->verdict == VERDICT_FAIL && old->failure != result->failure);
    const bool known = !changed && result->verdict == VERDICT_FAIL;

    free(result->was);
    free(result->baseline_reason);
    result->was = NULL;
    if (changed)
        result->was = old ? describe(old) : xstrdup("absent");
    result->standing = known ? STANDING_KNOWN : STANDING_UNLISTED;
    result->baseline_reason = known ? xstrdup("it failed before too") : NULL;
}

/* A case that has vanished is a change, and must not read as a mended one. */
static void add_vanished(struct subject_results *subject, const struct subject_results *old)
{
    AUTO_NAMES struct names cases = case_names(subject);

    for (size_t i = 0; i < old->result_count; i++)
        if (!names_contain(&cases, old->results[i].case_name))
            results_add(subject, &(struct result){
                                     .case_name = xstrdup(old->results[i].case_name),
                                     .rule = xstrdup(old->results[i].rule),
                                     .strength = old->results[i].strength,
                                     .verdict = VERDICT_SKIP,
                                     .reason = xstrdup("not among the new results"),
                                     .was = describe(&old->results[i]),
                                 });
}

static void compare_subject(struct subject_results *subject, const struct subject_results *old)
{
    AUTO_NAMES struct names cases = { 0 };
    AUTO_FREE const struct result **before =
        xcalloc(old->result_count, sizeof(const struct result *));

    for (size_t i = 0; i < old->result_count; i++)
        before[names_add(&cases, old->results[i].case_name)] = &old->results[i];
    for (size_t i = 0, number = 0; i < subject->result_count; i++) {
        struct result *result = &subject->results[i];

        compare_result(result,
                       names_find(&cases, result->case_name, &number) ? before[number] : NULL);
    }
}

void results_compare(struct results *results, const struct results *old, const char *old_path)
{
    static const struct subject_results nothing;
    const bool one_each = results->subject_count == 1 && old->subject_count == 1;

    for (size_t s = 0; s < results->subject_count; s++) {
        struct subject_results *subject = &results->subjects[s];
        const struct subject_results *twin =
            one_each ? old->subjects : subject_named(old, subject->name);

        compare_subject(subject, twin ? twin : &nothing);
        if (twin != NULL && results_are_whole(results))
            add_vanished(subject, twin);
    }
    for (size_t s = 0; s < old->subject_count && !one_each; s++)
        if (subject_named(results, old->subjects[s].name) == NULL)
            *APPEND(results->subjects, results->subject_count) = (struct subject_results){
                .name = xstrdup(old->subjects[s].name),
                .unjudged = format_string("it is only in %s", old_path),
            };

    free(results->baseline);
    free(results->compared_with);
    strings_free(&results->stale);
    results->baseline = NULL;
    results->compared_with = xstrdup(old_path);
}
