#include "harness/scenario/search/playback.h"

#include "harness/base/memory.h"
#include "harness/runner/debugger.h"
#include "harness/scenario/legality.h"

#include <string.h>

void playback_submit(struct runner *runner, const struct scenario *completed, uint64_t point,
                     bool leak_is_suspected, struct job job)
{
    const size_t size = sizeof(struct scenario_area) + completed->count * sizeof *completed->steps;
    AUTO_FREE struct scenario_area *area = xcalloc(1, size);

    area->next = area->report.number = point;
    area->report.leak_is_suspected = leak_is_suspected;
    area->limits_hbw = completed->limits_hbw;
    area->hbw_capacity = completed->hbw_capacity;
    area->count = completed->count;
    for (size_t i = 0; i < completed->count; i++)
        area->steps[i] = completed->steps[i];
    job.input = area;
    job.input_size = job.area_size = size;
    runner_submit(runner, &job);
}

static void take_violations(struct violations *taken, const struct violations *reported,
                            size_t steps)
{
    for (size_t i = 0; i < reported->count && i < VIOLATIONS_MAX; i++) {
        struct violation violation = reported->items[i];

        if (violation_sanitize(&violation) && violation.step <= steps)
            taken->items[taken->count++] = violation;
    }
}

/* Of all tasks, the one most likely to have caused the end. */
static const struct task_activity *likeliest_cause(const struct player_report *report, size_t steps)
{
    const struct task_activity *cause = NULL;

    for (const struct task_activity *at = report->activities; at < report->activities + TASK_COUNT;
         at++) {
        const bool busy = at->state > BETWEEN_CALLS;

        if (at->state == IDLE || at->step > steps || rule_of(at->rule) == NULL)
            continue;
        if (at->state == IN_CALL && at->may_abort)
            return at;
        if (cause == NULL || busy > (cause->state > BETWEEN_CALLS) ||
            (busy == (cause->state > BETWEEN_CALLS) && at->step > cause->step))
            cause = at;
    }
    return cause;
}

static void judge_abort(struct playback *playback, const struct scenario_step *step, size_t index)
{
    const struct expectation *expectation = &step->expectation;

    playback->aborted = true;
    if (expectation->outcome == OUTCOME_ANY || expectation->outcome == OUTCOME_ABORT)
        return;
    if (expectation->assumed || playback->refusals > 0) {
        playback->unjudged = format_string("abort_fb ended the program at line %u", step->line);
        return;
    }

    violations_add(&playback->violations, SYMPTOM_UNMET, RULE_SCENARIO_EXPECTATION, index,
                   "the call returns, as the scenario says", "abort_fb ended the program");
}

static void judge_death(struct playback *playback, const struct job_end *end,
                        const struct player_report *report, const struct scenario *completed)
{
    const struct task_activity *last = likeliest_cause(report, completed->count);
    const bool hung = end->how == JOB_TIMED_OUT;
    AUTO_FREE char *ending = job_end_describe(end);

    if (last == NULL) {
        playback->broken = format_string("the process %s before the scenario began", ending);
        return;
    }

    const bool in_abort = last->state == IN_CALL && last->may_abort &&
                          last->step < completed->count && !job_met_sanitizer(end);
    if (in_abort && !hung) {
        judge_abort(playback, &completed->steps[last->step], last->step);
        return;
    }

    if (last->state == IN_CALL)
        playback->stack = xstrdup(end->stack);
    violations_add(&playback->violations, hung ? SYMPTOM_HUNG : SYMPTOM_DIED,
                   in_abort ? RULE_FALLBACK_ABORT : last->rule, last->step,
                   in_abort ? "the call returns, or the program ends" : "the program goes on",
                   "it %s %s", ending,
                   last->state == IN_CALL         ? "in the call"
                   : last->state == READING_BLOCK ? "while using the block"
                                                  : "between calls")
        ->from_history = last->rule == RULE_FALLBACK_ONLY_ON_FAILURE;
}

static bool met_sanitizer_outside_calls(const struct job_end *end,
                                        const struct player_report *report,
                                        const struct scenario *completed)
{
    if (!job_met_sanitizer(end))
        return false;
    if (job_met_race_outside_calls(end))
        return true;
    /* The report may be of that thread, whatever the others were doing. */
    for (unsigned task = 0; task < TASK_COUNT; task++)
        if (report->activities[task].in_team_code)
            return true;

    /* An allocator also runs when a thread ends. */
    const struct task_activity *last = likeliest_cause(report, completed->count);
    return last != NULL && last->state == BETWEEN_CALLS &&
           (last->step == completed->count || completed->steps[last->step].action != ACTION_EXIT);
}

