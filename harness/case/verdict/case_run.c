#include "harness/case/verdict/case_run.h"

#include "harness/base/memory.h"
#include "harness/case/verdict/program.h"
#include "harness/runner/debugger.h"

struct result case_run_result(const struct case_run *run, const struct rule *rule)
{
    struct result result = result_for(run->planned.name, rule);

    result.setting = xstrdup(setting_name(run->planned.setting));
    if (result.strength == STRENGTH_MUST &&
        routine_since(run->planned.variant) > run->subject->level)
        result.strength = STRENGTH_ROBUST;
    return result;
}

void case_run_conclude(struct case_run *run, struct result result)
{
    if (result.verdict == VERDICT_FAIL && result.strength == STRENGTH_INFO) {
        result.verdict = VERDICT_NOTE;
        result.failure = FAILURE_NONE;
    }
    run->judged(&result, run->context);
    result_free(&run->other_rule);
    strings_free(&run->notes);
    free(run->reason);
    free(run->undecided);
    free(run->planned.name);
    free(run);
}

static void add_row_variables(struct strings *variables, const struct variable_value *value)
{
    if (!value->is_unset)
        strings_printf(variables, "OMP_ALLOCATOR=%s", value->text);
    if (value->other)
        strings_add(variables, value->other);
}

static char *program_of(const struct case_run *run, const struct result *result,
                        const struct journal *journal)
{
    const struct test_case *test = run->planned.test;
    AUTO_STRINGS struct strings variables = strings_copy(runner_variables(run->runner));

    if (test->variable && !test->reproducer)
        add_row_variables(&variables, &run->variable);
    return program_for(result, &run->planned, journal, &variables);
}

struct result case_run_failure(const struct case_run *run, const struct rule *rule,
                               const struct journal *journal, const struct job_end *end)
{
    const struct test_case *test = run->planned.test;
    const struct variable_value *variable = test->variable ? &run->variable : NULL;
    struct result result = case_run_result(run, rule);

    debugger_note(end->job, end->how == JOB_RETURNED ? journal->calls : DEBUGGER_NO_CALL);
    journal_explain(journal, end, variable, &result);
    result.trial = journal_facts(journal, &result, run->planned.rule);
    if (end->may_have_paused ||
        (result.trial.sign == SIGN_LEAK && run->assignment.options.leak_is_known))
        result.trial.filing = FILED_ON_SUSPICION;
    if (rule != run->planned.rule)
        result.case_rule = xstrdup(run->planned.rule->id);
    /* The specification says nothing of threads that OpenMP did not start. */
    if (result.strength == STRENGTH_MUST && (journal->involved & INVOLVES_POSIX_THREAD))
        result.strength = STRENGTH_ROBUST;
    if (journal->outcome != OUTCOME_DONE)
        result.program = program_of(run, &result, journal);
    return result;
}

struct result case_run_wrong_output(const struct case_run *run, const struct journal *journal,
                                    const struct job_end *end, struct output_finding finding)
{
    struct result result = case_run_result(run, run->planned.rule);

    result.verdict = VERDICT_FAIL;
    result.failure = FAILURE_WRONG_RESULT;
    result.given =
        format_string("OMP_ALLOCATOR=\"%s\" %s", run->variable.text, run->variable.other);
    result.expected = xstrdup(finding.expected);
    result.observed = xstrdup(finding.observed);
    result.output = xstrdup(end->output);
    result.where = format_string("%s:%u", journal->file, journal->line);
    result.program = program_of(run, &result, journal);
    return result;
}

void case_run_submit(struct case_run *run, job_handler *finished)
{
    const struct test_case *test = run->planned.test;
    AUTO_FREE char *variable = NULL;

    if (test->variable)
        run->variable = test->variable((struct case_row){ test, run->assignment.first_trial });
    if (test->variable && !run->variable.is_unset)
        variable = format_string("OMP_ALLOCATOR=%s", run->variable.text);
    runner_submit(run->runner, &(struct job){
                                   .subject = run->subject,
                                   .setting = run->planned.setting,
                                   .task = "conformance",
                                   .input = &run->assignment,
                                   .input_size = sizeof run->assignment,
                                   .area_size = sizeof(struct journal),
                                   .variable = variable,
                                   .other_variable = run->variable.other,
                                   .timeout = test->seconds,
                                   .progress_offset = offsetof(struct journal, calls),
                                   .handles_limits = true,
                                   .fills_memory = test->exhausts_hbw,
                                   .finished = finished,
                                   .context = run,
                               });
}
