/* Has the fuzzer search each subject, and turns what it did into results. */
#include "harness/base/memory.h"
#include "harness/judge/findings.h"
#include "harness/judge/verdict.h"
#include "harness/output/progress.h"

#include <inttypes.h>
#include <math.h>

#define USUAL_SECONDS 30.0

/* With --scenarios alone, time is no limit. */
#define A_YEAR (365 * 24 * 3600.0)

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
    AUTO_FREE char *name = format_string("%s@%s", fuzz->name, setting_name(setting));
    struct result result =
        scenario_result(name, false, setting, observe_fuzz(tally, fuzz->triage->failure_count));

    /* The findings are the failures. This only records how far the search went. */
    if (result.verdict == VERDICT_FAIL)
        result.verdict = VERDICT_NOTE;
    result.observed = format_string("%" PRIu64 " scenarios, %" PRIu64 " checked calls",
                                    tally->scenarios, tally->calls);
    result.order = fuzz->shard.index;
    results_add(entry, &result);
}

static void fuzz_subject(const struct subject_run *run, void *context)
{
    const struct fuzz_options *options = context;
    const struct shard shard = run->judging->shard;
    struct triage triage = findings_begin(run);
    AUTO_FREE char *name =
        shard.count > 0 ? format_string("fuzz/shard-%zu", shard.index) : xstrdup("fuzz");
    struct fuzz fuzz = {
        .triage = &triage,
        .name = name,
        .seed = run->judging->seed,
        .shard = shard,
        .seconds = options->seconds > 0     ? options->seconds
                   : options->scenarios > 0 ? A_YEAR
                                            : USUAL_SECONDS,
        .scenario_limit = options->scenarios > 0 ? options->scenarios : UINT64_MAX,
        .stops_at_first = options->first,
        .show_progress = show_progress,
    };

    /* What a search has not come across is not thereby mended. */
    run->results->filtered = true;
    fuzz_run(&fuzz);
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        add_tally(run->entry, &fuzz, setting);
        free(fuzz.tallies[setting].unavailable);
        free(fuzz.tallies[setting].broken);
    }
    findings_report(run, &triage, options->save);
    triage_free(&triage);
}

void judge_add_fuzz(const struct subject_run *run, unsigned scenarios)
{
    const bool was_filtered = run->results->filtered;

    /* A fixed number of scenarios is the same work each time. */
    fuzz_subject(run, &(struct fuzz_options){ .scenarios = scenarios });
    run->results->filtered = was_filtered;
}

enum exit_status judge_fuzz(struct judging *judging, const struct fuzz_options *options)
{
    struct fuzz_options context = *options;

    output_require_folder(options->save, "--save");
    return judging_run(judging, "fuzz", fuzz_subject, &context);
}
