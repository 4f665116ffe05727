/* Has a built program run on a subject, and reads its verdict. */
#include "harness/base/memory.h"
#include "harness/case/compiled/compiled.h"
#include "harness/case/compiled/program.h"
#include "harness/case/compiled_job.h"
#include "harness/launch/stack_text.h"

#include <string.h>

static struct text job_input(const struct compiled_program *program)
{
    struct text input = { 0 };

    text_add_bytes(&input, program->library, strlen(program->library) + 1);
    for (size_t i = 0; i < program->imports.count; i++)
        text_add_bytes(&input, program->imports.items[i], strlen(program->imports.items[i]) + 1);
    return input;
}

struct compiled_run {
    struct subject pair; /* The subject, beside the compiler's runtime if it needs a host. */
    const struct planned_case *planned;
    case_judged *judged;
    void *context;
};

static struct result new_result(const struct planned_case *planned)
{
    struct result result = result_for(planned->name, planned->rule);

    result.setting = xstrdup(setting_name(planned->setting));
    return result;
}

static char *line_after(const char *output, const char *label)
{
    const char *at = strstr(output, label);

    return at ? xstrndup(at + strlen(label), strcspn(at + strlen(label), "\n")) : NULL;
}

static void describe_failure(struct result *result, const struct compiled_program *program,
                             const struct job_end *end)
{
    result->verdict = VERDICT_FAIL;
    result->given =
        format_string("a program built by %s; the fault may be the compiler's", program->compiler);
    result->where =
        format_string("suites/compiled/%s/%s", program->rule->id, basename(program->source));
    result->program = xstrdup(program->code);
    result->expected = line_after(end->output, "expected: ");
    result->observed = line_after(end->output, "observed: ");
    result->failure = FAILURE_WRONG_RESULT;
    if (result->expected == NULL)
        result->expected = xstrdup("the program runs to its end");
    if (result->observed == NULL) {
        AUTO_FREE char *ending = job_end_describe(end);

        result->failure = end->how == JOB_TIMED_OUT ? FAILURE_HANG : FAILURE_CRASH;
        result->observed = format_string("the program %s", ending);
        result->stack = stack_describe(end->stack);
        result->output = *end->output ? xstrdup(end->output) : NULL;
    }
}

static void conclude(const struct job_end *end, void *context)
{
    AUTO_FREE struct compiled_run *run = context;
    struct result result = new_result(run->planned);

    if (end->how == JOB_RETURNED) {
        result.verdict = VERDICT_PASS;
    } else if (end->how == JOB_UNAVAILABLE || end->how == JOB_BROKEN) {
        result.verdict = end->how == JOB_BROKEN ? VERDICT_BROKEN : VERDICT_SKIP;
        result.reason = xstrdup(end->output);
    } else if (end->how == JOB_EXITED && end->process.exit_status == PROGRAM_CANNOT_TELL) {
        result.verdict = VERDICT_SKIP;
        result.reason = line_after(end->output, "skip: ");
    } else {
        describe_failure(&result, run->planned->program, end);
    }
    run->judged(&result, run->context);
}

void compiled_submit(struct runner *runner, const struct subject *subject,
                     const struct planned_case *planned, const struct suite_options *options,
                     case_judged *judged, void *context)
{
    struct compiled_program *program = planned->program;

    (void)options;
    program_build(program);
    if (program->obstacle != NULL) {
        struct result result = new_result(planned);

        result.verdict = VERDICT_SKIP;
        result.reason = xstrdup(program->obstacle);
        judged(&result, context);
        return;
    }

    struct compiled_run *run = xcalloc(1, sizeof *run);
    *run = (struct compiled_run){ *subject, planned, judged, context };
    if (subject->host_path != NULL)
        run->pair.host_path = program->runtime;

    AUTO_TEXT struct text input = job_input(program);
    runner_submit(runner, &(struct job){ .subject = &run->pair,
                                         .setting = planned->setting,
                                         .task = "compiled",
                                         .input = input.bytes,
                                         .input_size = input.length + 1,
                                         .finished = conclude,
                                         .context = run });
}
