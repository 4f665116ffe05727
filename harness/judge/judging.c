#include "harness/judge/judging.h"

#include "harness/base/escape.h"
#include "harness/base/in_guest.h"
#include "harness/base/memory.h"
#include "harness/launch/machine.h"
#include "harness/output/progress.h"
#include "harness/runner/debugger.h"

#include <inttypes.h>
#include <string.h>

static void refuse_repeats(const struct strings *names)
{
    for (size_t i = 0; i < names->count; i++)
        if (strings_contain(&(struct strings){ names->items, i }, names->items[i]))
            give_up(EXIT_BAD_INPUT, "the subject %s is given twice", names->items[i]);
}

static struct subject_results *enter_subject(struct results *results, const struct subject *subject,
                                             const struct strings *variables)
{
    struct subject_results *entry = results_add_subject(results, subject);

    entry->memkind = xstrdup(machine_memkind_name());
    entry->release = subject_release(subject);
    entry->env = strings_copy(variables);
    return entry;
}

/* Each subject gets its entry in the results, which says whether it can be judged. */
static struct subject *open_subjects(const struct judging *judging, struct runner *runner,
                                     struct results *results)
{
    const bool are_named = judging->subjects.count > 0;
    AUTO_STRINGS struct strings discovered = are_named ? (struct strings){ 0 } : subject_discover();
    const struct strings *names = are_named ? &judging->subjects : &discovered;
    struct subject *subjects = xcalloc(names->count, sizeof *subjects);

    if (judging->probe.header != NULL && names->count > 1)
        give_up(EXIT_BAD_INPUT, "--header describes one subject: name exactly one");
    refuse_repeats(names);

    for (size_t i = 0; i < names->count; i++) {
        char *error = NULL;

        progress_show("loading %s", names->items[i]);
        const enum exit_status status =
            probe_subject(runner, names->items[i], &judging->probe, &subjects[i], &error);
        progress_clear();
        results_interrupt(results, runner_interrupted());
        if (results->interrupted)
            give_up(results_exit_status(results), "interrupted");
        /* What the user did not ask for is not the user's mistake. */
        if (status == EXIT_BAD_INPUT && (are_named || subjects[i].path == NULL))
            give_up(status, "%s", error);
        outputs_protect(&judging->outputs, subjects[i].path, "the subject");
        outputs_protect(&judging->outputs, subjects[i].host_path, "the subject's host");
        enter_subject(results, &subjects[i], &judging->runner.variables)->unjudged = error;
    }
    return subjects;
}

static bool gives_as_reason(const struct subject_results *entry, const char *reason)
{
    for (size_t i = 0; i < entry->result_count; i++)
        if (result_met_limit(&entry->results[i], reason))
            return true;
    return entry->unjudged != NULL && strcmp(entry->unjudged, reason) == 0;
}

static void list_limits(const struct subject_run *run)
{
    for (enum resource resource = RESOURCE_NONE + 1; resource < RESOURCE_COUNT; resource++) {
        const char *limit = runner_describe_limit(run->runner, resource);

        if (gives_as_reason(run->entry, limit))
            strings_add_new(&run->entry->limits, limit);
    }
}

/* To break a rule of a later version than the one judged is no non-conformance. */
static void excuse_later_rules(const struct subject_run *run)
{
    for (size_t i = 0; i < run->entry->result_count; i++) {
        struct result *result = &run->entry->results[i];
        const struct rule *rule = rule_find(result->rule);

        if (result->strength == STRENGTH_MUST && rule->since > run->subject->level)
            result->strength = STRENGTH_ROBUST;
    }
}

struct results judging_begin(struct judging *judging, const char *command)
{
    outputs_protect(&judging->outputs, judging->probe.header, "the header");
    machine_survey(); /* It may exit, which is best done before anything is started. */
    outputs_prepare(&judging->outputs);
    return (struct results){
        .command = xstrdup(command),
        .seed = judging->seed,
        .shard = judging->shard,
    };
}

static void prepare_debugging(const struct judging *judging)
{
    if (judging->subjects.count != 1)
        give_up(EXIT_BAD_INPUT, "--gdb needs exactly one subject");
    if (judging->runner.valgrind || outputs_have_baseline(&judging->outputs))
        give_up(EXIT_BAD_INPUT, "--gdb cannot be combined with --valgrind or a baseline");
    debugger_prepare();
}

enum exit_status judging_run(struct judging *judging, const char *command, subject_judge *judge,
                             void *context)
{
    if (judging->gdb)
        prepare_debugging(judging);

    struct results results = judging_begin(judging, command);
    struct runner *runner = runner_create(&judging->runner);
    AUTO_FREE struct subject *subjects = open_subjects(judging, runner, &results);

    for (size_t i = 0; i < results.subject_count; i++) {
        const struct subject_run run = { judging, runner, &subjects[i], &results,
                                         &results.subjects[i] };

        if (run.entry->unjudged == NULL)
            judge(&run, context);
        list_limits(&run);
        excuse_later_rules(&run);
        progress_clear();
    }
    runner_destroy(runner);
    results_interrupt(&results, runner_interrupted());
    results.filtered |= judging->gdb;

    const size_t count = results.subject_count;
    const enum exit_status status = outputs_deliver(&judging->outputs, &results);
    if (judging->gdb && status == EXIT_UNEXPECTED)
        debugger_run(&judging->runner);
    else if (judging->gdb)
        complain("--gdb: there is no failure to stop at");
    for (size_t i = 0; i < count; i++)
        subject_free(&subjects[i]);
    return status;
}

void judging_add_replay(struct text *replay, const struct subject_run *run, const char *command)
{
    const struct judging *judging = run->judging;

    text_printf(replay, "ompact %s ", command);
    text_add_shell_word(replay, run->subject->name);
    text_add_option(replay, "spec",
                    judging->probe.spec ? spec_level_name(judging->probe.spec) : NULL);
    text_add_option(replay, "header", judging->probe.header);
    text_add_option(replay, "host", judging->probe.host);
    for (size_t i = 0; i < judging->runner.variables.count; i++)
        text_add_option(replay, "env", judging->runner.variables.items[i]);
    if (guest_is_inside())
        text_add(replay, " --vm");
    if (judging->runner.valgrind)
        text_add(replay, " --valgrind");
    if (judging->runner.timeout > 0)
        text_printf(replay, " --timeout %g", judging->runner.timeout);
    if (judging->runner.job_memory > 0)
        text_printf(replay, " --job-memory %zu", judging->runner.job_memory);
    if (judging->seed != USUAL_SEED)
        text_printf(replay, " --seed %" PRIu64, judging->seed);
}

void judging_free(struct judging *judging)
{
    strings_free(&judging->subjects);
    strings_free(&judging->runner.variables);
    outputs_free(&judging->outputs);
}
