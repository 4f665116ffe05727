/* TAP 13. prove rejects a stream that calls itself 14. */
#include "harness/base/escape.h"
#include "harness/base/memory.h"
#include "harness/output/layout.h"
#include "harness/report/evidence.h"
#include "harness/report/json.h"
#include "harness/report/writers.h"

#include <inttypes.h>

/* A bare # would start a directive. */
static void add_description(struct text *out, const char *string)
{
    AUTO_FREE char *clean = printable_name(string);

    for (const char *at = clean; *at != '\0'; at++) {
        text_add(out, *at == '#' || *at == '\\' ? "\\" : "");
        text_add_bytes(out, at, 1);
    }
}

/* A double-quoted scalar on one line is the form that every TAP reader's YAML understands. */
static void add_detail(struct text *out, const char *key, const char *value)
{
    if (value == NULL)
        return;

    AUTO_FREE char *clean = printable(value);
    text_printf(out, "  %s: \"", key);
    for (const char *at = clean; *at != '\0'; at++) {
        if (*at == '\n' || *at == '\t')
            text_add(out, *at == '\n' ? "\\n" : "\\t");
        else
            text_printf(out, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
    }
    text_add(out, "\"\n");
}

static void add_details(struct text *out, const struct result *result)
{
    const struct rule *rule = rule_find(result->rule);

    text_add(out, "  ---\n");
    add_detail(out, "verdict", verdict_names[result->verdict]);
    add_detail(out, "message",
               result->standing == STANDING_FIXED ? "passed, but the baseline expects a failure"
               : rule != NULL                     ? rule->statement
                                                  : NULL);
    add_detail(out, "strength", strength_names[result->strength]);
    if (result->failure != FAILURE_NONE)
        add_detail(out, "failure", failure_names[result->failure]);
    if (rule != NULL) {
        add_detail(out, "section", rule->section);
        add_detail(out, "reasoning", rule->reasoning);
    }
    for (const struct shape_member *member = result_shape.members; member->key != NULL; member++)
        if (member->type == MEMBER_TEXT && member->offset != offsetof(struct result, program))
            add_detail(out, member->key, shape_string(member, result));
    for (const struct shape_member *member = result_shape.members; member->key != NULL; member++) {
        AUTO_FREE char *lines = shape_lines(member, result);

        add_detail(out, member->key, lines);
    }
    text_add(out, "  ...\n");
}

static void add_point(struct text *out, size_t number, const char *subject,
                      const struct result *result)
{
    /* prove lets a TODO that passes through, so an unexpected pass is a plain "not ok". */
    const bool ok = result->verdict != VERDICT_FAIL && result->verdict != VERDICT_BROKEN &&
                    result->standing != STANDING_FIXED;

    text_printf(out, "%s %zu - ", ok ? "ok" : "not ok", number);
    add_description(out, subject);
    text_add(out, ": ");
    add_description(out, result->case_name);
    if (result->standing == STANDING_KNOWN) {
        text_add(out, " # TODO ");
        add_description(out, result->baseline_reason ? result->baseline_reason : "known");
    } else if (result->verdict == VERDICT_SKIP) {
        text_add(out, " # SKIP ");
        add_description(out, evidence_gist(result));
    }
    text_add(out, "\n");
    if (!ok || result->verdict == VERDICT_NOTE)
        add_details(out, result);
}

static void add_comment(struct text *out, const char *subject, const char *label, const char *fact)
{
    if (fact == NULL)
        return;

    AUTO_FREE char *line = format_string("%s: %s: %s", subject, label, fact);
    AUTO_FREE char *clean = printable_name(line);
    text_printf(out, "# %s\n", clean);
}

void write_tap(struct text *out, const struct results *results, struct style style)
{
    AUTO_TEXT struct text points = { 0 };
    size_t count = 0;

    (void)style;
    for (size_t s = 0; s < results->subject_count; s++) {
        const struct subject_results *subject = &results->subjects[s];

        add_comment(&points, subject->name, "memkind", subject->memkind);
        for (size_t i = 0; i < subject->limits.count; i++)
            add_comment(&points, subject->name, "limit", subject->limits.items[i]);
        if (subject->unjudged != NULL) {
            const struct result stand_in = evidence_of_unjudged(subject);

            add_point(&points, ++count, subject->name, &stand_in);
        }
        for (size_t i = 0; i < subject->result_count; i++)
            add_point(&points, ++count, subject->name, &subject->results[i]);
    }
    text_printf(out, "TAP version 13\n1..%zu%s\n# seed %" PRIu64 "\n", count,
                count == 0 ? " # SKIP no case was run" : "", results->seed);
    text_add(out, text_string(&points));
    if (results->interrupted)
        text_add(out, "Bail out! The run was interrupted.\n");
}
