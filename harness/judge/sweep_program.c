/* Sweeps a user's program. It has no runner, and is itself the subject of the results. */
#include "harness/base/memory.h"
#include "harness/base/path.h"
#include "harness/judge/judge.h"
#include "harness/launch/machine.h"
#include "harness/output/progress.h"
#include "harness/program/sweep.h"

enum exit_status judge_program(struct judging *judging, const struct sweep_options *options,
                               char **program)
{
    const struct strings *subjects = &judging->subjects;
    struct program_sweep sweep = { .plan = plan_for(program, judging->seed),
                                   .every_call = options->every_call,
                                   .timeout = judging->runner.timeout,
                                   .jobs = judging->runner.jobs,
                                   .shard = judging->shard };
    struct subject runtime = { 0 };
    char *error = NULL;

    if (subjects->count == 1 && !subject_find(subjects->items[0], &runtime, &error))
        give_up(EXIT_BAD_INPUT, "%s", error);
    if (!plan_choose_machine(&sweep.plan, &options->machine, &error))
        give_up(EXIT_BAD_INPUT, "%s", error);
    sweep.plan.subject = subjects->count == 1 ? &runtime : NULL;
    sweep.plan.run.finds_leaks = true;
    sweep.plan.run.follows_malloc = options->with_malloc;

    AUTO_FREE char *path = path_of_program(program[0]);
    outputs_protect(&judging->outputs, path, "the program");
    outputs_protect(&judging->outputs, runtime.path, "the subject");
    outputs_protect(&judging->outputs, options->machine.file, "the machine's description");

    struct results results = judging_begin(judging, "sweep");
    struct subject_results *entry = APPEND(results.subjects, results.subject_count);
    entry->name = xstrdup(program[0]);
    entry->path = xstrdup(path);
    entry->memkind = xstrdup(machine_memkind_name());

    results_interrupt(&results, program_sweep_run(&sweep, entry));
    progress_clear();
    subject_free(&runtime);
    return outputs_deliver(&judging->outputs, &results);
}
