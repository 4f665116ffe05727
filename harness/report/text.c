/* The report for people: what needs their attention, and then the summary. */
#include "harness/base/memory.h"
#include "harness/output/layout.h"
#include "harness/report/cause.h"
#include "harness/report/evidence.h"
#include "harness/report/summary.h"

#include <string.h>

enum { SIMILAR_CASES_NAMED = 2, GROUPS_PER_RULE = 20 };

struct text_report {
    struct text *out;
    struct style style;
    bool each_kind_once; /* Rather than once for each subject. */
    struct names shown;
    bool program_withheld;
    bool can_debug;
};

static void add_heading(struct text_report *page, const struct result *result)
{
    static const struct heading {
        const char *word;
        enum colour colour;
    } by_verdict[] = {
        [VERDICT_PASS] = { "PASS", COLOUR_GREEN },   [VERDICT_FAIL] = { "FAIL", COLOUR_RED },
        [VERDICT_NOTE] = { "NOTE", COLOUR_BOLD },    [VERDICT_SKIP] = { "SKIP", COLOUR_YELLOW },
        [VERDICT_BROKEN] = { "BROKEN", COLOUR_RED },
    }, by_standing[] = {
        [STANDING_KNOWN] = { "KNOWN FAILURE", COLOUR_YELLOW },
        [STANDING_FIXED] = { "UNEXPECTED PASS", COLOUR_RED },
    };
    const struct heading heading = result->standing == STANDING_UNLISTED
                                       ? by_verdict[result->verdict]
                                       : by_standing[result->standing];

    layout_coloured(page->out, page->style.colour, heading.colour, heading.word);
    text_add(page->out, " ");
    layout_name(page->out, result->case_name);
    if (result->verdict == VERDICT_FAIL && result->failure > FAILURE_WRONG_RESULT)
        text_printf(page->out, " (%s)", failure_names[result->failure]);
}

static bool needs_attention(const struct result *result)
{
    return result->verdict == VERDICT_BROKEN || result_is_unexpected(result);
}

static void add_one_line(struct text_report *page, const struct result *result)
{
    const char *gist = evidence_gist(result);

    add_heading(page, result);
    if (result->was != NULL) {
        text_add(page->out, " (was ");
        layout_name(page->out, result->was);
        text_add(page->out, ")");
    }
    if (*gist != '\0')
        text_add(page->out, ": ");
    layout_name(page->out, gist);
    text_add(page->out, "\n");
}

static void add_subject_line(struct text_report *page, const char *lead, const char *name)
{
    text_add(page->out, lead);
    layout_coloured(page->out, page->style.colour, COLOUR_BOLD, name);
    text_add(page->out, ":\n");
}

static void add_everything(struct text_report *page, const struct subject_results *subject)
{
    if (subject->result_count == 0)
        return;
    add_subject_line(page, "Cases of ", subject->name);
    for (size_t i = 0; i < subject->result_count; i++)
        add_one_line(page, &subject->results[i]);
    text_add(page->out, "\n");

    for (size_t i = 0; i < subject->result_count; i++) {
        const struct result *result = &subject->results[i];

        if (result->verdict != VERDICT_FAIL && !needs_attention(result))
            continue;
        add_heading(page, result);
        text_add(page->out, "\n");
        evidence_add(page->out, subject, result, true);
        text_add(page->out, "\n");
    }
}

static bool can_be_debugged(const struct subject_results *subject, const struct result *result)
{
    return result->verdict == VERDICT_FAIL && subject->compiler == NULL && result->replay != NULL &&
           !starts_with(result->replay, "ompact sweep") &&
           !starts_with(result->replay, "ompact run");
}

/* Shows the first result, and names the others that need attention. The number may be 0. */
static void add_group(struct text_report *page, const struct subject_results *subject,
                      const struct result *const *group, size_t count, size_t number)
{
    AUTO_STRINGS struct strings names = { 0 };
    AUTO_TEXT struct text others = { 0 };

    add_heading(page, group[0]);
    text_add(page->out, "\n");
    if (number > 0)
        layout_printf(page->out, "cause", "%zu", number);
    if (group[0]->standing == STANDING_FIXED) {
        layout_field(page->out, "subject", subject->name);
        layout_field(page->out, "rule", group[0]->rule);
        layout_field(page->out, "baseline", group[0]->baseline_reason);
    } else {
        evidence_add(page->out, subject, group[0], false);
    }
    for (size_t i = 1; i < count; i++)
        if (needs_attention(group[i]))
            strings_add(&names, group[i]->case_name);
    layout_list(&others, &names, SIMILAR_CASES_NAMED);
    layout_field(page->out, "likewise", others.bytes);
    text_add(page->out, "\n");
    page->can_debug |= can_be_debugged(subject, group[0]);
    page->program_withheld |= group[0]->program != NULL;
}

