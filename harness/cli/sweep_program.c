#include "harness/cli/sweep_program.h"

#include "harness/base/memory.h"
#include "harness/base/path.h"
#include "harness/cli/progress.h"
#include "harness/program/sweep.h"

#include <stdlib.h>

const struct command_option program_sweep_options[] = {
    { "every-call", NULL, read_flag, offsetof(struct program_sweep_options, every_call),
      "PROGRAM: fail every call, not just each call stack's first and last" },
    { "with-malloc", NULL, read_flag, offsetof(struct program_sweep_options, with_malloc),
      "PROGRAM: fail its own calls of malloc too" },
    { 0 },
};

static void show_progress(size_t done, size_t total)
{
    progress_show("run %zu of %zu", done + 1, total);
}

static void check_usage(char **program, const struct strings *subjects,
                        const struct judging *judging)
{
    if (program[0] == NULL)
        give_up(EXIT_BAD_INPUT, "name a program after --, as in: ompact sweep -- ./app");
    if (subjects->count > 1)
        give_up(EXIT_BAD_INPUT, "a program is swept on one subject at a time");
    if (judging->runner.valgrind || judging->probe.spec || judging->probe.header != NULL ||
        judging->probe.host != NULL)
        give_up(EXIT_BAD_INPUT,
                "--valgrind, --spec, --header and --host do not apply to a program");
}

enum exit_status sweep_program(char **program, const struct strings *subjects,
                               const struct judging *judging,
                               const struct program_sweep_options *options, struct outputs *outputs)
{
    struct results results = { .command = xstrdup("sweep"),
                               .seed = judging->seed,
                               .shard = judging->shard };
    struct program_sweep sweep = { .plan = plan_for(program, judging->seed),
                                   .every_call = options->every_call,
                                   .timeout = judging->runner.timeout,
                                   .jobs = judging->runner.jobs,
                                   .shard = judging->shard,
                                   .progress = show_progress };
    struct subject runtime = { 0 };
    char *error = NULL;

    check_usage(program, subjects, judging);
    if (subjects->count == 1 && !subject_find(subjects->items[0], &runtime, &error))
        give_up(EXIT_BAD_INPUT, "%s", error);
    sweep.plan.subject = subjects->count == 1 ? &runtime : NULL;
    sweep.plan.run.finds_leaks = true;
    sweep.plan.run.follows_malloc = options->with_malloc;
    outputs_prepare(outputs);

    struct subject_results *entry = APPEND(results.subjects, results.subject_count);
    entry->name = xstrdup(program[0]);
    entry->path = path_of_program(program[0]);

    int interrupted_by = program_sweep_run(&sweep, entry);
    progress_clear();
    results.interrupted = interrupted_by != 0;

    enum exit_status status = outputs_deliver(outputs, &results);
    results_free(&results);
    subject_free(&runtime);
    return interrupted_by != 0 ? (enum exit_status)(EXIT_SIGNALLED + interrupted_by) : status;
}
