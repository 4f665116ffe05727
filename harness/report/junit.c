/* JUnit XML. GitLab drops a test whose name is taken, and shows only the text of a failure. */
#include "harness/base/escape.h"
#include "harness/base/memory.h"
#include "harness/output/layout.h"
#include "harness/output/string_set.h"
#include "harness/report/evidence.h"
#include "harness/report/json.h"
#include "harness/report/writers.h"

#include <inttypes.h>
#include <stdlib.h>

enum element { ELEMENT_OUTPUT, ELEMENT_FAILURE, ELEMENT_ERROR, ELEMENT_SKIPPED, ELEMENT_COUNT };

static const char *const element_names[] = { "system-out", "failure", "error", "skipped" };

struct counts {
    size_t tests;
    size_t with[ELEMENT_COUNT];
};

static void add_attribute(struct text *out, const char *name, const char *value)
{
    AUTO_FREE char *line = printable_name(value);

    text_printf(out, " %s=\"", name);
    text_add_markup(out, line);
    text_add(out, "\"");
}

/* The name, numbered if it is taken. It lives as long as `taken` does. */
static const char *unique_name(struct names *taken, const char *wanted)
{
    char *name = printable_name(wanted);

    while (!names_add_new(taken, name)) {
        char *numbered = format_string("%s (%zu)", name, taken->list.count + 1);

        free(name);
        name = numbered;
    }
    free(name);
    return taken->list.items[taken->list.count - 1];
}

/* JUnit has no expected failure. As a skip it neither turns CI red nor counts as a pass. */
static enum element element_of(const struct result *result)
{
    if (result->verdict == VERDICT_BROKEN)
        return ELEMENT_ERROR;
    if (result_is_unexpected(result))
        return ELEMENT_FAILURE;
    if (result->verdict == VERDICT_SKIP || result->verdict == VERDICT_FAIL)
        return ELEMENT_SKIPPED;
    return ELEMENT_OUTPUT;
}

static char *message_of(const struct result *result)
{
    if (result->standing == STANDING_UNLISTED)
        return format_string("%s: %s", result->rule, evidence_gist(result));
    return format_string("%s: %s",
                         result->standing == STANDING_KNOWN ? "known failure" : "unexpected pass",
                         result->baseline_reason ? result->baseline_reason : result->rule);
}

static void add_element(struct text *out, const struct subject_results *subject,
                        const struct result *result)
{
    const enum element element = element_of(result);
    AUTO_FREE char *message = message_of(result);
    AUTO_TEXT struct text body = { 0 };

    if (element == ELEMENT_OUTPUT)
        text_printf(&body, "note: %s", message);
    else if (result->verdict != VERDICT_SKIP)
        evidence_add(&body, subject, result, element == ELEMENT_FAILURE);
    else
        text_add(&body, evidence_gist(result));

    text_printf(out, "      <%s", element_names[element]);
    if (element != ELEMENT_OUTPUT)
        add_attribute(out, "message", message);
    if (element == ELEMENT_FAILURE && result->failure != FAILURE_NONE)
        add_attribute(out, "type", failure_names[result->failure]);
    text_add(out, ">");
    text_add_markup(out, text_string(&body));
    text_printf(out, "</%s>\n", element_names[element]);
}

struct suite {
    const struct subject_results *subject;
    const char *name;
    bool qualify_names; /* With the subject's: some readers tell tests apart by name alone. */
    struct names case_names;
    struct counts counts;
    struct text cases;
};

static void add_case(struct suite *suite, const struct result *result)
{
    AUTO_FREE char *name = suite->qualify_names
                               ? format_string("%s: %s", suite->name, result->case_name)
                               : format_string("%s", result->case_name);

    text_add(&suite->cases, "    <testcase");
    add_attribute(&suite->cases, "classname", suite->name);
    add_attribute(&suite->cases, "name", unique_name(&suite->case_names, name));
    if (result->verdict == VERDICT_PASS && !result_is_unexpected(result)) {
        text_add(&suite->cases, "/>\n");
    } else {
        text_add(&suite->cases, ">\n");
        add_element(&suite->cases, suite->subject, result);
        text_add(&suite->cases, "    </testcase>\n");
    }
    suite->counts.tests++;
    suite->counts.with[element_of(result)]++;
}

static void add_counts(struct text *out, const struct counts *counts)
{
    text_printf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"", counts->tests,
                counts->with[ELEMENT_FAILURE], counts->with[ELEMENT_ERROR]);
}

static void add_properties(struct text *out, const struct subject_results *subject, uint64_t seed)
{
    text_printf(out, "    <properties>\n      <property name=\"seed\" value=\"%" PRIu64 "\"/>\n",
                seed);
    for (const struct shape_member *member = subject_shape.members; member->key != NULL; member++) {
        if (shape_string(member, subject) == NULL)
            continue;
        text_printf(out, "      <property name=\"%s\"", member->key);
        add_attribute(out, "value", shape_string(member, subject));
        text_add(out, "/>\n");
    }
    for (size_t i = 0; i < subject->env.count; i++) {
        text_add(out, "      <property name=\"env\"");
        add_attribute(out, "value", subject->env.items[i]);
        text_add(out, "/>\n");
    }
    text_add(out, "    </properties>\n");
}

static void add_suite(struct text *out, struct suite *suite, const struct results *results)
{
    if (suite->subject->unjudged != NULL) {
        const struct result stand_in = evidence_of_unjudged(suite->subject);

        add_case(suite, &stand_in);
    }
    for (size_t i = 0; i < suite->subject->result_count; i++)
        add_case(suite, &suite->subject->results[i]);
    if (results->interrupted)
        add_case(suite, &(struct result){ .case_name = (char[]){ "the rest" },
                                          .rule = (char[]){ "run" },
                                          .verdict = VERDICT_BROKEN,
                                          .reason = (char[]){ "the run was interrupted" } });

    text_add(out, "  <testsuite");
    add_attribute(out, "name", suite->name);
    add_counts(out, &suite->counts);
    /* The schema of Jenkins xUnit allows this count here, but not on the root. */
    text_printf(out, " skipped=\"%zu\">\n", suite->counts.with[ELEMENT_SKIPPED]);
    add_properties(out, suite->subject, results->seed);
    text_add(out, text_string(&suite->cases));
    text_add(out, "  </testsuite>\n");
    text_free(&suite->cases);
    names_free(&suite->case_names);
}

void write_junit(struct text *out, const struct results *results, struct style style)
{
    AUTO_NAMES struct names suite_names = { 0 };
    struct counts total = { 0 };
    AUTO_TEXT struct text suites = { 0 };

    (void)style;
    for (size_t s = 0; s < results->subject_count; s++) {
        struct suite suite = {
            .subject = &results->subjects[s],
            .name = unique_name(&suite_names, results->subjects[s].name),
            .qualify_names = results->subject_count > 1,
        };

        add_suite(&suites, &suite, results);
        total.tests += suite.counts.tests;
        for (size_t i = 0; i < ELEMENT_COUNT; i++)
            total.with[i] += suite.counts.with[i];
    }
    text_add(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"ompact\"");
    add_counts(out, &total);
    text_add(out, ">\n");
    text_add(out, text_string(&suites));
    text_add(out, "</testsuites>\n");
}