/* Among many subjects, each rule is shown once for each way in which it fails. */
static bool is_repetition(struct text_report *page, const struct result *result)
{
    AUTO_FREE char *kind =
        format_string("%s %d %d", result->rule, (int)result->verdict, (int)result->failure);

    return page->each_kind_once && !names_add_new(&page->shown, kind);
}

static void add_causes(struct text_report *page, const struct subject_results *subject)
{
    struct causes causes = causes_of(subject);

    for (size_t i = 0; i < causes.count; i++) {
        const struct cause *cause = &causes.items[i];

        if (needs_attention(cause->failures[0]) && !is_repetition(page, cause->failures[0]))
            add_group(page, subject, cause->failures, cause->failure_count,
                      page->each_kind_once ? 0 : i + 1);
    }
    causes_free(&causes);
}

static const char *reason_of(const struct result *result)
{
    return result->verdict == VERDICT_BROKEN ? evidence_gist(result) : "";
}

/* Our own breakage, or the passes that a baseline did not expect. */
static void add_surprises(struct text_report *page, const struct subject_results *subject,
                          const struct rule_tally *rule, enum verdict verdict)
{
    AUTO_FREE const struct result **group =
        xcalloc(rule->result_count, sizeof(const struct result *));
    AUTO_NAMES struct names reasons = { 0 };

    for (size_t i = 0; i < rule->result_count; i++)
        if (rule->results[i]->verdict == verdict && needs_attention(rule->results[i]))
            names_add(&reasons, reason_of(rule->results[i]));
    for (size_t r = 0; r < reasons.list.count && r < GROUPS_PER_RULE; r++) {
        size_t count = 0;

        for (size_t i = 0; i < rule->result_count; i++)
            if (rule->results[i]->verdict == verdict && needs_attention(rule->results[i]) &&
                strcmp(reason_of(rule->results[i]), reasons.list.items[r]) == 0)
                group[count++] = rule->results[i];
        if (count > 0 && !is_repetition(page, group[0]))
            add_group(page, subject, group, count, 0);
    }
}

static void add_changes(struct text_report *page, const struct subject_results *subject)
{
    size_t changes = 0;

    add_subject_line(page, "Changes in ", subject->name);
    for (size_t i = 0; i < subject->result_count; i++) {
        if (subject->results[i].was != NULL) {
            add_one_line(page, &subject->results[i]);
            changes++;
        }
    }
    text_add(page->out, changes ? "\n" : "No verdict has changed.\n\n");
}

void write_text(struct text *out, const struct results *results, struct style style)
{
    const bool against_earlier = results->baseline != NULL || results->compared_with != NULL;
    struct tally *tallies = tallies_of(results);
    struct text_report page = {
        .out = out,
        .style = style,
        .each_kind_once = results->subject_count > FEW_SUBJECTS && !against_earlier,
    };

    for (size_t s = 0; s < results->subject_count; s++) {
        const struct subject_results *subject = &results->subjects[s];

        if (style.verbose) {
            add_everything(&page, subject);
            continue;
        }
        if (!style.brief)
            add_causes(&page, subject);
        for (size_t i = 0; i < tallies[s].rule_count; i++) {
            add_surprises(&page, subject, &tallies[s].rules[i], VERDICT_PASS);
            add_surprises(&page, subject, &tallies[s].rules[i], VERDICT_BROKEN);
        }
        if (results->compared_with != NULL)
            add_changes(&page, subject);
        else if (subject->result_count == 1 && !needs_attention(&subject->results[0]))
            add_everything(&page, subject); /* Whoever asks for one case wants to see it. */
    }
    if (page.can_debug)
        text_printf(out,
                    "Add --gdb to a replay command to stop at its failure in the debugger.\n%s",
                    page.program_withheld ? "" : "\n");
    if (page.program_withheld)
        text_add(out, "--verbose adds plain C programs that show these failures.\n\n");
    summary_add(out, results, tallies, style);
    tallies_free(tallies, results);
    names_free(&page.shown);
}
