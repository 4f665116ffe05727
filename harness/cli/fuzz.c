/* ompact fuzz */
#include "harness/scenario/search/fuzz.h"

#include "harness/base/memory.h"
#include "harness/cli/findings.h"
#include "harness/cli/progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define USUAL_SECONDS 30.0

/* With --scenarios alone, time is no limit. */
#define A_YEAR (365 * 24 * 3600.0)

struct fuzz_settings {
    double seconds;
    unsigned scenarios;
    const char *save;
    bool first;
    struct judging judging;
    struct outputs outputs;
};

#define FIELD(member) offsetof(struct fuzz_settings, member)

static const struct command_option fuzz_options[] = {
    { "seconds", "N", read_seconds, FIELD(seconds),
      "how long to search each subject (default: 30); shrinking a new finding may run past it" },
    { "scenarios", "N", read_positive, FIELD(scenarios),
      "stop after N scenarios, which does not depend on the machine's speed" },
    { "first", NULL, read_flag, FIELD(first), "stop at the first finding" },
    { "save", "DIR", read_string, FIELD(save),
      "keep each finding there, as a scenario and a C program" },
    { 0 },
};

static const struct option_group fuzz_groups[] = {
    { fuzz_options, 0 },
    { judging_options, FIELD(judging) },
    { output_options, FIELD(outputs) },
    { baseline_options, FIELD(outputs) },
    { 0 },
};

static int run_fuzz(int argc, char **argv);

COMMAND(fuzz, .summary = "run random scenarios against the model",
        .usage = "fuzz [OPTIONS] [SUBJECT...]",
        .description =
            "Makes up conforming programs, with and without faults and threads, and checks every\n"
            "call against a model of the rules. Each finding is shrunk to a few lines. The same\n"
            "seed gives the same scenarios. With no SUBJECT it runs on the reference.",
        .examples = "ompact fuzz /opt/vendor/lib/libomp.so --seconds 60 --save findings\n"
                    "ompact fuzz gcc --scenarios 20000 --seed 7",
        .groups = fuzz_groups, .run = run_fuzz);

static void show_progress(const struct fuzz *fuzz, double seconds_left)
{
    uint64_t scenarios = 0;
    uint64_t calls = 0;

    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        scenarios += fuzz->tallies[setting].scenarios;
        calls += fuzz->tallies[setting].calls;
    }
    progress_show("%.0f s: %" PRIu64 " scenarios, %" PRIu64 " calls, %zu findings%s",
                  floor(fuzz->seconds - seconds_left), scenarios, calls,
                  fuzz->triage->failure_count, triage_has_news(fuzz->triage) ? "; shrinking" : "");
}

static void add_tally(struct subject_results *entry, const struct fuzz *fuzz, enum setting setting)
{
    const struct fuzz_tally *tally = &fuzz->tallies[setting];
    const char *reason = tally->broken        ? tally->broken
                         : tally->unavailable ? tally->unavailable
                         : tally->calls == 0  ? "no scenario was played in this setting"
                                              : NULL;
    char *name = format_string("%s@%s", fuzz->name, setting_name(setting));
    struct result result = result_for(name, findings_rule_of_passes(false));

    /* Where there are findings, this only records how far the search went. */
    result.verdict = tally->broken                                        ? VERDICT_BROKEN
                     : reason                                             ? VERDICT_SKIP
                     : tally->objected && fuzz->triage->failure_count > 0 ? VERDICT_NOTE
                                                                          : VERDICT_PASS;
    result.reason = xstrdup(reason);
    result.setting = xstrdup(setting_name(setting));
    result.observed = format_string("%" PRIu64 " scenarios, %" PRIu64 " checked calls",
                                    tally->scenarios, tally->calls);
    result.order = fuzz->shard.index;
    results_add(entry, &result);
    free(name);
}

static void fuzz_subject(const struct target *target, struct results *results,
                         struct subject_results *entry, void *context)
{
    const struct fuzz_settings *settings = context;
    const struct shard shard = settings->judging.shard;
    struct triage triage = { .target = *target };
    char *name = shard.count > 0 ? format_string("fuzz/shard-%u", shard.index) : xstrdup("fuzz");
    struct fuzz fuzz = {
        .triage = &triage,
        .name = name,
        .seed = settings->judging.seed,
        .shard = shard,
        .seconds = settings->seconds > 0     ? settings->seconds
                   : settings->scenarios > 0 ? A_YEAR
                                             : USUAL_SECONDS,
        .scenario_limit = settings->scenarios > 0 ? settings->scenarios : UINT64_MAX,
        .stops_at_first = settings->first,
        .show_progress = show_progress,
    };

    /* What a search has not come across is not thereby mended. */
    results->filtered = true;
    fuzz_run(&fuzz);
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        add_tally(entry, &fuzz, setting);
        free(fuzz.tallies[setting].unavailable);
        free(fuzz.tallies[setting].broken);
    }
    findings_report(&triage, &settings->judging, settings->save, results, entry);
    triage_free(&triage);
    free(name);
}

static int run_fuzz(int argc, char **argv)
{
    struct fuzz_settings settings = { .judging = JUDGING_DEFAULTS };
    struct operands operands = command_parse(&fuzz_command, argc, argv, &settings);

    for (char **word = operands.program; word != NULL && *word != NULL; word++)
        strings_add(&operands.words, *word);
    if (operands.words.count == 0)
        strings_add(&operands.words, "reference");
    findings_prepare_folder(settings.save);

    const enum exit_status status = findings_judge("fuzz", &operands.words, &settings.judging,
                                                   &settings.outputs, fuzz_subject, &settings);
    strings_free(&operands.words);
    return (int)status;
}
