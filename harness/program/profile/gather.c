#include "harness/program/profile/profile.h"

#include "harness/base/memory.h"
#include "harness/launch/machine.h"
#include "harness/program/locate.h"
#include "harness/program/profile/gather.h"
#include "harness/program/profile/history.h"
#include "harness/program/warnings.h"
#include "harness/shared/record/history.h"
#include "harness/shared/record/rank.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static double in_seconds(uint64_t nanoseconds)
{
    return (double)nanoseconds / 1e9;
}

static uint64_t rank_or_none(int rank)
{
    return rank < 0 ? NO_COUNT : (uint64_t)rank;
}

/* A real kernel's kill may come with no site and no process. */
static struct exhaustion_report *gather_exhaustion(const struct record *record,
                                                   const struct exhaustion *exhaustion)
{
    if (exhaustion->outcome == OUTCOME_NONE)
        return NULL;

    struct holder_report written = gather_holder(record, record_at(record, exhaustion->site));
    struct exhaustion_report *report = xcalloc(1, sizeof(*report));
    *report = (struct exhaustion_report){
        .outcome = xstrdup(outcome_name(exhaustion->outcome)),
        .seconds = in_seconds(exhaustion->nanoseconds),
        .node = exhaustion->node,
        .in_use = exhaustion->in_use,
        .size = exhaustion->size,
        .who = gather_process_name(record, record_at(record, exhaustion->process)),
        .request = written.request,
        .where = written.location.where,
        .stack = written.location.stack,
        .lacks_line = written.location.lacks_line,
    };
    free(written.who);
    free(written.location.caller);
    return report;
}

static void add_holder(struct holder_report **holders, size_t *count, const struct record *record,
                       const struct record_site *site, uint64_t bytes)
{
    if (bytes == 0)
        return;

    struct holder_report *holder = APPEND(*holders, *count);
    *holder = gather_holder(record, site);
    holder->bytes = bytes;
}

static void gather_holders(struct node_report *node, const struct record *record)
{
    RECORD_EACH (const struct record_site, site, record, record->sites, next) {
        add_holder(&node->holders, &node->holder_count, record, site,
                   account_held_then(record, site));
        if (is_outside_blocks(site))
            add_holder(&node->spilled, &node->spilled_count, record, site, site->spilled_bytes);
    }
    if (node->holder_count > 0)
        qsort(node->holders, node->holder_count, sizeof(*node->holders), holders_by_bytes);
    if (node->spilled_count > 0)
        qsort(node->spilled, node->spilled_count, sizeof(*node->spilled), holders_by_bytes);
}

static void gather_timeline(struct node_report *node, const struct timeline *timeline)
{
    for (size_t i = 0; i < TIMELINE_SAMPLES; i++) {
        const struct sample *sample = &timeline->samples[i];

        if (!sample->taken)
            continue;
        *APPEND(node->timeline, node->sample_count) =
            (struct sample_report){ in_seconds(i * timeline->step), sample->most_in_hbw,
                                    sample->most_wanted };
        if (sample->last_in_hbw != sample->most_in_hbw ||
            sample->last_wanted != sample->most_wanted)
            *APPEND(node->timeline, node->sample_count) =
                (struct sample_report){ in_seconds((i + 1) * timeline->step), sample->last_in_hbw,
                                        sample->last_wanted };
    }
}

static struct node_report gather_node(const struct execution *execution)
{
    const struct record *record = execution->node.record;
    char host[HOST_NAME_MAX + 1] = "";

    gethostname(host, sizeof(host) - 1);
    struct node_report node = {
        .id = format_string("%s/%" PRIx64, host, record->began),
        .host = xstrdup(host),
        .real = execution->run->is_real,
        .capacity = record->capacity,
        .when_full = xstrdup(when_full_names[record->when_full]),
        .seconds = in_seconds(record_now(record)),
        .peak = record->peak,
        .enough = record->most_wanted,
        .enough_is_exact = !record->cut_short,
        .exhaustion = gather_exhaustion(record, &record->exhaustion),
    };
    gather_holders(&node, record);
    gather_timeline(&node, &record->timeline);
    gather_memories(&node, record);
    return node;
}

