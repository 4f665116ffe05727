/* Properties that hold for any results, tried on seeded random ones full of hostile bytes. */
#include "harness/base/child.h"
#include "harness/base/escape.h"
#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/path.h"
#include "harness/report/baseline.h"
#include "harness/report/json.h"
#include "harness/report/stored.h"
#include "harness/report/writers.h"
#include "harness/shared/random.h"
#include "suites/self/unit.h"

#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 200, TOOL_SECONDS = 600 };

static char *hostile_string(struct random *random)
{
    static const char *const pieces[] = {
        "\"", "'",  "<",   "]]>",  "&",    "</script>", "\\",           "#",        " ",
        "\n", "\r", "\t",  "\033", "\xff", "\xc0\x80",  "\xed\xa0\x80", "\xc3\xa9", "*",
        "[",  "]",  "all", ":",    "@",    "%s",        "\xef\xbf\xbf", "...",      "{",
    };
    struct text text = { 0 };

    for (uint64_t left = 1 + random_below(random, 6); left > 0; left--)
        text_add(&text, pieces[random_below(random, COUNT_OF(pieces))]);
    return text_take(&text);
}

static void fill(void *object, const struct json_shape *shape, struct random *random)
{
    for (const struct shape_member *member = shape->members; member->key != NULL; member++)
        if (member->type == MEMBER_TEXT && shape_string(member, object) == NULL &&
            random_below(random, 3) > 0)
            *(char **)((char *)object + member->offset) = hostile_string(random);
}

static char *hostile_name(struct random *random, size_t number, size_t setting)
{
    char *start = hostile_string(random);
    char *name = random_below(random, 2)
                     ? format_string("%s/%zu@%zu", start, number, setting)
                     : format_string("t/%zu/%zu@%zu", number / 4, number, setting);

    free(start);
    return name;
}

static struct results random_results(uint64_t seed)
{
    static const enum verdict verdicts[] = { VERDICT_FAIL, VERDICT_FAIL, VERDICT_FAIL,
                                             VERDICT_PASS, VERDICT_NOTE, VERDICT_SKIP };
    struct random random = { seed };
    struct results results = { .seed = random_next(&random) };

    for (size_t s = 1 + random_below(&random, 6); s > 0; s--) {
        struct subject_results *subject = APPEND(results.subjects, results.subject_count);

        subject->name = hostile_name(&random, s, 0);
        fill(subject, &subject_shape, &random);
        if (s != 2) {
            free(subject->unjudged);
            subject->unjudged = NULL;
        }
        for (size_t i = 0; i < 12 && subject->unjudged == NULL; i++) {
            struct result *result = APPEND(subject->results, subject->result_count);

            result->case_name = hostile_name(&random, i, i % 2);
            result->rule = i < 9 ? xstrdup(rule_at(i / 3)->id) : hostile_name(&random, i + 12, 0);
            result->verdict = verdicts[random_below(&random, COUNT_OF(verdicts))];
            fill(result, &result_shape, &random);
        }
    }
    return results;
}

static char *written(results_writer *write, const struct results *results, bool verbose)
{
    struct text text = { 0 };

    write(&text, results, (struct style){ .verbose = verbose });
    return text_take(&text);
}

static size_t occurrences(const char *string, const char *part)
{
    size_t count = 0;

    for (; (string = strstr(string, part)) != NULL; string++)
        count++;
    return count;
}

UNIT_TEST(every_format_is_printable_utf8)
{
    static results_writer *const writers[] = { write_text, write_json, write_tap, write_junit,
                                               write_html };

    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        struct results results = random_results(seed);
        results_writer *write = writers[seed % COUNT_OF(writers)];
        char *document = written(write, &results, seed % 2);
        char *clean = printable(document);

        CU_ASSERT_STRING_EQUAL(document, clean);
        CU_ASSERT(write != write_html || occurrences(document, "</script") == 2);
        free(clean);
        free(document);
        results_free(&results);
    }
}

