/* One self-contained page: a card for each subject, and the matrix. */
#include "harness/base/embed.h"
#include "harness/base/memory.h"
#include "harness/output/layout.h"
#include "harness/report/cause.h"
#include "harness/report/html/matrix.h"
#include "harness/report/summary.h"

EMBED_TEXT(results_style, "harness/report/html/page.css");
EMBED_TEXT(matrix_style, "harness/report/html/matrix.css");
EMBED_TEXT(evidence_style, "harness/report/html/evidence.css");
EMBED_TEXT(matrix_script, "harness/report/html/page.js");
EMBED_TEXT(matrix_controls, "harness/report/html/controls.html");

static void add_fact(struct text *out, const char *label, const char *value)
{
    if (value == NULL)
        return;
    text_printf(out, "<dt>%s</dt>", label);
    add_between(out, "<dd>", value, "</dd>");
}

static void add_listed_fact(struct text *out, const char *label, const struct strings *items)
{
    AUTO_FREE char *list = strings_join(items, ", ");

    add_fact(out, label, list);
}

static void add_scores(struct text *out, const struct tally *tally)
{
    const size_t *rules = tally->outcomes;

    text_printf(out,
                "<p class=\"scores\"><span><b>%zu</b> must rule%s broken</span> "
                "<span><b>%zu</b> defect%s</span> <span><b>%zu</b> held</span> "
                "<span><b>%zu</b> not judged</span></p>\n<div class=\"bar\" aria-hidden=\"true\">",
                rules[OUTCOME_VIOLATED], plural(rules[OUTCOME_VIOLATED]), rules[OUTCOME_DEFECT],
                plural(rules[OUTCOME_DEFECT]), rules[OUTCOME_HELD], rules[OUTCOME_UNJUDGED]);
    for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        if (rules[outcome] > 0)
            text_printf(out, "<i class=\"%s\" style=\"flex:%zu\"></i>", outcome_class(outcome),
                        rules[outcome]);
    text_add(out, "</div>\n");
}

static void add_card(struct text *out, const struct matrix *matrix, size_t s)
{
    const struct subject_results *subject = &matrix->results->subjects[s];
    const struct tally *tally = &matrix->tallies[s];
    AUTO_STRINGS struct strings not_run = tally_rules_not_run(tally, subject, matrix->results);
    AUTO_TEXT struct text cases = { 0 };

    text_printf(out, "<article id=\"subject-%zu\">", s + 1);
    add_between(out, "<h3>", matrix->labels.items[s], "</h3>");
    if (subject->unjudged != NULL) {
        add_between(out, "<p>Not judged: ", subject->unjudged, "</p>");
    } else {
        const char *version = subject->release ? subject->release : subject->version;
        AUTO_FREE char *conformance = summary_conformance(subject, tally);

        add_between(out, "<p class=\"quiet\">", or_empty(version), "");
        if (subject->spec != NULL)
            add_between(out, version ? " · OpenMP " : "OpenMP ", subject->spec, "");
        text_add(out, "</p>");
        if (conformance != NULL)
            add_between(out, "<p>Verdict: ", conformance, ".</p>");
        add_scores(out, tally);
        tally_add_case_counts(&cases, tally);
    }
    text_add(out, "<details><summary>Identity and limits</summary><dl>");
    add_fact(out, "name", subject->name);
    add_fact(out, "path", subject->path);
    add_fact(out, "version", subject->version);
    add_fact(out, "claims", subject->claims);
    add_fact(out, "build id", subject->build_id);
    add_fact(out, "host", subject->host);
    add_fact(out, "compiler", subject->compiler);
    add_listed_fact(out, "env", &subject->env);
    add_fact(out, "memkind", subject->memkind);
    add_listed_fact(out, "settings", &tally->settings.list);
    add_fact(out, "cases", cases.bytes);
    add_listed_fact(out, "not run", &not_run);
    add_listed_fact(out, "limits", &subject->limits);
    add_listed_fact(out, "lacks", &subject->missing);
    text_add(out, "</dl></details></article>\n");
}

static void add_cards(struct text *out, const struct matrix *matrix)
{
    text_add(out, "<h2>Subjects</h2>\n<div class=\"cards\">\n");
    for (size_t s = 0; s < matrix->results->subject_count; s++)
        add_card(out, matrix, s);
    text_add(out, "</div>\n<p class=\"quiet\">A language model derived the rules from the "
                  "specification, which has the last word.</p>\n");
}

static void add_causes(struct text *out, const struct matrix *matrix, size_t s)
{
    struct causes causes = causes_of(&matrix->results->subjects[s]);

    if (causes.count == 0)
        return;
    add_between(out, "<h2>What is wrong with ", matrix->labels.items[s],
                "</h2>\n<ol class=\"causes\">\n");
    for (size_t i = 0; i < causes.count; i++) {
        const struct cause *cause = &causes.items[i];
        const struct result *shown = cause->failures[0];
        AUTO_FREE char *description = cause_describe(cause);

        add_between(out, "<li><b>", shown->rule, "</b>: ");
        add_between(out, "", description, " ");
        add_between(out, "<small class=\"quiet\">", strength_names[shown->strength], " · ");
        add_between(out, "", shown->case_name, "");
        if (cause->failure_count > 1)
            text_printf(out, " and %zu more", cause->failure_count - 1);
        text_printf(out, "%s</small></li>\n", result_is_unexpected(shown) ? "" : " · known");
    }
    text_add(out, "</ol>\n");
    causes_free(&causes);
}

static void add_header(struct text *out, const struct matrix *matrix)
{
    const struct results *results = matrix->results;
    AUTO_TEXT struct text totals = { 0 };

    summary_add_totals(&totals, results, matrix->tallies);
    text_add(out, "<header><h1>OpenMP allocator conformance</h1>\n");
    text_printf(out, "<p class=\"quiet\">ompact %s · %zu subject%s · ", OMPACT_VERSION,
                results->subject_count, plural(results->subject_count));
    add_between(out, "", totals.bytes, "</p>\n");
    for (size_t i = 0; i < results->stale.count; i++)
        add_between(out, "<p class=\"warning\">Stale: ", results->stale.items[i], "</p>\n");
    text_add(out, "</header>\n");
}

void write_html(struct text *out, const struct results *results, struct style style)
{
    struct matrix matrix = matrix_of(results);
    const bool many = results->subject_count > FEW_SUBJECTS;

    (void)style;
    text_printf(out,
                "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                "<title>OpenMP allocator conformance</title>\n<style>\n%s%s%s</style>\n</head>\n"
                "<body class=\"%s\">\n",
                results_style, matrix_style, evidence_style, many ? "many" : "few");
    add_header(out, &matrix);
    text_add(out, "<main>\n");
    if (!many)
        add_cards(out, &matrix);
    for (size_t s = 0; !many && s < results->subject_count; s++)
        add_causes(out, &matrix, s);
    text_printf(out, "<h2>Rules</h2>\n%s<div class=\"scroller\">\n", matrix_controls);
    matrix_add(out, &matrix);
    text_add(out, "</div>\n");
    if (many)
        add_cards(out, &matrix);
    text_add(out, "</main>\n<script type=\"application/json\" id=\"data\">");
    matrix_add_data(out, &matrix);
    text_printf(out, "</script>\n<script>\n%s</script>\n</body>\n</html>\n", matrix_script);
    matrix_free(&matrix);
}
