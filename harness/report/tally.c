#include "harness/report/tally.h"

#include "harness/base/memory.h"

#include <stdlib.h>
#include <string.h>

static enum outcome outcome_of(const struct result *result)
{
    switch (result->verdict) {
    case VERDICT_FAIL:
        return result->strength == STRENGTH_MUST ? OUTCOME_VIOLATED : OUTCOME_DEFECT;
    case VERDICT_PASS:
        return OUTCOME_HELD;
    case VERDICT_NOTE:
        return OUTCOME_NOTED;
    default:
        return OUTCOME_UNJUDGED;
    }
}

static void count(struct tally *tally, const struct result *result)
{
    const size_t number = names_add(&tally->ids, result->rule);

    if (number == tally->rule_count)
        *APPEND(tally->rules, tally->rule_count) =
            (struct rule_tally){ .id = result->rule, .outcome = OUTCOME_UNJUDGED };

    struct rule_tally *rule = &tally->rules[number];
    *APPEND(rule->results, rule->result_count) = result;
    if (outcome_of(result) < rule->outcome)
        rule->outcome = outcome_of(result);
    rule->unexpected_failures += result->verdict == VERDICT_FAIL && result_is_unexpected(result);

    tally->verdicts[result->verdict]++;
    tally->known += result->standing == STANDING_KNOWN;
    tally->fixed += result->standing == STANDING_FIXED;
    if (result->setting != NULL && result->verdict != VERDICT_SKIP)
        names_add(&tally->settings, result->setting);
}

/* The case that a limit stopped may be the one that would have failed. */
static void mind_limits(struct rule_tally *rule, const struct strings *limits)
{
    for (size_t i = 0; i < rule->result_count; i++)
        for (size_t l = 0; l < limits->count; l++)
            if (rule->limited == NULL && result_met_limit(rule->results[i], limits->items[l]))
                rule->limited = rule->results[i];
    if (rule->limited != NULL && rule->outcome == OUTCOME_HELD)
        rule->outcome = OUTCOME_UNJUDGED;
}

struct tally tally_of(const struct subject_results *subject)
{
    struct tally tally = { 0 };

    for (size_t i = 0; i < subject->result_count; i++)
        count(&tally, &subject->results[i]);
    for (size_t i = 0; i < tally.rule_count; i++) {
        mind_limits(&tally.rules[i], &subject->limits);
        tally.outcomes[tally.rules[i].outcome]++;
    }
    return tally;
}

void tally_free(struct tally *tally)
{
    for (size_t i = 0; i < tally->rule_count; i++)
        free(tally->rules[i].results);
    free(tally->rules);
    names_free(&tally->ids);
    names_free(&tally->settings);
}

struct tally *tallies_of(const struct results *results)
{
    struct tally *tallies = xcalloc(results->subject_count, sizeof *tallies);

    for (size_t s = 0; s < results->subject_count; s++)
        tallies[s] = tally_of(&results->subjects[s]);
    return tallies;
}

void tallies_free(struct tally *tallies, const struct results *results)
{
    for (size_t s = 0; s < results->subject_count; s++)
        tally_free(&tallies[s]);
    free(tallies);
}

void tally_add_case_counts(struct text *out, const struct tally *tally)
{
    const size_t *verdicts = tally->verdicts;

    text_printf(out, "%zu passed, %zu failed", verdicts[VERDICT_PASS], verdicts[VERDICT_FAIL]);
    if (tally->known > 0)
        text_printf(out, " (%zu known)", tally->known);
    text_printf(out, ", %zu noted, %zu skipped", verdicts[VERDICT_NOTE], verdicts[VERDICT_SKIP]);
    if (verdicts[VERDICT_BROKEN] > 0)
        text_printf(out, ", %zu broken in ompact itself", verdicts[VERDICT_BROKEN]);
}

struct strings tally_rules_not_run(const struct tally *tally, const struct subject_results *subject,
                                   const struct results *results)
{
    struct strings ids = { 0 };
    enum spec_level level = SPEC_5_0;

    if (!results_are_whole(results) || results->command == NULL ||
        strcmp(results->command, "check") != 0 || subject->unjudged != NULL ||
        subject->spec == NULL || !spec_level_parse(subject->spec, &level))
        return ids;
    for (size_t i = 0; i < rule_count(); i++) {
        const struct rule *rule = rule_at(i);

        if (rule_can_fail(rule) && !rule->has_no_case && rule->since <= level &&
            !names_contain(&tally->ids, rule->id))
            strings_add(&ids, rule->id);
    }
    return ids;
}
