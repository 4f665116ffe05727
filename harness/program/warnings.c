#include "harness/program/warnings.h"

#include "harness/base/in_guest.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/base/path.h"
#include "harness/shared/record/holders.h"
#include "harness/shared/record/mappings.h"
#include "harness/topology/lists.h"

#include <string.h>
#include <unistd.h>

struct survey {
    bool any_process;
    bool any_request_for_hbw;
    bool any_hbw_block;
    bool any_allocator_refused;
    bool any_end_unseen; /* Of a process that made requests. */
    uint64_t faults_fired;
    uint64_t uncounted_pages;
    bool any_outsider;
    const struct record_process *survivor; /* It has outlived the program. */
    const char *spared;                    /* A program that faults passed by. */
    const char *other_runtime;       /* One that served requests although there was a subject. */
    const char *runtime_without_hbw; /* One that was asked for HBW and never asked memkind. */
    const char *misnamed_hbw;        /* A list that sent memkind to other nodes. */
};

static bool names_other_nodes(const struct record *record, const char *list)
{
    struct processor_set nodes = { 0 };

    return list != NULL && list_parse(list, NODES_MAX, &nodes, NULL) &&
           (nodes.words[0] & record->shape.hbw) == 0;
}

static struct survey survey_of(const struct execution *execution)
{
    const struct record *record = execution->node.record;
    struct survey survey = { .faults_fired = execution->run->faults_fired };

    RECORD_EACH (const struct record_process, process, record, record->processes, next) {
        if (!execution_includes(execution, process))
            continue;
        survey.any_process = true;
        if (process->is_tool && survey.spared == NULL)
            survey.spared = record_text(record, process->program);
        if (!process->ended && process->program != 0 && !holder_has_gone(process))
            survey.survivor = process;
        survey.any_hbw_block |= process->reached_hbw;
        survey.uncounted_pages += process->uncounted_pages;
    }
    RECORD_EACH (const struct record_site, site, record, record->sites, next) {
        const struct record_process *process = record_at(record, site->process);

        if (!execution_includes(execution, process))
            continue;
        if (execution->plan->subject != NULL && process->runtime != 0 &&
            !is_same_file(execution->plan->subject->path, record_text(record, process->runtime)))
            survey.other_runtime = record_text(record, process->runtime);
        if (site->wants_hbw && names_other_nodes(record, record_text(record, process->named_hbw)))
            survey.misnamed_hbw = record_text(record, process->named_hbw);
        survey.any_end_unseen |= !process->exited;
        survey.any_request_for_hbw |= site->wants_hbw;
        survey.any_allocator_refused |= strcmp(site->routine, "omp_init_allocator") == 0;
        if (site->wants_hbw && !process->reached_hbw && site->calls > site->injected)
            survey.runtime_without_hbw = record_text(record, process->runtime);
    }
    return survey;
}

char *warning_if_unseen(const struct execution *execution)
{
    const char *program = execution->plan->program[0];
    AUTO_FREE char *path = path_of_program(program);
    const bool is_static = path != NULL && program_is_static(path);

    if (is_static && guest_is_inside())
        return format_string("%s is statically linked, so ompact knows only what the guest's "
                             "kernel counted. Link it dynamically to get lines.",
                             program);
    if (is_static)
        return format_string("%s is statically linked, so ompact could neither see nor limit its "
                             "memory. Link it dynamically, or give it a real HBW node with "
                             "`ompact run --vm`.",
                             program);
    if (!survey_of(execution).any_process)
        return format_string(
            "ompact's library did not start in %s, so nothing was seen or limited. "
            "The program may lack a library, be set-user-ID or be built for another "
            "architecture.",
            program);
    return NULL;
}

