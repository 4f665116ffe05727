/* Has a program built and run on a subject at each level of optimisation, and reads its verdict. */
#include "harness/base/memory.h"
#include "harness/case/compiled/form.h"
#include "harness/case/compiled/program.h"
#include "harness/launch/stack_text.h"

#include <string.h>

struct compiled_run {
    struct runner *runner;
    struct subject pair; /* The subject, beside the compiler's runtime if it needs a host. */
    const struct planned_case *planned;
    case_judged *judged;
    void *context;

    const struct compiled_program *program; /* The case's own, and then perhaps its controls. */
    size_t level;
    struct result worst;
    struct text failed_levels;
    bool is_misplaced; /* It failed for where a copy was, which needs the clause to go wrong. */
};

static void run_next_level(struct compiled_run *run);

static struct result new_result(const struct planned_case *planned, enum verdict verdict,
                                char *reason)
{
    struct result result = result_for(planned->name, planned->rule);

    result.setting = xstrdup(setting_name(planned->setting));
    result.verdict = verdict;
    result.reason = reason;
    return result;
}

static char *line_after(const char *output, const char *label)
{
    const char *at = strstr(output, label);

    return at ? xstrndup(at + strlen(label), strcspn(at + strlen(label), "\n")) : NULL;
}

static char *whole_program(const struct compiled_program *program)
{
    const struct piece *piece = program->piece;
    if (piece->function == NULL)
        return xstrdup(piece->code);

    AUTO_FREE char *start =
        form_main(piece->toolchain->compiler.language, piece->function, program->aspect);
    return format_string("%s%s%s", piece->prelude, piece->code, start);
}

static struct result result_of_build(const struct compiled_run *run, const struct build *build)
{
    const char *compiler = run->program->piece->toolchain->compiler.name;
    struct result result = new_result(run->planned, VERDICT_SKIP, NULL);

    if (build->state == BUILD_CRASHED) {
        result.verdict = VERDICT_FAIL;
        result.failure = FAILURE_CRASH;
        result.expected = xstrdup("the compiler builds the program, or says what it lacks");
        result.observed = xstrdup("the compiler crashed");
        result.output = xstrdup(build->complaint);
        result.program = xstrdup(build->culprit);
    } else if (build->state == BUILD_OUR_FAULT) {
        result.verdict = VERDICT_BROKEN;
        result.reason = format_string("%s has the syntax, but rejects ompact's program (%s)",
                                      compiler, build->complaint);
    } else if (build->state == BUILD_IGNORED) {
        result.reason = format_string("%s ignores the allocate directive", compiler);
    } else {
        result.reason =
            format_string("%s %s (%s)", compiler,
                          build->state == BUILD_REJECTED ? "lacks the syntax" : "did not finish",
                          build->complaint);
    }
    return result;
}

static struct result failure_of_job(struct compiled_run *run, const struct job_end *end)
{
    struct result result = new_result(run->planned, VERDICT_FAIL, NULL);

    result.program = whole_program(run->program);
    result.expected = line_after(end->output, "expected: ");
    result.observed = line_after(end->output, "observed: ");
    result.failure = FAILURE_WRONG_RESULT;
    if (result.expected == NULL)
        result.expected = xstrdup("the program runs to its end");
    if (result.observed == NULL) {
        AUTO_FREE char *ending = job_end_describe(end);

        result.failure = end->how == JOB_TIMED_OUT ? FAILURE_HANG : FAILURE_CRASH;
        result.observed = format_string("the program %s", ending);
        result.stack = stack_describe(end->stack);
        result.output = *end->output ? xstrdup(end->output) : NULL;
    } else if (strstr(end->output, "about: values") == NULL) {
        run->is_misplaced = true;
    }
    return result;
}

static struct result result_of_job(struct compiled_run *run, const struct job_end *end)
{
    const int status = end->how == JOB_EXITED ? end->process.exit_status : -1;
    AUTO_FREE char *note = line_after(end->output, "note: ");

    /* A Fortran program may end the process itself, and so says when it has come that far. */
    if (end->how == JOB_RETURNED || (status == PROGRAM_HELD && ends_with(end->output, "held\n")))
        return new_result(run->planned, VERDICT_PASS, NULL);
    if (!job_began(end))
        return new_result(run->planned, end->how == JOB_BROKEN ? VERDICT_BROKEN : VERDICT_SKIP,
                          xstrdup(end->output));
    if (status == PROGRAM_LACKS_SYMBOL)
        return new_result(run->planned, VERDICT_SKIP,
                          xstrdup("the compiler's code calls a routine that the runtime lacks"));
    if (status != PROGRAM_CANNOT_TELL)
        return failure_of_job(run, end);

    struct result result = new_result(run->planned, note ? VERDICT_NOTE : VERDICT_SKIP,
                                      line_after(end->output, "skip: "));
    result.observed = xstrdup(note);
    return result;
}

static struct result blocked_by_control(const struct compiled_run *run)
{
    const struct compiled_program *control = run->program;
    struct result result = new_result(run->planned, VERDICT_SKIP, NULL);

