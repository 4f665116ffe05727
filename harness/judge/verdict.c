#include "harness/judge/verdict.h"

#include "harness/base/memory.h"

static const char refused[] = "the subject refused an allocator";

enum verdict verdict_of(struct observation observation)
{
    if (observation.violated)
        return VERDICT_FAIL;
    if (observation.broken != NULL)
        return VERDICT_BROKEN;
    return observation.unjudged != NULL ? VERDICT_SKIP : VERDICT_PASS;
}

struct result scenario_result(const char *case_name, bool with_faults, enum setting setting,
                              struct observation observation)
{
    struct result result =
        result_for(case_name, rule_of(with_faults ? RULE_SCENARIO_FAULTS : RULE_SCENARIO_MODEL));

    result.setting = xstrdup(setting_name(setting));
    result.verdict = verdict_of(observation);
    if (result.verdict != VERDICT_FAIL)
        result.reason = xstrdup(observation.broken ? observation.broken : observation.unjudged);
    return result;
}

/* NULL if the run has shown what the scenario set out to. */
static const char *reason_to_skip(const struct scenario *scenario, const struct playback *playback)
{
    if (playback->unjudged != NULL)
        return playback->unjudged;
    if (playback->refusals > 0)
        return refused;
    if (playback->aborted)
        return NULL;
    if (scenario_uses(scenario, ACTION_FAIL) && playback->faults_fired == 0)
        return "no fault fired";
    return playback->calls == 0 ? "no call was made" : NULL;
}

struct observation observe_playback(const struct scenario *scenario,
                                    const struct playback *playback)
{
    return (struct observation){ playback->violations.count > 0, playback->broken,
                                 reason_to_skip(scenario, playback) };
}

/* A search's findings are results of their own, so they must not hide that it also broke. */
struct observation observe_sweep(const struct sweep *sweep, size_t finding_count)
{
    struct observation seen = { sweep->violated && finding_count > 0 && !sweep->broken,
                                sweep->broken, sweep->unjudged };

    if (seen.unjudged == NULL && sweep->violated)
        seen.unjudged = "it was cut short by a suspected hang, which did not recur";
    else if (seen.unjudged == NULL && sweep->refused)
        seen.unjudged = refused;
    else if (seen.unjudged == NULL && sweep->points == 0)
        seen.unjudged = "it made no back-end call that could be failed";
    return seen;
}

struct observation observe_fuzz(const struct fuzz_tally *tally, size_t finding_count)
{
    struct observation seen = { .broken = tally->broken, .unjudged = tally->unavailable };

    if (seen.unjudged == NULL && tally->met_sanitizer_outside)
        seen.unjudged = SANITIZER_OUTSIDE_TEXT;
    else if (seen.unjudged == NULL && tally->calls == 0)
        seen.unjudged = "no scenario was played in this setting";
    seen.violated = tally->violated && finding_count > 0 && !seen.broken && !seen.unjudged;
    return seen;
}

bool verdict_is_worse(enum verdict one, enum verdict other)
{
    static const int ranks[VERDICT_COUNT] = {
        [VERDICT_PASS] = 0, [VERDICT_NOTE] = 1,   [VERDICT_SKIP] = 2,
        [VERDICT_FAIL] = 3, [VERDICT_BROKEN] = 4,
    };

    return ranks[one] > ranks[other];
}

bool observation_is_worse(struct observation one, struct observation other)
{
    static const int ranks[VERDICT_COUNT] = {
        [VERDICT_PASS] = 0, [VERDICT_SKIP] = 1, [VERDICT_BROKEN] = 2, [VERDICT_FAIL] = 3
    };

    return ranks[verdict_of(one)] > ranks[verdict_of(other)];
}
