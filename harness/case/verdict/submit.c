/*
 * From a planned case to its result. A case may take several processes: when one ends for a
 * reason that says nothing against the case's rule, the next goes on with the remaining trials.
 */
#include "harness/base/memory.h"
#include "harness/case/suite.h"
#include "harness/case/verdict/inquiry.h"
#include "harness/case/verdict/program.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* How many processes a case may lose to other rules' defects. */
enum { SETBACKS_MAX = 6 };

enum { EXTRA_ROUNDS = 2 };

static struct result blank_result(const struct inquiry *inquiry, const struct rule *rule)
{
    struct result result = result_for(inquiry->planned.name, rule);

    if (!result.setting)
        result.setting = xstrdup(setting_name(inquiry->planned.setting));
    if (inquiry->planned.test->robust_before_its_level && rule->since > inquiry->subject->level)
        result.strength = STRENGTH_ROBUST;
    return result;
}

void inquiry_conclude(struct inquiry *inquiry, struct result result)
{
    if (result.verdict == VERDICT_FAIL && result.strength == STRENGTH_INFO) {
        result.verdict = VERDICT_NOTE;
        result.failure = FAILURE_NONE;
    }
    inquiry->judged(&result, inquiry->context);
    result_free(&inquiry->other_rule);
    strings_free(&inquiry->notes);
    free(inquiry->reason);
    free(inquiry->planned.name);
    free(inquiry);
}

static void conclude_unjudged(struct inquiry *inquiry, enum verdict verdict, const char *reason)
{
    struct result result = blank_result(inquiry, inquiry->planned.rule);

    result.verdict = verdict;
    result.reason = xstrdup(reason);
    inquiry_conclude(inquiry, result);
}

static void conclude_held(struct inquiry *inquiry)
{
    struct result result = blank_result(inquiry, inquiry->planned.rule);
    struct text observed = { 0 };

    result.verdict = rule_can_fail(inquiry->planned.rule) ? VERDICT_PASS : VERDICT_NOTE;
    if (result.verdict == VERDICT_PASS) {
        text_printf(&observed, "held in %u %s", inquiry->trials_judged,
                    inquiry->trials_judged == 1 ? "trial" : "trials");
        if (inquiry->trials_unjudged > 0)
            text_printf(&observed, "; %u more could not be judged (%s)", inquiry->trials_unjudged,
                        inquiry->reason);
    }
    for (size_t i = 0; i < inquiry->notes.count; i++)
        text_printf(&observed, "%s%s", observed.length ? "; " : "", inquiry->notes.items[i]);
    result.observed = text_take(&observed);
    inquiry_conclude(inquiry, result);
}

static void conclude_all_trials(struct inquiry *inquiry)
{
    const struct result other_rule = inquiry->other_rule;

    inquiry->other_rule = (struct result){ 0 };
    if (other_rule.case_name)
        inquiry_conclude(inquiry, other_rule);
    else if (inquiry->trials_judged > 0)
        conclude_held(inquiry);
    else if (inquiry->reason)
        conclude_unjudged(inquiry, VERDICT_SKIP, inquiry->reason);
    else
        conclude_unjudged(inquiry, VERDICT_BROKEN, "the case checked nothing");
}

static void add_note(struct inquiry *inquiry, const char *note)
{
    if (note[0] && !strings_contain(&inquiry->notes, note))
        strings_add(&inquiry->notes, note);
}

static void add_unjudged(struct inquiry *inquiry, unsigned trials, const char *reason)
{
    inquiry->trials_unjudged += trials;
    if (trials > 0 && !inquiry->reason)
        inquiry->reason = xstrdup(reason);
}

struct result inquiry_failure(const struct inquiry *inquiry, const struct rule *rule,
                              const struct journal *journal, const struct job_end *end)
{
    const struct test_case *test = inquiry->planned.test;
    const char *variable = test->variable ? inquiry->variable.text : NULL;
    struct result result = blank_result(inquiry, rule);

    journal_explain(journal, end, variable, &result);
    if (journal->outcome != OUTCOME_DONE)
        result.program = program_for(&result, &inquiry->planned, journal, variable);
    return result;
}

