#include "harness/cli/check_subject.h"

#include "harness/base/escape.h"
#include "harness/base/memory.h"
#include "harness/cli/progress.h"

#include <stdlib.h>

struct progress {
    const char *subject;
    size_t total;
    size_t done;
    size_t failed;
};

/* One case, over its repeats. */
struct outcome {
    struct progress *progress;
    size_t index; /* In the plan. */
    size_t order;
    unsigned runs;
    unsigned failures;
    struct result worst;
};

static int gravity(enum verdict verdict)
{
    static const int gravities[VERDICT_COUNT] = { [VERDICT_SKIP] = 0,
                                                  [VERDICT_NOTE] = 1,
                                                  [VERDICT_PASS] = 2,
                                                  [VERDICT_FAIL] = 3,
                                                  [VERDICT_BROKEN] = 4 };

    return gravities[verdict];
}

static void note_result(struct result *result, void *context)
{
    struct outcome *outcome = context;
    struct progress *progress = outcome->progress;

    outcome->failures += result->verdict == VERDICT_FAIL;
    progress->failed += result->verdict == VERDICT_FAIL;
    progress_show("%zu of %zu cases, %zu failed: %s", ++progress->done, progress->total,
                  progress->failed, progress->subject);

    if (outcome->runs++ == 0 || gravity(result->verdict) > gravity(outcome->worst.verdict)) {
        result_free(&outcome->worst);
        outcome->worst = *result;
    } else {
        result_free(result);
    }
}

static char *replay_command(const struct check_run *run, const struct plan *plan,
                            const struct outcome *outcome)
{
    const char *compiler = plan_compiler(plan, outcome->index);
    struct text replay = { 0 };

    judging_add_replay(&replay, run->judging, "check", plan->subject);
    if (compiler != NULL) {
        text_add(&replay, " --cc ");
        text_add_shell_word(&replay, compiler);
    }
    if (outcome->failures > 0 && outcome->failures < outcome->runs)
        text_printf(&replay, " --repeat %u", outcome->runs);
    text_add(&replay, " --filter ");
    text_add_shell_word(&replay, plan_name(plan, outcome->index));
    return text_take(&replay);
}

static void complete(const struct check_run *run, const struct plan *plan, struct outcome *outcome)
{
    struct result *result = &outcome->worst;

    result->order = outcome->order;
    result->replay = replay_command(run, plan, outcome);
    if (result->verdict == VERDICT_FAIL && outcome->runs > 1) {
        char *observed = format_string("%s (in %u of %u runs)",
                                       result->observed ? result->observed : "a failure",
                                       outcome->failures, outcome->runs);

        free(result->observed);
        result->observed = observed;
    }
}

static size_t choose(struct check_run *run, const struct plan *plan, struct subject_results *entry,
                     struct outcome *outcomes)
{
    /* Valgrind takes a hundred times as long, so it gets a sample unless cases are asked for. */
    const bool sampling = run->judging->runner.valgrind && run->selection->filters.count == 0;
    size_t count = 0;

    for (size_t i = 0; i < plan->count; i++) {
        if ((sampling && !plan_in_sample(plan, i)) ||
            !selection_includes(run->selection, plan_name(plan, i), plan_rule(plan, i))) {
            results_omit(run->results, entry, plan_name(plan, i), plan_rule(plan, i));
            continue;
        }
        if (judging_includes(run->judging, run->chosen))
            outcomes[count++] = (struct outcome){ .index = i, .order = run->chosen };
        run->chosen++;
    }
    return count;
}

void check_subject(struct check_run *run, const struct plan *plan, struct subject_results *entry)
{
    struct outcome *outcomes = xcalloc(plan->count, sizeof *outcomes);
    const size_t count = choose(run, plan, entry, outcomes);
    struct progress progress = { .subject = entry->name, .total = count * run->repeat };

    for (size_t i = 0; i < count; i++) {
        outcomes[i].progress = &progress;
        for (unsigned round = 0; round < run->repeat && !runner_interrupted(); round++)
            plan_submit(plan, outcomes[i].index, run->runner, &run->options, note_result,
                        &outcomes[i]);
    }
    runner_drain(run->runner);
    progress_clear();

    for (size_t i = 0; i < count; i++) {
        if (outcomes[i].runs > 0) {
            complete(run, plan, &outcomes[i]);
            results_add(entry, &outcomes[i].worst);
        }
    }
    free(outcomes);
}
