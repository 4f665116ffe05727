/* What is accepted can be applied, and is rewritten as something that is accepted too. */
#include "harness/report/baseline.h"
#include "suites/fuzz/target.h"

static struct results some_results(void)
{
    static char name[] = "subject";
    struct results results = { .command = xstrdup("check") };
    struct subject_results *entry =
        results_add_subject(&results, &(struct subject){ .name = name, .path = name });

    for (enum verdict verdict = VERDICT_PASS; verdict <= VERDICT_FAIL; verdict++) {
        struct result result = result_for(verdict == VERDICT_PASS ? "pool/a@hbw" : "pool/b@hbw",
                                          rule_find("pool.limit"));

        result.verdict = verdict;
        result.failure = verdict == VERDICT_FAIL ? FAILURE_WRONG_RESULT : FAILURE_NONE;
        results_add(entry, &result);
    }
    return results;
}

PARSER_TARGET
{
    struct baseline baseline = { 0 };
    struct baseline again = { 0 };
    char *error = NULL;

    if (baseline_parse("input", text, &baseline, &error)) {
        struct results results = some_results();
        struct text rewritten = { 0 };

        baseline_apply(&baseline, &results);
        baseline_rewrite(&rewritten, &baseline, &results);
        REQUIRE(baseline_parse("rewritten", rewritten.bytes, &again, &error));
        text_free(&rewritten);
        results_free(&results);
    }
    baseline_free(&again);
    baseline_free(&baseline);
    free(error);
}
