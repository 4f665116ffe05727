/*
 * From a planned case to its result. A case may take several processes: when one ends for a
 * reason that says nothing against the case's rule, the next goes on with the remaining trials.
 */
#include "harness/base/memory.h"
#include "harness/base/resources.h"
#include "harness/case/verdict/case_run.h"

#include <signal.h>
#include <string.h>

/* How many processes a case may lose to other rules' defects. */
enum { RESTARTS_MAX = 6 };

enum { EXTRA_ROUNDS = 2 };

static void conclude_unjudged(struct case_run *run, enum verdict verdict, const char *reason)
{
    struct result result = case_run_result(run, run->planned.rule);

    result.verdict = verdict;
    result.reason = xstrdup(reason);
    if (reason == run->reason && rule_of(run->blocked_by))
        result.blocked_by = xstrdup(rule_of(run->blocked_by)->id);
    case_run_conclude(run, result);
}

static void conclude_held(struct case_run *run)
{
    struct result result = case_run_result(run, run->planned.rule);
    struct text observed = { 0 };

    result.verdict = rule_can_fail(run->planned.rule) ? VERDICT_PASS : VERDICT_NOTE;
    if (result.verdict == VERDICT_PASS) {
        text_printf(&observed, "held in %u %s", run->trials_judged,
                    run->trials_judged == 1 ? "trial" : "trials");
        if (run->trials_unjudged > 0)
            text_printf(&observed, "; %u more could not be judged (%s)", run->trials_unjudged,
                        run->reason);
        if (run->assignment.first_trial != NO_TRIAL)
            text_add(&observed, "; after that many, the remaining trials were left out");
    }
    for (size_t i = 0; i < run->notes.count; i++)
        text_printf(&observed, "%s%s", observed.length ? "; " : "", run->notes.items[i]);
    result.observed = text_take(&observed);
    case_run_conclude(run, result);
}

static void conclude_all_trials(struct case_run *run)
{
    const struct result other_rule = run->other_rule;

    run->other_rule = (struct result){ 0 };
    if (other_rule.case_name)
        case_run_conclude(run, other_rule);
    else if (run->limit)
        conclude_unjudged(run, VERDICT_SKIP, run->limit);
    else if (run->undecided)
        conclude_unjudged(run, VERDICT_SKIP, run->undecided);
    else if (run->trials_judged > 0)
        conclude_held(run);
    else if (run->reason)
        conclude_unjudged(run, VERDICT_SKIP, run->reason);
    else
        conclude_unjudged(run, VERDICT_BROKEN, "the case checked nothing");
}

static void add_note(struct case_run *run, const char *note)
{
    if (note[0] && !strings_contain(&run->notes, note))
        strings_add(&run->notes, note);
}

static void add_unjudged(struct case_run *run, unsigned trials, const char *reason,
                         enum rule_id blocked_by)
{
    run->trials_unjudged += trials;
    if (trials > 0 && !run->reason) {
        run->reason = xstrdup(reason);
        run->blocked_by = blocked_by;
    }
}

/* A hang is not waited for twice in one case. */
static void add_restart(struct case_run *run, const struct job_end *end, const char *reason,
                        enum rule_id blocked_by)
{
    add_unjudged(run, 1, reason, blocked_by);
    run->restarts += end->how == JOB_TIMED_OUT ? RESTARTS_MAX + 1 : 1;
}

static void conclude_broken(struct case_run *run, const struct journal *journal,
                            const struct job_end *end)
{
    AUTO_FREE char *ending = job_end_describe(end);
    AUTO_FREE char *reason =
        format_string("%s:%u: %s", journal->file, journal->line,
                      journal->outcome == OUTCOME_BROKEN ? journal->reason : ending);

    conclude_unjudged(run, VERDICT_BROKEN, reason);
}

static void note_other_failure(struct case_run *run, const struct rule *rule,
                               const struct journal *journal, const struct job_end *end)
{
    if (!run->other_rule.case_name)
        run->other_rule = case_run_failure(run, rule, journal, end);
}

/*
 * A runtime may lose a few blocks once, to its threads for one. So the job is run again with each
 * trial repeated, and only a loss that grows accuses. Where no trial can be repeated, the two runs
 * differ by chance alone, as in what a stack still points to. True if that second run is due.
 */
