/* Sweeps the chosen workloads on each subject, and turns each into a result. */
#include "harness/base/memory.h"
#include "harness/judge/findings.h"
#include "harness/judge/verdict.h"
#include "harness/output/progress.h"
#include "harness/scenario/format/format.h"

#include <inttypes.h>
#include <string.h>

#define SHRINK_SECONDS 30.0

struct sweep_run {
    const struct sweep_options *options;
    struct workloads workloads;
};

static void add_workload_file(struct workloads *workloads, const char *path)
{
    struct scenario scenario;
    char *error = NULL;
    unsigned faults = 0;

    if (!scenario_read(path, &scenario, &error))
        give_up(EXIT_BAD_INPUT, "%s", error);
    for (size_t i = 0; i < scenario.count; i++)
        if (scenario.steps[i].action == ACTION_FAIL && ++faults > 1)
            give_up(EXIT_BAD_INPUT, "%s:%u: a workload has at most one fail step", path,
                    scenario.steps[i].line);
    if (scenario.limits_hbw)
        give_up(EXIT_BAD_INPUT, "%s: a workload cannot limit HBW; the sweep brings the faults",
                path);
    for (size_t i = 0; i < workloads->count; i++)
        if (strcmp(workloads->items[i].name, path) == 0)
            give_up(EXIT_BAD_INPUT, "the workload %s is given twice", path);
    workloads_add(workloads, path, scenario);
}

/* One workload in one setting. */
struct planned_sweep {
    char *stem;
    char *name;
    bool chosen;
    struct sweep sweep;
};

struct sweep_plan {
    struct planned_sweep *items;
    size_t count;
};

static struct sweep_plan plan_sweeps(const struct sweep_run *sweeping)
{
    struct sweep_plan plan = { 0 };
    size_t chosen = 0;

    for (size_t i = 0; i < sweeping->workloads.count; i++) {
        const struct workload *workload = &sweeping->workloads.items[i];

        for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
            if (workload->scenario.has_setting && workload->scenario.setting != setting)
                continue;

            struct planned_sweep *planned = APPEND(plan.items, plan.count);
            planned->stem = format_string("sweep/%s", workload->name);
            planned->name = format_string("%s@%s", planned->stem, setting_name(setting));
            planned->chosen = selection_includes(&sweeping->options->selection, planned->name,
                                                 rule_of(RULE_SCENARIO_FAULTS));
            planned->sweep = (struct sweep){
                .workload = workload, .setting = setting, .name = planned->stem, .order = chosen
            };
            chosen += planned->chosen;
        }
    }
    if (chosen == 0)
        give_up(EXIT_BAD_INPUT, "no workload is chosen; see 'ompact sweep --list'");
    return plan;
}

static void sweep_plan_free(struct sweep_plan *plan)
{
    for (size_t i = 0; i < plan->count; i++) {
        free(plan->items[i].stem);
        free(plan->items[i].name);
        free(plan->items[i].sweep.unjudged);
        free(plan->items[i].sweep.broken);
    }
    free(plan->items);
}

static bool is_ours(const struct judging *judging, const struct planned_sweep *planned)
{
    return planned->chosen && shard_includes(judging->shard, planned->sweep.order);
}

static enum exit_status list_workloads(const struct judging *judging,
                                       const struct sweep_run *sweeping)
{
    struct sweep_plan plan = plan_sweeps(sweeping);
    AUTO_TEXT struct text list = { 0 };

    for (const struct planned_sweep *planned = plan.items; planned < plan.items + plan.count;
         planned++) {
        if (is_ours(judging, planned) && judging->outputs.to.verbose)
            scenario_print(&list, &planned->sweep.workload->scenario, planned->name);
        else if (is_ours(judging, planned))
            text_printf(&list, "%s\n", planned->name);
    }
    sweep_plan_free(&plan);
    return output_print(&list);
}

/* A workload that drew a violation is not listed: the cause is, once for all its workloads. */
static void add_result(struct subject_results *entry, const struct planned_sweep *planned,
                       size_t findings)
{
    const struct sweep *sweep = &planned->sweep;
    const struct observation seen = observe_sweep(sweep, findings);

    if (!sweep->finished || verdict_of(seen) == VERDICT_FAIL)
        return;

    struct result result = scenario_result(planned->name, true, sweep->setting, seen);
    result.observed = format_string("%" PRIu64 " fault points", sweep->points);
    result.order = sweep->order;
    results_add(entry, &result);
}

static void sweep_subject(const struct subject_run *run, void *context)
{
    const struct sweep_run *sweeping = context;
    const struct subject *subject = run->subject;
    struct triage triage = findings_begin(run);
    struct sweep_plan plan = plan_sweeps(sweeping);

    for (size_t i = 0; i < plan.count; i++) {
        struct planned_sweep *planned = &plan.items[i];

        if (!planned->chosen)
            results_omit(run->results, run->entry, planned->name, rule_of(RULE_SCENARIO_FAULTS));
        if (!is_ours(run->judging, planned) ||
            scenario_missing(&planned->sweep.workload->scenario, subject->has, &subject->profile))
            continue;
        progress_show("%s: workload %zu of %zu", subject->name, i + 1, plan.count);
        planned->sweep.triage = &triage;
        sweep_submit(&planned->sweep);
    }
    runner_drain(run->runner);
    while (triage_has_work(&triage)) {
        progress_show("%s: shrinking; %zu findings so far", subject->name, triage.failure_count);
        triage_examine_next(&triage, SHRINK_SECONDS);
    }

    for (size_t i = 0; i < plan.count; i++)
        add_result(run->entry, &plan.items[i], triage.failure_count);
    findings_report(run, &triage, sweeping->options->save);
    results_put_in_order(run->entry);
    triage_free(&triage);
    sweep_plan_free(&plan);
}

void judge_add_sweep(const struct subject_run *run)
{
    struct sweep_run sweeping = { .options = &(struct sweep_options){ .save = NULL },
                                  .workloads = workloads_built_in() };

    sweep_subject(run, &sweeping);
    workloads_free(&sweeping.workloads);
}

enum exit_status judge_sweep(struct judging *judging, const struct sweep_options *options)
{
    struct sweep_run sweeping = { .options = options };

    if (options->workload_files.count == 0)
        sweeping.workloads = workloads_built_in();
    for (size_t i = 0; i < options->workload_files.count; i++) {
        outputs_protect(&judging->outputs, options->workload_files.items[i], "the workload");
        add_workload_file(&sweeping.workloads, options->workload_files.items[i]);
    }
    output_require_folder(options->save, "--save");

    const enum exit_status status = options->list
                                        ? list_workloads(judging, &sweeping)
                                        : judging_run(judging, "sweep", sweep_subject, &sweeping);
    workloads_free(&sweeping.workloads);
    return status;
}
