/* ompact sweep */
#include "harness/scenario/search/sweep.h"

#include "harness/base/memory.h"
#include "harness/cli/findings.h"
#include "harness/cli/progress.h"
#include "harness/cli/selection.h"
#include "harness/cli/sweep_program.h"
#include "harness/scenario/format/format.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SHRINK_SECONDS 30.0

struct sweep_settings {
    struct selection selection;
    struct strings workload_files;
    const char *save;
    bool list;
    struct program_sweep_options program;
    struct judging judging;
    struct outputs outputs;
    struct workloads workloads;
};

#define FIELD(member) offsetof(struct sweep_settings, member)

static const struct command_option sweep_options[] = {
    { "filter", "GLOB", read_strings, FIELD(selection.filters),
      "only the workloads whose name matches; may be repeated" },
    { "exclude", "GLOB", read_strings, FIELD(selection.exclusions),
      "leave such workloads out; may be repeated" },
    { "list", NULL, read_flag, FIELD(list),
      "name the workloads instead of sweeping them; with -v, print them too" },
    { "workload", "FILE", read_strings, FIELD(workload_files),
      "sweep this scenario instead of the built-in ones; may be repeated" },
    { "save", "DIR", read_string, FIELD(save),
      "keep each finding there, as a scenario and a C program" },
    { 0 },
};

static const struct option_group sweep_groups[] = {
    { sweep_options, 0 },
    { program_sweep_options, FIELD(program) },
    { judging_options, FIELD(judging) },
    { output_options, FIELD(outputs) },
    { baseline_options, FIELD(outputs) },
    { 0 },
};

static int run_sweep(int argc, char **argv);

COMMAND(
    sweep, .summary = "fail every back-end call in turn",
    .usage = "sweep [OPTIONS] [SUBJECT...]\nsweep [OPTIONS] [SUBJECT] -- PROGRAM [ARGUMENT...]",
    .description =
        "Runs workloads on each SUBJECT, and fails each of their back-end calls in turn: once,\n"
        "from then on, and together with one of the next two. The fallback has to be obeyed,\n"
        "live data kept, pool room and memory given back, and the allocator has to work again.\n"
        "\n"
        "With a PROGRAM, it fails that program's allocations instead, and names each call site\n"
        "whose failure leads to a crash, a hang or a new leak. It makes one run at a\n"
        "time unless --jobs is given, since a program may write files.",
    .examples = "ompact sweep /opt/vendor/lib/libomp.so --save findings\n"
                "ompact sweep gcc --filter 'sweep/high_bw/*'\n"
                "ompact sweep -- ./solver small.in",
    .groups = sweep_groups, .run = run_sweep);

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
struct piece {
    char *stem;
    char *name;
    bool chosen;
    struct sweep sweep;
};

struct pieces {
    struct piece *items;
    size_t count;
};

static struct pieces plan(const struct sweep_settings *settings)
{
    struct pieces pieces = { 0 };
    size_t chosen = 0;

    for (size_t i = 0; i < settings->workloads.count; i++) {
        const struct workload *workload = &settings->workloads.items[i];

        for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
            if (workload->scenario.has_setting && workload->scenario.setting != setting)
                continue;

            struct piece *piece = APPEND(pieces.items, pieces.count);
            piece->stem = format_string("sweep/%s", workload->name);
            piece->name = format_string("%s@%s", piece->stem, setting_name(setting));
            piece->chosen = selection_includes(&settings->selection, piece->name,
                                               findings_rule_of_passes(true));
            piece->sweep = (struct sweep){
                .workload = workload, .setting = setting, .name = piece->stem, .order = chosen
            };
            chosen += piece->chosen;
        }
    }
    if (chosen == 0)
        give_up(EXIT_BAD_INPUT, "no workload is chosen; see 'ompact sweep --list'");
    return pieces;
}

static void free_pieces(struct pieces *pieces)
{
    for (size_t i = 0; i < pieces->count; i++) {
        free(pieces->items[i].stem);
        free(pieces->items[i].name);
        free(pieces->items[i].sweep.unjudged);
        free(pieces->items[i].sweep.broken);
    }
    free(pieces->items);
}

static bool is_ours(const struct sweep_settings *settings, const struct piece *piece)
{
    return piece->chosen && judging_includes(&settings->judging, piece->sweep.order);
}

static enum exit_status list_workloads(const struct sweep_settings *settings)
{
    struct pieces pieces = plan(settings);
    struct text list = { 0 };