    if (control == control->piece->toolchain->setup) {
        result.reason = xstrdup("a program that only creates and uses an allocator dies too; the "
                                "compiler's omp.h or omp_lib may be that of another runtime");
    } else if (control->name == NULL) {
        result.reason = xstrdup("the construct fails without the allocate clause too");
    } else {
        result.reason = format_string("a simpler program fails too: see %s", control->rule->id);
        result.blocked_by = xstrdup(control->rule->id);
    }
    return result;
}

/* A case passes only if it does so at every level. */
static void note_level(struct compiled_run *run, struct result result)
{
    static const int weights[VERDICT_COUNT] = {
        [VERDICT_SKIP] = 1, [VERDICT_NOTE] = 2, [VERDICT_FAIL] = 3, [VERDICT_BROKEN] = 4
    };
    const struct compiled_program *own = run->planned->program;
    const bool is_own = run->program == own;

    if (is_own && result.verdict == VERDICT_FAIL)
        text_printf(&run->failed_levels, "%s%s", run->failed_levels.length > 0 ? " and " : "",
                    own->piece->toolchain->levels[run->level]);
    if (is_own && (run->level == 0 || weights[result.verdict] > weights[run->worst.verdict])) {
        result_free(&run->worst);
        run->worst = result;
    } else {
        if (!is_own && result.verdict == VERDICT_FAIL) {
            result_free(&run->worst);
            run->worst = blocked_by_control(run);
        }
        result_free(&result);
    }
    run->level++;
    run_next_level(run);
}

static void job_ended(const struct job_end *end, void *context)
{
    note_level(context, result_of_job(context, end));
}

static void submit_job(struct compiled_run *run, const struct build *build)
{
    const struct piece *piece = run->program->piece;
    const struct compiled_request request = { run->program->aspect, piece->toolchain->offloads &&
                                                                        piece->dialect.has_target };
    AUTO_TEXT struct text input = { 0 };

    text_add_bytes(&input, (const char *)&request, sizeof request);
    text_printf(&input, "%s%c%s%c", build->library, '\0', piece->function ? piece->function : "",
                '\0');
    for (size_t i = 0; i < build->imports.count; i++)
        text_printf(&input, "%s%c", build->imports.items[i], '\0');
    runner_submit(
        run->runner,
        &(struct job){ .subject = &run->pair,
                       .setting = run->planned->setting,
                       .task = "compiled",
                       .variable = request.needs_device ? "OMP_TARGET_OFFLOAD=default" : NULL,
                       .input = input.bytes,
                       .input_size = input.length + 1,
                       .finished = job_ended,
                       .context = run });
}

static void describe_failure(struct result *result, const struct compiled_program *program,
                             const char *levels)
{
    const struct toolchain *toolchain = program->piece->toolchain;
    /* A death, and the fate of a request that cannot be met, do not depend on the construct. */
    const char *family = program->aspect == ASPECT_ABORT || result->failure != FAILURE_WRONG_RESULT
                             ? NULL
                             : program->family;

    result->where = xstrdup(program->where);
    result->given = format_string("%s, built by %s at %s; the fault may be the compiler's",
                                  program->description ? program->description : "a program",
                                  toolchain->command, levels);
    result->cause = format_string("%s: %s%s%s", toolchain->compiler.name, result->observed,
                                  family ? ", for " : "", family ? family : "");
}

/* After a failure: the set-up if the program died, and then the case's own control. */
static const struct compiled_program *next_control(const struct compiled_run *run)
{
    const struct compiled_program *own = run->planned->program;
    const struct compiled_program *control = own->control;

    if (run->program == own && run->worst.failure != FAILURE_WRONG_RESULT)
        return own->piece->toolchain->setup;
    if (run->program == control || control == NULL || (control->name == NULL && run->is_misplaced))
        return NULL;
    return control;
}

static void run_next_level(struct compiled_run *run)
{
    const struct compiled_program *own = run->planned->program;
    const bool has_failed = run->worst.verdict == VERDICT_FAIL;

    if (run->level == own->piece->toolchain->level_count && has_failed && next_control(run)) {
        run->program = next_control(run);
        run->level = 0;
    }
    if (run->level < own->piece->toolchain->level_count && (run->program == own || has_failed)) {
        const struct build *build =
            piece_build(run->program->piece, own->suite->pieces, run->level);

        if (build->state == BUILD_DONE)
            submit_job(run, build);
        else
            note_level(run, result_of_build(run, build));
        return;
    }
    if (has_failed)
        describe_failure(&run->worst, own, text_string(&run->failed_levels));
    run->judged(&run->worst, run->context);
    text_free(&run->failed_levels);
    free(run);
}

void compiled_submit(struct runner *runner, const struct subject *subject,
                     const struct planned_case *planned, const struct suite_options *options,
                     case_judged *judged, void *context)
{
    const struct piece *piece = planned->program->piece;

    (void)options;
    if (piece == NULL) {
        struct result result =
            new_result(planned, VERDICT_SKIP, xstrdup("needs a compiler: give one with --cc"));

        judged(&result, context);
        return;
    }

    struct compiled_run *run = xcalloc(1, sizeof *run);
    *run = (struct compiled_run){ runner, *subject, planned,
                                  judged, context,  .program = planned->program };
    if (subject->host_path != NULL)
        run->pair.host_path = piece->toolchain->compiler.runtime;
    run_next_level(run);
}