static void gather_process(struct run_report *report, const struct record *record,
                           const struct record_process *process)
{
    struct location crash = { 0 };

    if (process->crash.depth > 0)
        crash = locate(record, &process->crash);
    *APPEND(report->processes, report->process_count) = (struct process_report){
        .who = gather_process_name(record, process),
        .pid = (uint64_t)process->pid,
        .rank = rank_or_none(process->rank),
        .program = xstrdup(record_text(record, process->program)),
        .runtime = xstrdup(record_text(record, process->runtime)),
        .peak = process->peak,
        .signal = process->signal != 0 ? describe_signal(process->signal) : NULL,
        .crashed_at = crash.where,
        .stack = crash.stack,
    };
    free(crash.caller);
}

static void gather_misuses(struct run_report *report, const struct record *record,
                           const struct record_process *process)
{
    RECORD_EACH (const struct record_misuse, misuse, record, process->misuses, next) {
        AUTO_FREE char *text = describe_misuse(record, misuse);

        strings_add_new(&report->misuses, text);
    }
}

static int by_rank(const void *a, const void *b)
{
    const struct process_report *first = a;
    const struct process_report *second = b;

    if (first->rank != second->rank)
        return first->rank < second->rank ? -1 : 1;
    return (first->pid > second->pid) - (first->pid < second->pid);
}

static void gather_site(struct run_report *report, const struct record *record,
                        const struct record_site *site)
{
    *APPEND(report->sites, report->site_count) = (struct site_report){
        .id = format_string("%012" PRIx64, site->id),
        .request = describe_request(site),
        .location = locate(record, &site->stack),
        .wants_hbw = site->wants_hbw,
        .calls = site->calls,
        .bytes = site->bytes,
        .failed = site->failed,
        .injected = site->injected,
        .fell_back = site->fell_back,
        .fell_back_bytes = site->fell_back_bytes,
        .spilled_bytes = site->spilled_bytes,
        .leaked = site->leaked,
        .leaked_bytes = site->leaked_bytes,
    };
}

static struct ending_report gather_ending(const struct execution *execution, const char *node_id)
{
    const int signal_number = execution->end.process.signal;
    int rank_count = rank_count_from_environment();

    return (struct ending_report){
        .id = format_string("%s/%d", node_id, execution->id),
        .rank = rank_or_none(execution->rank),
        .rank_count = execution->rank >= 0 && rank_count > 0 ? (uint64_t)rank_count : 0,
        .status = (uint64_t)execution->end.process.exit_status,
        .signal = signal_number != 0 ? describe_signal(signal_number) : NULL,
    };
}

/* What wrapper scripts and launchers allocate is left out, unless they are all that ran. */
static void gather_regions(struct run_report *report, const struct execution *execution, bool tools)
{
    const struct record *record = execution->node.record;

    RECORD_EACH (const struct record_process, process, record, record->processes, next) {
        if (execution_includes(execution, process) && process->is_tool == tools)
            run_report_add_region_tree(report, record_at(record, process->regions));
    }
}

struct run_report run_report_gather(const struct execution *execution)
{
    const struct run_plan *plan = execution->plan;
    struct record *record = execution->node.record;
    struct run_report report = { .program = plan_command_line(plan),
                                 .replay = plan_replay(plan),
                                 .seed = plan->seed,
                                 .faults = strings_copy(&plan->faults),
                                 .faults_fired = execution->run->faults_fired,
                                 .leaks_sought = plan->run.finds_leaks };

    report.memkind =
        xstrdup(plan->setting == SETTING_NO_MEMKIND ? "hidden" : machine_memkind_name());

    record_lock(record);
    history_close(record);
    *APPEND(report.nodes, report.node_count) = gather_node(execution);
    record_unlock(record);
    *APPEND(report.endings, report.ending_count) = gather_ending(execution, report.nodes[0].id);

    RECORD_EACH (const struct record_process, process, record, record->processes, next) {
        if (!execution_includes(execution, process))
            continue;
        gather_misuses(&report, record, process);
        if (process->runtime != 0 || process->reached_hbw || process->peak > 0 ||
            process->signal != 0)
            gather_process(&report, record, process);
    }
    if (report.process_count > 0)
        qsort(report.processes, report.process_count, sizeof(*report.processes), by_rank);

    RECORD_EACH (const struct record_site, site, record, record->sites, next) {
        if (!is_outside_blocks(site) &&
            execution_includes(execution, record_at(record, site->process)))
            gather_site(&report, record, site);
    }
    run_report_fold_sites(&report);
    gather_regions(&report, execution, false);
    if (report.region_count == 0)
        gather_regions(&report, execution, true);
    report.warnings = warnings_about(execution);
    return report;
}