    for (const struct piece *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
        if (is_ours(settings, piece) && settings->outputs.verbose)
            scenario_print(&list, &piece->sweep.workload->scenario, piece->name);
        else if (is_ours(settings, piece))
            text_printf(&list, "%s\n", piece->name);
    }

    const bool written = outputs_print(&list);
    text_free(&list);
    free_pieces(&pieces);
    return written ? EXIT_AS_EXPECTED : EXIT_HARNESS_BROKE;
}

/* A workload that drew a violation is not listed: the cause is, once for all its workloads. */
static void add_piece_result(struct subject_results *entry, const struct piece *piece)
{
    const struct sweep *sweep = &piece->sweep;
    const char *reason = sweep->broken        ? sweep->broken
                         : sweep->unjudged    ? sweep->unjudged
                         : sweep->refused     ? "the subject refused an allocator"
                         : sweep->points == 0 ? "it made no back-end call that could be failed"
                                              : NULL;

    if (!sweep->finished || (sweep->objected && !sweep->broken))
        return;

    struct result result = result_for(piece->name, findings_rule_of_passes(true));
    result.verdict = sweep->broken ? VERDICT_BROKEN : reason ? VERDICT_SKIP : VERDICT_PASS;
    result.reason = xstrdup(reason);
    result.setting = xstrdup(setting_name(sweep->setting));
    result.observed = format_string("%" PRIu64 " fault points", sweep->points);
    result.order = sweep->order;
    results_add(entry, &result);
}

static void sweep_subject(const struct target *target, struct results *results,
                          struct subject_results *entry, void *context)
{
    const struct sweep_settings *settings = context;
    const struct subject *subject = target->subject;
    struct triage triage = { .target = *target };
    struct pieces pieces = plan(settings);

    for (size_t i = 0; i < pieces.count; i++) {
        struct piece *piece = &pieces.items[i];

        if (!piece->chosen)
            results_omit(results, entry, piece->name, findings_rule_of_passes(true));
        if (!is_ours(settings, piece) ||
            scenario_missing(&piece->sweep.workload->scenario, subject->has, &subject->profile))
            continue;
        progress_show("%s: workload %zu of %zu", subject->name, i + 1, pieces.count);
        piece->sweep.triage = &triage;
        sweep_submit(&piece->sweep);
    }
    runner_drain(target->runner);
    while (triage_has_work(&triage)) {
        progress_show("%s: shrinking; %zu findings so far", subject->name, triage.failure_count);
        triage_examine_next(&triage, SHRINK_SECONDS);
    }

    for (size_t i = 0; i < pieces.count; i++)
        add_piece_result(entry, &pieces.items[i]);
    findings_report(&triage, &settings->judging, settings->save, results, entry);
    results_put_in_order(entry);
    triage_free(&triage);
    free_pieces(&pieces);
}

static enum exit_status sweep_subjects(struct sweep_settings *settings, const struct strings *names)
{
    if (settings->workload_files.count == 0)
        settings->workloads = workloads_built_in();
    for (size_t i = 0; i < settings->workload_files.count; i++)
        add_workload_file(&settings->workloads, settings->workload_files.items[i]);
    findings_prepare_folder(settings->save);

    const enum exit_status status =
        settings->list ? list_workloads(settings)
                       : findings_judge("sweep", names, &settings->judging, &settings->outputs,
                                        sweep_subject, settings);
    workloads_free(&settings->workloads);
    return status;
}

static int run_sweep(int argc, char **argv)
{
    struct sweep_settings settings = { .judging = JUDGING_DEFAULTS };
    struct operands operands = command_parse(&sweep_command, argc, argv, &settings);
    const bool is_about_workloads =
        settings.selection.filters.count > 0 || settings.selection.exclusions.count > 0 ||
        settings.workload_files.count > 0 || settings.save || settings.list;

    if (operands.program != NULL && is_about_workloads)
        give_up(EXIT_BAD_INPUT,
                "--filter, --exclude, --list, --workload and --save do not apply to a program");
    if (operands.program == NULL && (settings.program.every_call || settings.program.with_malloc))
        give_up(EXIT_BAD_INPUT, "that option needs a program: ompact sweep [OPTIONS] -- PROGRAM");

    const enum exit_status status =
        operands.program != NULL
            ? sweep_program(operands.program, &operands.words, &settings.judging, &settings.program,
                            &settings.outputs)
            : sweep_subjects(&settings, &operands.words);

    selection_free(&settings.selection);
    strings_free(&settings.workload_files);
    strings_free(&operands.words);
    return (int)status;
}