static bool weigh_loss(struct case_run *run, const struct journal *journal,
                       const struct job_end *end)
{
    const size_t before = run->lost_bytes;
    const enum rule_id rule =
        journal->obtained_blocks ? RULE_FREE_RETURNS_STORAGE : RULE_DESTROY_RELEASES;

    run->lost_bytes = before == 0 ? end->memcheck_leaked_bytes : 0;
    run->assignment.extra_rounds = run->lost_bytes > 0 ? EXTRA_ROUNDS : 0;
    if (before > 0 && journal->was_repeated && end->memcheck_leaked_bytes > before)
        note_other_failure(
            run, run->planned.rule->is_about_releasing ? run->planned.rule : rule_of(rule), journal,
            end);
    return run->lost_bytes > 0;
}

/* A subject can lock memory, or read the limit, in ways that the shim does not see. */
static bool may_have_failed_to_pin(const struct journal *journal, const struct job_end *end)
{
    if (!journal_shows_failure(journal, end))
        return false;
    for (size_t i = 0; i < journal->step_count && i < STEPS_MAX; i++) {
        const struct journal_step *step = &journal->steps[i];

        if (step->kind == STEP_TRAIT && step->trait.key == KEY_PINNED &&
            step->trait.value != VALUE_FALSE)
            return !resources_allow_pinning();
    }
    return false;
}

/* True if a limit voids the job's last trial, however that went. The others can still fail. */
static bool take_in_limit(struct case_run *run, const struct journal *journal,
                          const struct job_end *end)
{
    const char *limit = end->limit;

    if (!limit && may_have_failed_to_pin(journal, end))
        limit = runner_describe_limit(run->runner, RESOURCE_LOCKED_MEMORY);
    if (!limit)
        return false;
    if (!run->limit)
        run->limit = limit;
    run->assignment.first_trial = journal->next_trial;
    run->restarts += end->how != JOB_RETURNED;
    return true;
}

/* The specification does not say that a thread which OpenMP did not start can open a region. */
static bool was_opening_a_foreign_region(const struct journal *journal)
{
    return (journal->involved & INVOLVES_POSIX_THREAD) && journal->call.kind == STEP_OTHER &&
           strcmp(journal->calling, START_OF_REGION) == 0;
}

static bool sanitizer_objects_to_teams(const struct journal *journal, const struct job_end *end)
{
    return job_met_race_outside_calls(end) ||
           (job_met_sanitizer(end) && journal->call.kind == STEP_OTHER &&
            (!journal_blames_subject(journal, end) || journal->steps_imply_call));
}

/* False once the case is concluded. */
static bool take_in(struct case_run *run, const struct journal *journal, const struct job_end *end)
{
    const bool died = journal_blames_subject(journal, end);
    const bool failed = journal->outcome == OUTCOME_FAILED;
    const struct rule *other_rule = journal->watch ? rule_of(journal->rule) : NULL;

    if (journal->outcome == OUTCOME_DONE && weigh_loss(run, journal, end))
        return true;
    run->trials_judged += journal->judged;
    add_unjudged(run, journal->unjudged, journal->reason, journal->blocked_by);
    add_note(run, journal->notes);
    if (journal->undecided[0] && !run->undecided)
        run->undecided = xstrdup(journal->undecided);
    run->assignment.first_trial = journal->next_trial;

    if (journal_died_as_expected(journal, end)) {
        run->trials_judged++;
        if (end->how == JOB_SIGNALLED && end->process.signal == SIGSEGV)
            add_note(run, "the program was ended by SIGSEGV, which looks like an accident");
    } else if (!failed && sanitizer_objects_to_teams(journal, end)) {
        add_restart(run, end, SANITIZER_OUTSIDE_TEXT, RULE_NONE);
    } else if (journal->activity == ACTIVITY_IN_LIBFIU && end->how == JOB_SIGNALLED) {
        add_restart(run, end, "the heap was too damaged to inject a fault: see alloc.usable",
                    RULE_ALLOC_USABLE);
    } else if (died && was_opening_a_foreign_region(journal)) {
        add_restart(run, end, "the runtime opens no region on a thread that it did not start",
                    RULE_NONE);
    } else if (died && journal->call.kind == STEP_CREATE && !journal->control[0] &&
               !(run->planned.test->also_expects & WATCH_CREATION)) {
        add_restart(run, end, "omp_init_allocator does not return: see init.refuse-cleanly",
                    RULE_INIT_REFUSE_CLEANLY);
    } else if ((died || failed) && journal->control[0]) {
        add_restart(run, end, journal->control, journal->control_rule);
    } else if (failed && other_rule && other_rule != run->planned.rule) {
        note_other_failure(run, other_rule, journal, end);
        /* The same trial once more, so that the case can come to its own finding. */
        run->assignment.watching &= ~journal->watch;
        run->assignment.first_trial = journal->trial;
        run->restarts++;
    } else if (died || failed) {
        case_run_reproduce(run, journal, end);
        return false;
    } else if (journal->outcome != OUTCOME_DONE) {
        conclude_broken(run, journal, end);
        return false;
    }
    return true;
}