static void add_setback(struct inquiry *inquiry, const char *reason)
{
    add_unjudged(inquiry, 1, reason);
    inquiry->setbacks++;
}

static void conclude_broken(struct inquiry *inquiry, const struct journal *journal,
                            const struct job_end *end)
{
    char *ending = job_end_describe(end);
    char *reason = format_string("%s:%u: %s", journal->file, journal->line,
                                 journal->outcome == OUTCOME_BROKEN ? journal->reason : ending);

    conclude_unjudged(inquiry, VERDICT_BROKEN, reason);
    free(reason);
    free(ending);
}

static void note_other_failure(struct inquiry *inquiry, const struct rule *rule,
                               const struct journal *journal, const struct job_end *end)
{
    if (!inquiry->other_rule.case_name)
        inquiry->other_rule = inquiry_failure(inquiry, rule, journal, end);
}

/*
 * A runtime may lose a few blocks once, to its threads for one. So the job is run again with each
 * trial repeated, and only a loss that grows accuses. True if that second run is due.
 */
static bool weigh_loss(struct inquiry *inquiry, const struct journal *journal,
                       const struct job_end *end)
{
    const size_t before = inquiry->lost_bytes;
    const char *rule = journal->obtained_blocks ? "free.returns-storage" : "destroy.releases";

    inquiry->lost_bytes = before == 0 ? end->memcheck_leaked_bytes : 0;
    inquiry->assignment.extra_rounds = inquiry->lost_bytes > 0 ? EXTRA_ROUNDS : 0;
    if (before > 0 && end->memcheck_leaked_bytes > before)
        note_other_failure(inquiry,
                           inquiry->planned.test->claims & WATCH_GROWTH ? inquiry->planned.rule
                                                                        : rule_find(rule),
                           journal, end);
    return inquiry->lost_bytes > 0;
}

/* False once the case is concluded. */
static bool take_in(struct inquiry *inquiry, const struct journal *journal,
                    const struct job_end *end)
{
    const bool died = journal_blames_subject(journal, end);
    const bool failed = journal->outcome == OUTCOME_FAILED;
    const struct rule *other_rule = journal->watch ? rule_find(journal->rule) : NULL;

    if (journal->outcome == OUTCOME_DONE && weigh_loss(inquiry, journal, end))
        return true;
    inquiry->trials_judged += journal->judged;
    add_unjudged(inquiry, journal->unjudged, journal->reason);
    add_note(inquiry, journal->notes);
    inquiry->assignment.first_trial = journal->next_trial;

    if (journal_died_as_expected(journal, end)) {
        inquiry->trials_judged++;
        if (end->how == JOB_SIGNALLED && end->code == SIGSEGV)
            add_note(inquiry, "the program was ended by SIGSEGV, which looks like an accident");
    } else if (died && journal->call.kind == STEP_CREATE &&
               !(inquiry->planned.test->claims & WATCH_CREATION)) {
        add_setback(inquiry, "omp_init_allocator does not return: see init.refuse-cleanly");
    } else if ((died || failed) && journal->control[0]) {
        add_setback(inquiry, journal->control);
    } else if (failed && other_rule && other_rule != inquiry->planned.rule) {
        note_other_failure(inquiry, other_rule, journal, end);
        /* The same trial once more, so that the case can come to its own finding. */
        inquiry->assignment.watching &= ~journal->watch;
        inquiry->assignment.first_trial = journal->trial;
        inquiry->setbacks++;
    } else if (died || failed) {
        inquiry_retrace(inquiry, journal, end);
        return false;
    } else if (journal->outcome != OUTCOME_DONE) {
        conclude_broken(inquiry, journal, end);
        return false;
    }
    return true;
}

