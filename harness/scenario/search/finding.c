#include "harness/scenario/search/finding.h"

#include "harness/base/clock.h"
#include "harness/base/memory.h"
#include "harness/launch/fault_text.h"
#include "harness/launch/stack_text.h"
#include "harness/scenario/emit/emit.h"
#include "harness/scenario/format/format.h"
#include "harness/scenario/legality.h"
#include "harness/scenario/search/shrink.h"

enum { RUNS_IF_STEADY = 3, RUNS_IF_RACY = 20, TRIES_IF_RACY = 8 };

/* Most candidates for a hang use up their time, so they get little. */
enum { HANG_HASTE = 8 };

struct examination {
    struct finding *finding;
    const struct target *target;
    unsigned line; /* Of the step with the violation. */
    unsigned tries;
    double timeout;
    uint8_t *outcomes; /* Of the last run that showed it. */
};

static unsigned line_of(const struct scenario *scenario, size_t step)
{
    return step < scenario->count ? scenario->steps[step].line : 0;
}

/* The rule may change as circumstances fall away, as long as the same step goes wrong. */
static const struct violation *find_again(const struct examination *examination,
                                          const struct scenario *scenario,
                                          const struct violations *violations)
{
    const struct violation *sought = &examination->finding->violation;
    const struct violation *found = NULL;

    for (const struct violation *at = violations->items; at < violations->items + violations->count;
         at++) {
        const bool same_step =
            at->symptom == SYMPTOM_LEAK ||
            (examination->line != 0 && line_of(scenario, at->step) == examination->line);

        if (at->round > 0 && sought->round == 0)
            continue;
        if (at->symptom == sought->symptom && same_step)
            return at;
        if (violations_alike(at, sought))
            found = at;
    }
    return found;
}

/* If it shows, the finding takes the violation as this scenario draws it. */
static bool shows_once(struct examination *examination, const struct scenario *scenario,
                       enum setting setting)
{
    struct finding *finding = examination->finding;
    struct playback playback =
        playback_run(examination->target->runner, examination->target->subject, scenario, setting,
                     examination->timeout);
    const struct violation *found = find_again(examination, scenario, &playback.violations);

    if (found != NULL) {
        finding->violation = *found;
        examination->line = line_of(scenario, found->step);
        free(finding->output);
        free(finding->stack);
        free(examination->outcomes);
        finding->stack = xstrdup(playback.stack);
        finding->output = playback.output;
        examination->outcomes = playback.outcomes;
        playback.output = NULL;
        playback.outcomes = NULL;
    }
    playback_free(&playback);
    return found != NULL;
}

static bool shows_in(struct examination *examination, const struct scenario *scenario,
                     enum setting setting)
{
    for (unsigned try = 0; try < examination->tries && !runner_interrupted(); try++)
        if (shows_once(examination, scenario, setting))
            return true;
    return false;
}

static bool still_shows(const struct scenario *candidate, void *context)
{
    struct examination *examination = context;

    return shows_in(examination, candidate, examination->finding->setting);
}

static void count_recurrences(struct examination *examination)
{
    struct finding *finding = examination->finding;
    const enum symptom symptom = finding->violation.symptom;
    const bool is_slow = symptom == SYMPTOM_HUNG || symptom == SYMPTOM_LEAK;
    const unsigned most = is_slow ? RUNS_IF_STEADY : RUNS_IF_RACY;
    const unsigned least = is_slow                                                ? 1
                           : scenario_uses(&finding->scenario, ACTION_CONCURRENT) ? RUNS_IF_RACY
                                                                                  : RUNS_IF_STEADY;

    finding->runs = finding->recurrences = 0;
    while (finding->runs < (finding->recurrences == finding->runs ? least : most) &&
           !runner_interrupted()) {
        finding->recurrences += shows_once(examination, &finding->scenario, finding->setting);
        finding->runs++;
    }
}

/* Prefers the setting that most machines are in. */
static void choose_setting(struct examination *examination)
{
    static const enum setting by_preference[] = { SETTING_NO_HBW, SETTING_HBW, SETTING_NO_MEMKIND };
    struct finding *finding = examination->finding;
    const struct violation original = finding->violation;
    unsigned showing = 0;

    for (size_t i = 0; i < COUNT_OF(by_preference) && !finding->scenario.limits_hbw; i++)
        if (shows_in(examination, &finding->scenario, by_preference[i]) && showing++ == 0)
            finding->setting = by_preference[i];
    finding->violation = original;
    finding->scenario.has_setting = showing < SETTING_COUNT;
    finding->scenario.setting = finding->setting;
}

