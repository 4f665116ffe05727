#include "harness/program/run_summary.h"

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/program/warnings.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { OUTPUT_KEPT = 2048 };

static char *end_of_file(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);

    if (descriptor < 0)
        return NULL;

    AUTO_FREE char *tail = file_tail(descriptor, OUTPUT_KEPT);
    close(descriptor);
    return *tail != '\0' ? xstrdup(tail) : NULL;
}

static void judge_ending(struct run_summary *summary, const struct execution *execution,
                         const struct record_process *crashed)
{
    const struct child_ending ending = crashed != NULL
                                           ? (struct child_ending){ .signal = crashed->signal }
                                           : execution->end.process;

    if (ending.time_limit > 0)
        summary->failure = FAILURE_HANG;
    else if (ending.signal != 0)
        summary->failure = FAILURE_CRASH;
    summary->ending = child_ending_describe(ending);
    if (crashed != NULL && crashed->crash.depth > 0) {
        AUTO_FREE char *how = summary->ending;
        AUTO_LOCATION struct location crash = locate(execution->node.record, &crashed->crash);

        summary->ending = format_string("%s at %s", how, crash.where);
    }
}

static void read_processes(struct run_summary *summary, const struct execution *execution)
{
    const struct record *record = execution->node.record;
    const struct record_process *crashed = NULL;
    const struct record_site *last_failed = NULL;

    RECORD_EACH (const struct record_process, process, record, record->processes, next) {
        RECORD_EACH (const struct record_misuse, misuse, record, process->misuses, next) {
            AUTO_FREE char *text = describe_misuse(record, misuse);

            strings_add(&summary->misuses, text);
        }
        if (process->exit_path != 0)
            *APPEND(summary->exit_paths, summary->exit_path_count) = process->exit_path;
        if (process->signal != 0 && (crashed == NULL || process->last_injected != 0))
            crashed = process;
        if (process->last_injected != 0 && (last_failed == NULL || process == crashed))
            last_failed = record_at(record, process->last_injected);
    }
    judge_ending(summary, execution, crashed);
    if (last_failed != NULL) {
        AUTO_LOCATION struct location location = locate(record, &last_failed->stack);

        summary->last_failed = xstrdup(location.where);
    }
}

const struct summary_site *run_summary_find_site(const struct run_summary *summary, uint64_t id)
{
    for (size_t i = 0; i < summary->site_count; i++) {
        if (summary->sites[i].id == id)
            return &summary->sites[i];
    }
    return NULL;
}

/* The status alone does not tell: Fortran's `stop 'no memory'` gives 0. */
static bool gave_up(const struct record_process *process, const struct run_summary *control)
{
    bool is_usual_end = process->exit_path == 0;

    for (size_t i = 0; i < control->exit_path_count; i++)
        is_usual_end |= control->exit_paths[i] == process->exit_path;
    return process->bailed_out || !is_usual_end;
}

static void add_site(struct run_summary *summary, const struct record *record,
                     const struct record_site *site, const struct run_summary *control)
{
    const struct record_process *process = record_at(record, site->process);
    const struct summary_site *known = run_summary_find_site(summary, site->id);
    size_t index = known != NULL ? (size_t)(known - summary->sites) : summary->site_count;

    if (known == NULL)
        *APPEND(summary->sites, summary->site_count) = (struct summary_site){
            .id = site->id,
            .may_fail = site->may_fail,
            .request = describe_request(site),
            .location = locate(record, &site->stack),
        };
    summary->sites[index].calls += site->calls;
    summary->sites[index].leaked +=
        control != NULL && gave_up(process, control) ? site->lost : site->leaked;
}

static void read_sites(struct run_summary *summary, const struct record *record,
                       const struct run_summary *control)
{
    AUTO_FREE record_ref *newest_first = NULL;
    size_t count = 0;

    summary->leaks_known = true;
    RECORD_EACH (const struct record_site, site, record, record->sites, next) {
        const struct record_process *process = record_at(record, site->process);

        summary->leaks_known &= process->exited;
        if (control == NULL ? site->calls > 0 : site->leaked > 0)
            *APPEND(newest_first, count) = record_ref_of(record, site);
    }
    while (count > 0)
        add_site(summary, record, record_at(record, newest_first[--count]), control);
}

struct run_summary run_summary_finish(struct execution *execution,
                                      const struct run_summary *control)
{
    execution_await(execution);

    struct run_summary summary = { .interrupted_by = execution->end.interrupted_by,
                                   .seconds = execution->end.seconds,
                                   .unseen = warning_if_unseen(execution),
                                   .output = end_of_file(execution->log) };
    read_processes(&summary, execution);
    read_sites(&summary, execution->node.record, control);
    execution_close(execution);
    return summary;
}

void run_summary_free(struct run_summary *summary)
{
    for (size_t i = 0; i < summary->site_count; i++) {
        free(summary->sites[i].request);
        location_free(&summary->sites[i].location);
    }
    free(summary->sites);
    free(summary->exit_paths);
    strings_free(&summary->misuses);
    free(summary->ending);
    free(summary->unseen);
    free(summary->output);
    free(summary->last_failed);
}
