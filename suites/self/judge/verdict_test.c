/* From what a run has shown to its verdict, and from results to the exit status. */
#include "harness/base/memory.h"
#include "harness/judge/verdict.h"
#include "harness/scenario/format/format.h"
#include "suites/self/unit.h"

#include <signal.h>
#include <string.h>

static char ours[] = "our own fault";
static char undecided[] = "memory was still growing";

/* Whether it earns that verdict, with a reason that holds those words or with none. */
static bool earns(struct observation seen, enum verdict verdict, const char *reason)
{
    struct result result = scenario_result("some@hbw", false, SETTING_HBW, seen);
    const bool right = result.verdict == verdict &&
                       (reason ? result.reason && strstr(result.reason, reason) : !result.reason);

    result_free(&result);
    return right;
}

UNIT_TEST(the_first_verdict_that_applies_is_given)
{
    CU_ASSERT(earns((struct observation){ true, ours, undecided }, VERDICT_FAIL, NULL));
    CU_ASSERT(earns((struct observation){ false, ours, undecided }, VERDICT_BROKEN, ours));
    CU_ASSERT(earns((struct observation){ false, NULL, undecided }, VERDICT_SKIP, undecided));
    CU_ASSERT(earns((struct observation){ false, NULL, NULL }, VERDICT_PASS, NULL));
}

static bool playback_earns(const char *lines, struct playback playback, enum verdict verdict,
                           const char *reason)
{
    AUTO_FREE char *text = format_string("scenario 1\n%s\n", lines);
    struct scenario scenario;
    char *error = NULL;

    CU_ASSERT_FATAL(scenario_parse(text, "test", &scenario, &error));
    const bool right = earns(observe_playback(&scenario, &playback), verdict, reason);
    scenario_free(&scenario);
    return right;
}

UNIT_TEST(a_playback_passes_only_if_it_showed_what_it_set_out_to)
{
    static const char plain[] = "p = alloc 8 default_mem_alloc";
    static const char faulty[] = "fail malloc\np = alloc 8 default_mem_alloc";
    const struct {
        const char *lines;
        struct playback playback;
        enum verdict verdict;
        const char *reason;
    } rows[] = {
        { plain, { .calls = 1 }, VERDICT_PASS, NULL },
        { plain, { .calls = 0 }, VERDICT_SKIP, "no call" },
        { plain, { .aborted = true }, VERDICT_PASS, NULL },
        { plain, { .calls = 1, .refusals = 1 }, VERDICT_SKIP, "refused" },
        { plain, { .calls = 1, .unjudged = undecided }, VERDICT_SKIP, undecided },
        { plain, { .calls = 1, .broken = ours }, VERDICT_BROKEN, ours },
        { plain, { .violations.count = 1 }, VERDICT_FAIL, NULL },
        { faulty, { .calls = 1 }, VERDICT_SKIP, "no fault fired" },
        { faulty, { .calls = 1, .faults_fired = 1 }, VERDICT_PASS, NULL },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        CU_ASSERT(playback_earns(rows[i].lines, rows[i].playback, rows[i].verdict, rows[i].reason));
}

UNIT_TEST(a_sweep_passes_only_if_it_failed_a_call_and_judged_all)
{
    const struct {
        struct sweep sweep;
        enum verdict verdict;
        const char *reason;
    } rows[] = {
        { { .points = 3 }, VERDICT_PASS, NULL },
        { { .points = 0 }, VERDICT_SKIP, "no back-end call" },
        { { .points = 0, .refused = true }, VERDICT_SKIP, "refused" },
        { { .points = 3, .unjudged = undecided }, VERDICT_SKIP, undecided },
        { { .violated = true, .unjudged = undecided }, VERDICT_FAIL, NULL },
        { { .violated = true, .broken = ours }, VERDICT_BROKEN, ours },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        CU_ASSERT(earns(observe_sweep(&rows[i].sweep, 1), rows[i].verdict, rows[i].reason));
    CU_ASSERT(earns(observe_sweep(&(struct sweep){ .points = 3, .violated = true }, 0),
                    VERDICT_SKIP, "did not recur"));
}

UNIT_TEST(a_search_passes_only_if_it_played_and_found_nothing)
{
    const struct {
        struct fuzz_tally tally;
        size_t findings;
        enum verdict verdict;
        const char *reason;
    } rows[] = {
        { { .calls = 9 }, 1, VERDICT_PASS, NULL }, /* The finding is another setting's. */
        { { .calls = 0 }, 0, VERDICT_SKIP, "no scenario" },
        { { .calls = 9, .violated = true }, 1, VERDICT_FAIL, NULL },
        { { .calls = 9, .violated = true, .broken = ours }, 1, VERDICT_BROKEN, ours },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        CU_ASSERT(
            earns(observe_fuzz(&rows[i].tally, rows[i].findings), rows[i].verdict, rows[i].reason));
}

UNIT_TEST(a_repeat_that_fails_or_is_skipped_outweighs_those_that_pass)
{
    static const enum verdict rising[] = { VERDICT_PASS, VERDICT_NOTE, VERDICT_SKIP, VERDICT_FAIL,
                                           VERDICT_BROKEN };

    for (size_t i = 0; i < COUNT_OF(rising); i++)
        for (size_t j = 0; j < COUNT_OF(rising); j++)
            CU_ASSERT_EQUAL(verdict_is_worse(rising[i], rising[j]), i > j);
}

UNIT_TEST(a_run_that_broke_or_was_not_judged_outweighs_those_that_pass)
{
    static const struct observation rising[] = {
        { 0 }, { .unjudged = undecided }, { .broken = ours }, { .violated = true }
    };

    for (size_t i = 0; i < COUNT_OF(rising); i++)
        for (size_t j = 0; j < COUNT_OF(rising); j++)
            CU_ASSERT_EQUAL(observation_is_worse(rising[i], rising[j]), i > j);
}

UNIT_TEST(each_piece_of_work_is_in_exactly_one_shard)
{
    for (uint64_t number = 0; number < 10; number++) {
        unsigned owners = 0;

        for (unsigned index = 1; index <= 3; index++)
            owners += shard_includes((struct shard){ index, 3 }, number);
        CU_ASSERT_EQUAL(owners, 1);
        CU_ASSERT(shard_includes((struct shard){ 0 }, number));
    }
}

UNIT_TEST(a_signal_outweighs_a_failed_write_and_that_a_verdict)
{
    struct result failure = { .verdict = VERDICT_FAIL };
    struct subject_results subject = { .results = &failure, .result_count = 1 };
    struct results results = { .subjects = &subject, .subject_count = 1 };

    CU_ASSERT_EQUAL(results_exit_status(&results), EXIT_UNEXPECTED);
    results.write_failed = true;
    CU_ASSERT_EQUAL(results_exit_status(&results), EXIT_HARNESS_BROKE);
    results_interrupt(&results, SIGTERM);
    CU_ASSERT_EQUAL(results_exit_status(&results), EXIT_SIGNALLED + SIGTERM);
}
