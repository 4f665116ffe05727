/* The report for people: what needs their attention, and then the summary. */
#include "harness/base/memory.h"
#include "harness/output/layout.h"
#include "harness/report/evidence.h"
#include "harness/report/summary.h"

enum { SIMILAR_CASES_NAMED = 2, GROUPS_PER_RULE = 20 };

struct text_report {
    struct text *out;
    struct style style;
    bool each_signature_once; /* Rather than once for each subject. */
    struct names shown;
    bool program_withheld;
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

/* Cases with the same signature: one is shown, and the rest are named. */
struct failure_group {
    const struct result *shown;
    struct strings others;
};

/* Where the rule does not say what went wrong, only the place and the symptom do. */
static char *signature_of(const struct result *result)
{
    /* A shrunk scenario already stands for all that share its cause. */
    if (result->scenario != NULL)
        return format_string("%s", result->case_name);

    const struct rule *rule = rule_find(result->rule);
    const bool by_symptom = rule == NULL || rule->has_no_case || result->verdict == VERDICT_BROKEN;

    return format_string("%s %d %d %s %s", result->rule, (int)result->verdict, (int)result->failure,
                         by_symptom && result->where ? result->where : "",
                         by_symptom ? evidence_gist(result) : "");
}

static void add_group(struct text_report *page, const struct subject_results *subject,
                      struct failure_group *group)
{
    AUTO_TEXT struct text others = { 0 };

    add_heading(page, group->shown);
    text_add(page->out, "\n");
    if (group->shown->standing == STANDING_FIXED) {
        layout_field(page->out, "subject", subject->name);
        layout_field(page->out, "rule", group->shown->rule);
        layout_field(page->out, "baseline", group->shown->baseline_reason);
    } else {
        evidence_add(page->out, subject, group->shown, false);
    }
    layout_list(&others, &group->others, SIMILAR_CASES_NAMED);
    layout_field(page->out, "likewise", others.bytes);
    text_add(page->out, "\n");
    page->program_withheld |= group->shown->program != NULL;
}

static bool is_repetition(struct text_report *page, const char *signature)
{
    const size_t seen = page->shown.list.count;

    return page->each_signature_once && names_add(&page->shown, signature) < seen;
}

static void add_rule(struct text_report *page, const struct subject_results *subject,
                     const struct rule_tally *rule)
{
    struct failure_group groups[GROUPS_PER_RULE] = { 0 };
    AUTO_NAMES struct names signatures = { 0 };

    for (size_t i = 0; i < rule->result_count; i++) {
        const struct result *result = rule->results[i];
        if (!needs_attention(result))
            continue;

        AUTO_FREE char *signature = signature_of(result);
        const size_t number = names_add(&signatures, signature);
        struct failure_group *group =
            &groups[number < GROUPS_PER_RULE ? number : GROUPS_PER_RULE - 1];
        if (group->shown == NULL)
            group->shown = result;
        else
            strings_add(&group->others, result->case_name);
    }
    for (size_t i = 0; i < GROUPS_PER_RULE && groups[i].shown != NULL; i++) {
        if (!is_repetition(page, signatures.list.items[i]))
            add_group(page, subject, &groups[i]);
        strings_free(&groups[i].others);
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
        .each_signature_once = results->subject_count > FEW_SUBJECTS && !against_earlier,
    };

    for (size_t s = 0; s < results->subject_count; s++) {
        const struct subject_results *subject = &results->subjects[s];

        if (style.verbose) {
            add_everything(&page, subject);
            continue;
        }
        for (size_t i = 0; i < tallies[s].rule_count; i++)
            add_rule(&page, subject, &tallies[s].rules[i]);
        if (results->compared_with != NULL)
            add_changes(&page, subject);
        else if (subject->result_count == 1 && !needs_attention(&subject->results[0]))
            add_everything(&page, subject); /* Whoever asks for one case wants to see it. */
    }
    if (page.program_withheld)
        text_add(out, "--verbose adds plain C programs that show these failures.\n\n");
    summary_add(out, results, tallies, style);
    tallies_free(tallies, results);
    names_free(&page.shown);
}