static void conclude_without_journal(struct case_run *run, const struct job_end *end)
{
    const struct journal *area = end->area;

    if (area->magic == 0 && area->assignment.watching == run->assignment.watching &&
        area->line == 0) {
        conclude_unjudged(run, VERDICT_SKIP,
                          "the subject does not survive being loaded in this setting");
        return;
    }

    struct result result = case_run_result(run, run->planned.rule);

    result.verdict = VERDICT_FAIL;
    result.failure = FAILURE_CRASH;
    result.expected = xstrdup("the subject and its blocks keep to their own memory");
    result.observed = xstrdup("the harness's record of the case was overwritten");
    result.output = xstrdup(end->output);
    case_run_conclude(run, result);
}

/* The subject has been loaded before, so only OMP_ALLOCATOR can have made that fatal. */
static bool died_of_the_variable(const struct case_run *run, const struct job_end *end)
{
    const struct journal *area = end->area;

    if (!run->planned.test->variable || end->how == JOB_UNAVAILABLE)
        return false;
    return end->how == JOB_BROKEN ? end->worker_died : area->magic == 0;
}

/* For a case of one trial whose steps have held. False if what it printed is right too. */
static bool conclude_from_output(struct case_run *run, const struct journal *journal,
                                 const struct job_end *end)
{
    const struct test_case *test = run->planned.test;
    if (!test->reads_output || journal->outcome != OUTCOME_DONE || journal->judged == 0)
        return false;

    const struct output_finding finding =
        run->subject->host_path != NULL
            ? (struct output_finding){ .skip = "the host runtime prints this, and not the subject" }
            : test->reads_output(end->output);

    if (finding.skip)
        conclude_unjudged(run, VERDICT_SKIP, finding.skip);
    else if (finding.observed)
        case_run_conclude(run, case_run_wrong_output(run, journal, end, finding));
    return finding.skip || finding.observed;
}

static void job_finished(const struct job_end *end, void *context)
{
    struct case_run *run = context;
    const bool failed_start = died_of_the_variable(run, end);
    AUTO_FREE struct journal *journal = NULL;

    if (failed_start && !end->limit)
        journal = journal_of_failed_start(run->planned.test, run->assignment.first_trial);
    else if (!failed_start && job_began(end))
        journal = journal_read(end->area, &run->assignment);

    if (!journal && end->limit) {
        /* Nothing tells which trial would be next. */
        run->limit = end->limit;
        conclude_all_trials(run);
    } else if (!journal && !job_began(end)) {
        conclude_unjudged(run, end->how == JOB_BROKEN ? VERDICT_BROKEN : VERDICT_SKIP, end->output);
    } else if (!journal) {
        conclude_without_journal(run, end);
    } else if (!end->limit && conclude_from_output(run, journal, end)) {
        return;
    } else if (take_in_limit(run, journal, end) || take_in(run, journal, end)) {
        if (run->assignment.first_trial == NO_TRIAL || run->restarts > RESTARTS_MAX)
            conclude_all_trials(run);
        else
            case_run_submit(run, job_finished);
    }
}

void suite_submit(struct runner *runner, const struct subject *subject,
                  const struct planned_case *planned, const struct suite_options *options,
                  case_judged *judged, void *context)
{
    const bool alone = planned->test->exhausts_hbw && options->exhaust_hbw;
    struct case_run *run = xcalloc(1, sizeof *run);

    *run = (struct case_run){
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
    run->planned.name = xstrdup(planned->name);
    if (subject->lacks_variable_forms && planned->test->variable &&
        (planned->rule->since > SPEC_5_0 || planned->test->since > SPEC_5_0)) {
        conclude_unjudged(run, VERDICT_SKIP,
                          "the subject neither claims nor takes the forms of OMP_ALLOCATOR that "
                          "OpenMP 5.1 added");
        return;
    }
    if (alone)
        runner_drain(runner);
    case_run_submit(run, job_finished);
    if (alone)
        runner_drain(runner);
}