static void warn_of_hbw(struct strings *warnings, const struct run_plan *plan, struct survey survey)
{
    bool has_hbw = plan->setting == SETTING_HBW;

    if (has_hbw && survey.misnamed_hbw != NULL)
        strings_printf(warnings,
                       "The job sets MEMKIND_HBW_NODES to %s, which names no HBW node of this "
                       "machine, so no limit applied. Describe the job's machine with --machine.",
                       survey.misnamed_hbw);
    else if (has_hbw && survey.runtime_without_hbw != NULL && survey.faults_fired == 0)
        strings_printf(
            warnings,
            "The OpenMP runtime %s never asked memkind for HBW, so these requests got "
            "ordinary memory or none, and no limit applied. Use `--subject reference`, or "
            "--subject with a runtime that uses memkind (libomp 9, libgomp 13 or later).",
            survey.runtime_without_hbw);
    else if (!survey.any_request_for_hbw && !survey.any_hbw_block && !survey.any_outsider &&
             plan->capacity != CAPACITY_UNLIMITED && has_hbw)
        strings_printf(warnings,
                       "No request for HBW was seen, so the limit had no effect. Start the job as "
                       "on the cluster, with its numactl or its preloaded allocator.%s",
                       guest_is_inside()
                           ? ""
                           : " If it makes its system calls without the C library, use --vm.");
    else if (!has_hbw && survey.any_request_for_hbw)
        strings_printf(warnings,
                       "The program asked for HBW, but %s, so such requests fail or fall back "
                       "without a message. On a real machine, check `numactl -H` and "
                       "MEMKIND_HBW_NODES.",
                       plan->setting == SETTING_NO_HBW ? "there is no HBW node"
                                                       : "there is no memkind library");
    if (survey.any_allocator_refused)
        strings_add(warnings, "omp_init_allocator returned omp_null_allocator. A program that does "
                              "not check gets its default allocator instead.");
}

/* Returns whether there were any. */
static bool warn_of_outsiders(struct strings *warnings, const struct execution *execution,
                              struct survey survey)
{
    const struct record *record = execution->node.record;
    const struct record_process *survivor = survey.survivor;
    const size_t earlier = warnings->count;

    if (execution->run->lacked_address_space)
        strings_printf(warnings,
                       "A process lacked the %s of address space that ompact needs, so it was "
                       "neither seen nor given any HBW. Raise the job's `ulimit -v`.",
                       size_text(RECORD_BYTES).text);
    else
        outsiders_warn(&execution->watcher->outsiders, warnings);
    if (warnings->count == earlier && execution->run->shut_out[0] != '\0' &&
        !survey.any_request_for_hbw && !survey.any_hbw_block)
        outsider_warn(&(struct outsider){ .program = execution->run->shut_out }, warnings);
    if (survivor != NULL && execution->end.interrupted_by == 0)
        strings_printf(warnings,
                       "Process %d (%s) was still running when the program ended, so this report "
                       "lacks what it does from then on, even if it runs out of HBW. Have the "
                       "program wait for it.",
                       survivor->pid, basename(record_text(record, survivor->program)));
    return warnings->count > earlier;
}

struct strings warnings_about(const struct execution *execution)
{
    const struct run_plan *plan = execution->plan;
    struct survey survey = survey_of(execution);
    struct strings warnings = { 0 };
    AUTO_FREE char *unseen = warning_if_unseen(execution);

    if (unseen != NULL) {
        strings_add(&warnings, unseen);
        return warnings;
    }
    if (survey.other_runtime != NULL)
        strings_printf(
            &warnings,
            "The subject has no omp_alloc or could not be loaded, so the requests went to %s.",
            survey.other_runtime);
    survey.any_outsider = warn_of_outsiders(&warnings, execution, survey);
    warn_of_hbw(&warnings, plan, survey);
    if (execution->watcher->real_nodes.lacked_ordinary_memory)
        strings_printf(
            &warnings,
            "The kernel killed a process for lack of memory, while HBW still had room.%s",
            guest_is_inside() ? " Give the guest more with --vm-memory." : "");
    if (execution->node.record->skipped_mapping)
        strings_printf(
            &warnings,
            "A mapping of more than %s was taken for a reservation, so its pages went uncounted.",
            size_text(FOLLOWED_SIZE_MAX).text);
    if (survey.uncounted_pages > 0 && execution->node.record->exhaustion.outcome == OUTCOME_NONE)
        strings_printf(&warnings,
                       "A process was killed or ran exec before its latest touches were counted, "
                       "so it may have used up to %s more HBW than this report shows.",
                       size_text(survey.uncounted_pages * kernel_page_size()).text);
    if (plan->faults.count > 0 && survey.faults_fired == 0)
        strings_printf(
            &warnings, "No fault fired: the program never made the call that --fail names%s%s%s.",
            survey.spared ? ", or it is " : "", or_empty(survey.spared),
            survey.spared ? ", which was spared as a launcher or a tool of the system" : "");
    if (plan->run.finds_leaks && survey.any_end_unseen)
        strings_add(&warnings, "Leaks are counted at exit, and a process ended in another way.");
    if (execution->node.record->overflowed)
        strings_printf(&warnings, "The record's %s filled up, so some memory went uncounted.",
                       size_text(RECORD_BYTES).text);
    return warnings;
}
