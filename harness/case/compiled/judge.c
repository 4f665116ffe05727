/* Running a built program on a subject, and reading its verdict. */
#include "harness/base/memory.h"
#include "harness/case/compiled/compiled.h"
#include "harness/case/compiled/program.h"
#include "harness/job/job.h"
#include "harness/job/load.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PROGRAM_HELD = 0, PROGRAM_CANNOT_TELL = 77 };

/* The job's input: the library's path, then the names that it imports, then an empty string. */
static struct text job_input(const struct program *program)
{
    struct text input = { 0 };

    text_add_bytes(&input, program->library, strlen(program->library) + 1);
    for (size_t i = 0; i < program->imports.count; i++)
        text_add_bytes(&input, program->imports.items[i], strlen(program->imports.items[i]) + 1);
    return input;
}

static _Noreturn void end_program(int status)
{
    fflush(NULL);
    if (status == PROGRAM_HELD)
        job_finish();
    exit(status);
}

JOB_TASK(compiled)
{
    const char *path = job->area;

    dlopen(job->api->path, RTLD_NOW | RTLD_GLOBAL);
    for (const char *name = path + strlen(path) + 1; *name != '\0'; name += strlen(name) + 1) {
        const void *routine = dlsym(RTLD_DEFAULT, name);
        const bool allocates = strstr(name, "alloc") != NULL || strstr(name, "free") != NULL;

        if (routine == NULL || (allocates && !api_owns(job->api, routine))) {
            printf("skip: the compiler's code calls %s, which the subject does not serve\n", name);
            end_program(PROGRAM_CANNOT_TELL);
        }
    }

    void *library = dlopen(path, RTLD_NOW);
    void *address = library ? dlsym(library, "main") : NULL;
    if (address == NULL) {
        printf("skip: cannot load the program: %s\n", dlerror());
        end_program(PROGRAM_CANNOT_TELL);
    }

    int (*program_main)(int, char **) = NULL;
    memcpy(&program_main, &address, sizeof address);
    setvbuf(stdout, NULL, _IONBF, 0);
    end_program(program_main(1, (char *[]){ (char[]){ "program" }, NULL }));
}

struct trial {
    struct subject pair; /* The subject, beside the compiler's runtime if it needs a host. */
    const struct compiled_case *planned;
    case_judged *judged;
    void *context;
};

static struct result new_result(const struct compiled_case *planned)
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

static void describe_failure(struct result *result, const struct program *program,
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
        char *ending = job_end_describe(end);

        result->failure = end->how == JOB_TIMED_OUT ? FAILURE_HANG : FAILURE_CRASH;
        result->observed = format_string("the program %s", ending);
        result->output = *end->output ? xstrdup(end->output) : NULL;
        free(ending);
    }
}

static void conclude(const struct job_end *end, void *context)
{
    struct trial *trial = context;
    struct result result = new_result(trial->planned);

    if (end->how == JOB_RETURNED) {
        result.verdict = VERDICT_PASS;
    } else if (end->how == JOB_UNAVAILABLE || end->how == JOB_BROKEN) {
        result.verdict = end->how == JOB_BROKEN ? VERDICT_BROKEN : VERDICT_SKIP;
        result.reason = xstrdup(end->output);
    } else if (end->how == JOB_EXITED && end->process.exit_status == PROGRAM_CANNOT_TELL) {
        result.verdict = VERDICT_SKIP;
        result.reason = line_after(end->output, "skip: ");
    } else {
        describe_failure(&result, trial->planned->program, end);
    }
    trial->judged(&result, trial->context);
    free(trial);
}

void compiled_submit(struct runner *runner, const struct subject *subject,
                     const struct compiled_case *planned, case_judged *judged, void *context)
{
    struct program *program = planned->program;

    program_build(program);
    if (program->obstacle != NULL) {
        struct result result = new_result(planned);

        result.verdict = VERDICT_SKIP;
        result.reason = xstrdup(program->obstacle);
        judged(&result, context);
        return;
    }

    struct trial *trial = xcalloc(1, sizeof *trial);
    *trial = (struct trial){ *subject, planned, judged, context };
    if (subject->host_path != NULL)
        trial->pair.host_path = program->runtime;

    struct text input = job_input(program);
    runner_submit(runner, &(struct job){ .subject = &trial->pair,
                                         .setting = planned->setting,
                                         .task = "compiled",
                                         .input = input.bytes,
                                         .input_size = input.length + 1,
                                         .finished = conclude,
                                         .context = trial });
    text_free(&input);
}