/* Its first finding is the cause, and the rest mostly follow from that. */
enum { MEMCHECK_LOG_KEPT = 1200 };

/* What a runtime loses in starting threads is no allocator's leak. */
static void judge_memcheck(struct playback *playback, const struct job_end *end,
                           const struct player_report *report, size_t steps)
{
    if (end->how == JOB_RETURNED && end->memcheck_leaked_bytes > 0 && !report->had_threads &&
        playback->unjudged == NULL && !violations_are_fatal(&playback->violations)) {
        violations_add(&playback->violations, SYMPTOM_MEMCHECK, RULE_FREE_RETURNS_STORAGE, steps,
                       "Valgrind finds nothing", "it found %zu bytes lost",
                       end->memcheck_leaked_bytes);
    }
    if (violations_are_fatal(&playback->violations) && end->memcheck_log[0] != '\0') {
        char *output = format_string("%s%.*s", end->output, MEMCHECK_LOG_KEPT, end->memcheck_log);

        free(playback->output);
        playback->output = output;
    }
}

struct playback playback_from_job(const struct job_end *end, const struct player_report *report,
                                  const struct scenario *completed)
{
    struct playback playback = { .outcomes = xcalloc(completed->count, 1) };

    if (!job_began(end)) {
        *(end->how == JOB_UNAVAILABLE ? &playback.unjudged : &playback.broken) =
            xstrdup(end->output);
        return playback;
    }
    playback.calls = report->calls;
    playback.faults_fired = report->faults_fired;
    playback.refusals = report->refusals;
    playback.output = end->output[0] != '\0' ? xstrdup(end->output) : NULL;
    memcpy(playback.outcomes, report->outcomes,
           completed->count < sizeof report->outcomes ? completed->count : sizeof report->outcomes);
    take_violations(&playback.violations, &report->violations, completed->count);

    playback.met_sanitizer_outside = met_sanitizer_outside_calls(end, report, completed);
    if (report->unjudged[0] != '\0')
        playback.unjudged = xstrndup(report->unjudged, sizeof report->unjudged);
    else if (playback.met_sanitizer_outside)
        playback.unjudged = xstrdup(SANITIZER_OUTSIDE_TEXT);
    else if (end->how != JOB_RETURNED && !violations_are_fatal(&playback.violations))
        judge_death(&playback, end, report, completed);
    for (size_t i = 0; i < playback.violations.count; i++)
        if (symptom_is_fatal(playback.violations.items[i].symptom))
            playback.violations.items[i].round = report->round;
    judge_memcheck(&playback, end, report, completed->count);
    return playback;
}

struct awaited {
    const struct scenario *completed;
    struct playback playback;
    bool finished;
};

static void playback_finished(const struct job_end *end, void *context)
{
    struct awaited *awaited = context;
    const struct scenario_area *area = end->area;

    awaited->playback = playback_from_job(end, &area->report, awaited->completed);
    if (awaited->playback.violations.count > 0)
        debugger_note(end->job, end->how == JOB_RETURNED
                                    ? awaited->playback.violations.items[0].step
                                    : DEBUGGER_NO_CALL);
    awaited->finished = true;
}

struct playback playback_run(struct runner *runner, const struct subject *subject,
                             const struct scenario *scenario, enum setting setting, double timeout)
{
    AUTO_SCENARIO struct scenario completed = scenario_completed(scenario);
    struct awaited awaited = { .completed = &completed };

    playback_submit(runner, &completed, 0, timeout > 0,
                    (struct job){ .subject = subject,
                                  .setting = setting,
                                  .task = "scenario",
                                  .timeout = timeout,
                                  .finished = playback_finished,
                                  .context = &awaited });
    runner_drain(runner);
    if (!awaited.finished)
        awaited.playback.unjudged = xstrdup("interrupted");
    return awaited.playback;
}

void playback_free(struct playback *playback)
{
    free(playback->unjudged);
    free(playback->broken);
    free(playback->output);
    free(playback->stack);
    free(playback->outcomes);
    *playback = (struct playback){ 0 };
}