static void conclude_without_journal(struct inquiry *inquiry, const struct job_end *end)
{
    const struct journal *area = end->area;

    if (area->magic == 0 && area->assignment.watching == inquiry->assignment.watching &&
        area->line == 0) {
        conclude_unjudged(inquiry, VERDICT_SKIP,
                          "the subject does not survive being loaded in this setting");
        return;
    }

    struct result result = blank_result(inquiry, inquiry->planned.rule);

    result.verdict = VERDICT_FAIL;
    result.failure = FAILURE_CRASH;
    result.expected = xstrdup("the subject and its blocks keep to their own memory");
    result.observed = xstrdup("the harness's record of the case was overwritten");
    result.output = xstrdup(end->output);
    inquiry_conclude(inquiry, result);
}

/* The subject has been loaded before, so only OMP_ALLOCATOR can have made that fatal. */
static bool died_of_the_variable(const struct inquiry *inquiry, const struct job_end *end)
{
    const struct journal *area = end->area;

    if (!inquiry->planned.test->variable || end->how == JOB_UNAVAILABLE)
        return false;
    return end->how == JOB_BROKEN ? end->worker_died : area->magic == 0;
}

static void job_finished(const struct job_end *end, void *context)
{
    struct inquiry *inquiry = context;
    const bool failed_start = died_of_the_variable(inquiry, end);
    struct journal *journal;

    if (!failed_start && (end->how == JOB_UNAVAILABLE || end->how == JOB_BROKEN)) {
        conclude_unjudged(inquiry, end->how == JOB_BROKEN ? VERDICT_BROKEN : VERDICT_SKIP,
                          end->output);
        return;
    }
    journal = failed_start
                  ? journal_of_failed_start(inquiry->planned.test, inquiry->assignment.first_trial)
                  : journal_read(end->area, &inquiry->assignment);
    if (!journal) {
        conclude_without_journal(inquiry, end);
        return;
    }
    if (take_in(inquiry, journal, end)) {
        if (inquiry->assignment.first_trial == NO_TRIAL || inquiry->setbacks > SETBACKS_MAX)
            conclude_all_trials(inquiry);
        else
            inquiry_submit(inquiry, job_finished);
    }
    free(journal);
}

void inquiry_submit(struct inquiry *inquiry, job_handler *finished)
{
    const struct test_case *test = inquiry->planned.test;
    char *variable = NULL;

    if (test->variable) {
        inquiry->variable = test->variable(inquiry->assignment.first_trial);
        variable = format_string("OMP_ALLOCATOR=%s", inquiry->variable.text);
    }
    runner_submit(inquiry->runner, &(struct job){
                                       .subject = inquiry->subject,
                                       .setting = inquiry->planned.setting,
                                       .task = "conformance",
                                       .input = &inquiry->assignment,
                                       .input_size = sizeof inquiry->assignment,
                                       .area_size = sizeof(struct journal),
                                       .variable = variable,
                                       .timeout = test->seconds,
                                       .finished = finished,
                                       .context = inquiry,
                                   });
    free(variable);
}

void suite_submit(struct runner *runner, const struct subject *subject,
                  const struct planned_case *planned, const struct suite_options *options,
                  case_judged *judged, void *context)
{
    const bool alone = planned->test->exhausts_hbw && options->exhaust_hbw;
    struct inquiry *inquiry = xcalloc(1, sizeof *inquiry);

    *inquiry = (struct inquiry){
        .runner = runner,
        .subject = subject,
        .planned = *planned,
        .assignment = { .case_index = case_index(planned->test),
                        .routine = planned->variant,
                        .last_trial = NO_TRIAL,
                        .watching = WATCH_BLOCKS,
                        .options = *options },
        .judged = judged,
        .context = context,
    };
    inquiry->planned.name = xstrdup(planned->name);
    if (alone)
        runner_drain(runner);
    inquiry_submit(inquiry, job_finished);
    if (alone)
        runner_drain(runner);
}