/* Runs `command` on the documents for several seeds, and gives its output. */
static char *tool_says(const char *command, results_writer *write)
{
    char *folder = path_make_scratch();
    struct strings argv = { 0 };
    struct text output = { 0 };
    char *error = NULL;

    strings_add(&argv, "sh");
    strings_add(&argv, "-c");
    strings_add(&argv, command);
    strings_add(&argv, "sh");
    for (uint64_t seed = 0; seed < 10; seed++) {
        struct results results = random_results(seed);
        char *document = written(write, &results, false);

        strings_printf(&argv, "%s/%zu", folder, argv.count);
        CU_ASSERT(file_replace(argv.items[argv.count - 1], document, strlen(document), &error));
        free(document);
        results_free(&results);
    }
    child_capture(argv.items, TOOL_SECONDS, &output);
    path_remove_tree(folder);
    strings_free(&argv);
    free(folder);
    return text_take(&output);
}

UNIT_TEST(xmllint_accepts_any_junit)
{
    char *output = tool_says("xmllint --noout \"$@\" && echo valid", write_junit);

    CU_ASSERT_STRING_EQUAL(output, "valid\n");
    free(output);
}

UNIT_TEST(prove_parses_any_tap)
{
    char *const version[] = { (char[]){ "prove" }, (char[]){ "--version" }, NULL };
    AUTO_TEXT struct text said = { 0 };

    if (child_capture(version, 60, &said) != 0)
        unit_skip("prove is not installed");

    char *output = tool_says("prove -e cat \"$@\"", write_tap);
    CU_ASSERT_PTR_NOT_NULL(strstr(output, "Files=10,"));
    CU_ASSERT_PTR_NULL(strstr(output, "Parse errors"));
    free(output);
}

UNIT_TEST(json_reads_back_and_damaged_json_is_read_or_refused)
{
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        struct random random = { seed };
        struct results results = random_results(seed);
        char *json = written(write_json, &results, false);
        struct stored stored;
        char *error = NULL;

        CU_ASSERT_FATAL(stored_read("file", json_from_text("file", json, &error), &stored, &error));
        char *again = written(write_json, &stored.results, false);
        CU_ASSERT_STRING_EQUAL(json, again);
        results_free(&stored.results);

        json[random_below(&random, strlen(json))] = "x1\"[{"[random_below(&random, 5)];
        CU_ASSERT(stored_read("file", json_from_text("file", json, &error), &stored, &error) ||
                  starts_with(error, "file"));
        results_free(&stored.results);
        results_free(&results);
        free(error);
        free(again);
        free(json);
    }
}

static struct baseline rewritten(const struct baseline *old, const struct results *results)
{
    struct text text = { 0 };
    struct baseline baseline;
    char *error = NULL;

    baseline_rewrite(&text, old, results);
    CU_ASSERT_FATAL(baseline_parse("file", text.bytes, &baseline, &error));
    text_free(&text);
    return baseline;
}

static bool is_as_expected(const struct baseline *baseline, struct results *results)
{
    baseline_apply(baseline, results);
    return results_exit_status(results) == EXIT_AS_EXPECTED && results->stale.count == 0;
}

UNIT_TEST(a_written_baseline_notices_any_one_change_and_can_follow_it)
{
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        struct results results = random_results(seed);
        struct baseline first = rewritten(&(struct baseline){ 0 }, &results);
        struct result *changed = &results.subjects[results.subject_count - 1].results[seed % 12];

        CU_ASSERT(is_as_expected(&first, &results));
        changed->verdict = changed->verdict == VERDICT_FAIL ? VERDICT_PASS : VERDICT_FAIL;
        CU_ASSERT(!is_as_expected(&first, &results));

        struct baseline second = rewritten(&first, &results);
        CU_ASSERT(is_as_expected(&second, &results));
        baseline_free(&first);
        baseline_free(&second);
        results_free(&results);
    }
}

UNIT_TEST(any_text_is_a_baseline_or_refused_by_line)
{
    struct results results = random_results(0);

    for (uint64_t seed = 0; seed < 10UL * ROUNDS; seed++) {
        struct random random = { seed };
        char *text = hostile_string(&random);
        struct baseline baseline;
        char *error = NULL;

        if (baseline_parse("file", text, &baseline, &error))
            baseline_apply(&baseline, &results);
        else
            CU_ASSERT(starts_with(error, "file:"));
        baseline_free(&baseline);
        free(error);
        free(text);
    }
    results_free(&results);
}