/* A step that runs more than once, or races, has no one outcome to write down. */
static bool history_is_fixed(const struct scenario *scenario, size_t step)
{
    for (size_t i = 0; i < step; i++)
        if ((scenario->steps[i].action == ACTION_REPEAT ||
             scenario->steps[i].action == ACTION_CONCURRENT) &&
            matching_end(scenario->steps, i) > step)
            return false;
    return true;
}

static void write_expectations(struct finding *finding, const uint8_t *outcomes)
{
    const struct violation *violation = &finding->violation;
    struct scenario *scenario = &finding->scenario;

    if (violation->step >= scenario->count ||
        scenario->steps[violation->step].action != ACTION_REQUEST ||
        (violation->from_history && !history_is_fixed(scenario, violation->step)))
        return;

    struct expectation *expectation = &scenario->steps[violation->step].expectation;
    if (violation->symptom == SYMPTOM_MISALIGNED)
        expectation->alignment = violation->alignment;
    else if (violation->symptom == SYMPTOM_SERVED)
        expectation->outcome = OUTCOME_NULL;
    else if (violation->symptom == SYMPTOM_REFUSED || violation->from_history)
        expectation->outcome = OUTCOME_BLOCK;

    for (size_t i = 0; i < violation->step && violation->from_history; i++)
        if (scenario->steps[i].action == ACTION_REQUEST && history_is_fixed(scenario, i))
            scenario->steps[i].expectation = (struct expectation){ outcomes[i], true, 0 };
}

/* Writes the rounds out, so that the scenario and its C program show the failure in one. */
static void unroll(struct finding *finding)
{
    struct violation *violation = &finding->violation;
    const size_t count = finding->scenario.count;

    if (violation->round == 0 || violation->round >= SCENARIO_STEPS_MAX / 4 / (count + 1))
        return;
    for (size_t i = 0; i < violation->round * count; i++) {
        const struct scenario_step step = finding->scenario.steps[i];

        scenario_add(&finding->scenario, &step);
    }
    violation->step += violation->round * count;
    violation->round = 0;
}

/* Nothing after the violation has had a part in it, unless a loop or another thread came round. */
static void cut_tail(struct finding *finding)
{
    struct scenario head = finding->scenario;

    if (finding->violation.round > 0 || finding->violation.step >= head.count ||
        !history_is_fixed(&head, finding->violation.step) ||
        action_opens(head.steps[finding->violation.step].action))
        return;
    head.count = finding->violation.step + 1;
    finding->scenario = scenario_repaired(&head);
    scenario_free(&head);
}

void finding_examine(struct finding *finding, const struct target *target, double seconds)
{
    struct examination examination = { finding, target, 0, 1, 0, NULL };
    const enum symptom symptom = finding->violation.symptom;

    unroll(finding);
    cut_tail(finding);
    finding->scenario.has_setting = true;
    finding->scenario.setting = finding->setting;
    scenario_renumber(&finding->scenario);
    examination.line = line_of(&finding->scenario, finding->violation.step);

    examination.timeout =
        symptom == SYMPTOM_HUNG ? target->brief_timeout / HANG_HASTE : target->brief_timeout;
    count_recurrences(&examination);
    if (finding->recurrences > 0) {
        examination.tries = finding->recurrences == finding->runs ? 1 : TRIES_IF_RACY;
        finding->is_minimal = scenario_shrink(&finding->scenario, still_shows, &examination,
                                              clock_seconds() + seconds);
        choose_setting(&examination);
        scenario_rename(&finding->scenario);
        scenario_renumber(&finding->scenario);
        examination.line = line_of(&finding->scenario, finding->violation.step);
        count_recurrences(&examination);
    }
    if (finding->recurrences > 0)
        write_expectations(finding, examination.outcomes);
    free(examination.outcomes);
}

