#include "harness/program/profile/profile.h"

#include "harness/program/input.h"

#include <unistd.h>

/* The second run has no limit and no fault, and its output is dropped. */
static void measure_need(const struct run_plan *limited, struct node_report *node)
{
    struct run_plan plan = plan_for(limited->program, limited->seed);

    plan_lift_limit(&plan, limited);
    plan.subject = limited->subject;
    plan.when_full = limited->when_full; /* It decides whether untouched memory counts. */

    struct execution execution = execution_try(&plan, 0);
    execution_await(&execution);

    const struct record *record = execution.node.record;
    if (record->most_wanted >= node->peak && !record->cut_short) {
        node->enough = record->most_wanted;
        node->enough_is_exact = true;
    } else if (record->most_wanted > node->enough) {
        node->enough = record->most_wanted;
    }
    for (size_t i = 0; i < node->memory_count; i++) {
        struct memory_report *memory = &node->memories[i];
        const uint64_t wanted = record->memories[memory->number].most_wanted;

        if (wanted > memory->enough || (node->enough_is_exact && wanted >= memory->peak))
            memory->enough = wanted;
    }
    execution_close(&execution);
}

int profile_program(const struct run_plan *plan, bool measures, const struct destinations *to)
{
    struct input_recording input = measures ? input_record() : (struct input_recording){ 0 };
    struct execution execution = execution_run(plan);
    struct run_report report = run_report_gather(&execution);
    int status = execution.end.process.exit_status;

    if (measures && execution.end.interrupted_by == 0) {
        input_stop_recording(input);
        if (!report.nodes[0].enough_is_exact)
            measure_need(plan, &report.nodes[0]);
    }
    if (!run_report_deliver(to, &report, STDERR_FILENO) && status == 0)
        status = EXIT_HARNESS_BROKE;
    execution_close(&execution);
    run_report_free(&report);
    return status;
}