bool finding_prove(struct finding *finding, const struct target *target)
{
    const enum symptom symptom = finding->violation.symptom;
    struct examination examination = {
        finding, target, line_of(&finding->scenario, finding->violation.step), 1, 0, NULL
    };

    if (symptom != SYMPTOM_HUNG && symptom != SYMPTOM_LEAK)
        return true;

    const bool proven = finding->recurrences > 0 && still_shows(&finding->scenario, &examination);
    free(examination.outcomes);
    if (!proven && symptom == SYMPTOM_LEAK) {
        finding->violation.undecided = true;
        SET_TEXT(finding->violation.observed, "memory grew, but not again in a process of its own");
    }
    return proven || symptom == SYMPTOM_LEAK;
}

static enum failure symptom_failure(enum symptom symptom)
{
    return symptom == SYMPTOM_DIED   ? FAILURE_CRASH
           : symptom == SYMPTOM_HUNG ? FAILURE_HANG
           : symptom == SYMPTOM_LEAK ? FAILURE_LEAK
                                     : FAILURE_WRONG_RESULT;
}

static char *describe_step(const struct finding *finding)
{
    AUTO_SCENARIO struct scenario completed = scenario_completed(&finding->scenario);
    struct text text = { 0 };

    if (finding->violation.step < completed.count) {
        struct scenario_step step = completed.steps[finding->violation.step];

        step.expectation = (struct expectation){ 0 };
        if (finding->violation.round > 0)
            text_printf(&text, "after playing it all %zu times, ", finding->violation.round);
        if (step.line != 0)
            text_printf(&text, "line %u: ", step.line);
        else
            text_add(&text, "tidying up: ");
        step_print(&text, &completed, &step);
    }
    return text.bytes;
}

static char *describe_faults(const struct scenario *scenario)
{
    struct text text = { 0 };

    if (scenario->limits_hbw)
        text_printf(&text, "%zu bytes of HBW", scenario->hbw_capacity);
    for (size_t i = 0; i < scenario->count; i++) {
        if (scenario->steps[i].action == ACTION_FAIL) {
            AUTO_FREE char *fault = fault_format(&scenario->steps[i].fault);

            text_printf(&text, "%s%s from line %u", text.length > 0 ? ", " : "", fault,
                        scenario->steps[i].line);
        }
    }
    return text.bytes;
}

static char *describe_observation(const struct finding *finding)
{
    const bool is_racy =
        finding->recurrences < finding->runs ||
        (finding->runs > 0 && scenario_uses(&finding->scenario, ACTION_CONCURRENT));

    if (!is_racy || finding->violation.undecided)
        return xstrdup(finding->violation.observed);
    return format_string("%s; it recurred in %u of %u runs", finding->violation.observed,
                         finding->recurrences, finding->runs);
}

/* A program on its own cannot see into the back end. */
static bool shows_in_plain_c(enum symptom symptom)
{
    return symptom != SYMPTOM_LEAK && symptom != SYMPTOM_BAD_RELEASE && symptom != SYMPTOM_MEMCHECK;
}

struct result finding_result(const struct finding *finding, const char *case_name)
{
    const struct violation *violation = &finding->violation;
    const struct rule *rule = rule_of(violation->rule);
    struct result result = result_for(case_name, rule);
    struct text scenario = { 0 };

    result.verdict = violation->undecided ? VERDICT_SKIP : VERDICT_FAIL;
    result.failure = violation->undecided ? FAILURE_NONE : symptom_failure(violation->symptom);
    result.reason = violation->undecided ? xstrdup(violation->observed) : NULL;
    result.setting = xstrdup(setting_name(finding->setting));
    result.fault = describe_faults(&finding->scenario);
    result.expected = xstrdup(violation->expected);
    result.observed = describe_observation(finding);
    result.where = describe_step(finding);
    result.output = xstrdup(finding->output);
    if (violation->symptom == SYMPTOM_DIED || violation->symptom == SYMPTOM_HUNG)
        result.stack = stack_describe(finding->stack);
    scenario_print(&scenario, &finding->scenario, rule->id);
    result.scenario = text_take(&scenario);
    if (shows_in_plain_c(violation->symptom))
        result.program =
            scenario_emit_c(&finding->scenario, &(struct c_failure){ rule->id, violation->expected,
                                                                     violation->observed });
    return result;
}

void finding_free(struct finding *finding)
{
    scenario_free(&finding->scenario);
    free(finding->output);
    free(finding->stack);
    *finding = (struct finding){ 0 };
}
