#include "harness/report/summary.h"

#include "harness/base/memory.h"
#include "harness/output/layout.h"
#include "harness/report/cause.h"
#include "harness/report/evidence.h"

#include <inttypes.h>

enum { REASONS_SHOWN = 4, NAMES_SHOWN = 4, BROKEN_RULES_SHOWN = 40 };

static size_t names_shown(struct style style)
{
    return style.verbose ? SIZE_MAX : NAMES_SHOWN;
}

static void add_each(struct text *out, const char *label, const struct strings *items)
{
    for (size_t i = 0; i < items->count; i++)
        layout_field(out, i == 0 ? label : "", items->items[i]);
}

/* The items are freed. */
static void add_list(struct text *out, const char *label, struct strings *items, size_t most,
                     const char *remark)
{
    AUTO_TEXT struct text list = { 0 };

    layout_list(&list, items, most);
    if (items->count > 0)
        layout_printf(out, label, "%s%s%s", list.bytes, *remark ? ": " : "", remark);
    strings_free(items);
}

static bool nothing_was_judged(const struct tally *tally)
{
    return tally->outcomes[OUTCOME_UNJUDGED] == tally->rule_count;
}

static void add_headline(struct text *out, const struct subject_results *subject,
                         const struct tally *tally, struct style style)
{
    const size_t violated = tally->outcomes[OUTCOME_VIOLATED];
    const size_t defects = tally->outcomes[OUTCOME_DEFECT];
    const size_t held = tally->outcomes[OUTCOME_HELD];
    AUTO_TEXT struct text verdict = { 0 };
    enum colour colour = COLOUR_YELLOW;

    if (nothing_was_judged(tally)) {
        text_add(&verdict, "not judged");
    } else {
        text_printf(&verdict, "%zu must rule%s broken, %zu defect%s, %zu rule%s held", violated,
                    plural(violated), defects, plural(defects), held, plural(held));
        if (violated > 0 || defects == 0)
            colour = violated > 0 ? COLOUR_RED : COLOUR_GREEN;
    }
    layout_coloured(out, style.colour, COLOUR_BOLD, subject->name);
    text_add(out, ": ");
    layout_coloured(out, style.colour, colour, verdict.bytes);
    text_add(out, "\n");
}

char *summary_conformance(const struct subject_results *subject, const struct tally *tally)
{
    if (subject->spec == NULL || nothing_was_judged(tally))
        return NULL;
    if (tally->outcomes[OUTCOME_VIOLATED] == 0)
        return format_string("no breach of OpenMP %s was found in the rules that were judged",
                             subject->spec);
    return format_string("%sit does not conform to OpenMP %s",
                         subject->compiler ? "together with the compiler, " : "", subject->spec);
}

static void add_identity(struct text *out, const struct subject_results *subject,
                         const struct tally *tally)
{
    AUTO_TEXT struct text level = { 0 };

    layout_field(out, "path", subject->path);
    layout_field(out, "release", subject->release);
    layout_field(out, "version", subject->version);
    layout_field(out, "build id", subject->build_id);
    layout_field(out, "host", subject->host);
    layout_field(out, "compiler", subject->compiler);
    add_each(out, "env", &subject->env);
    layout_field(out, "memkind", subject->memkind);

    if (subject->spec == NULL || subject->unjudged != NULL)
        return;
    text_printf(&level, "OpenMP %s", subject->spec);
    if (tally->settings.list.count > 0)
        text_printf(&level, ", in setting%s ", plural(tally->settings.list.count));
    layout_list(&level, &tally->settings.list, NAMES_SHOWN);
    layout_field(out, "level", level.bytes);
    layout_field(out, "claims", subject->claims);
}

static void add_failed_rules(struct text *out, const char *label, const struct tally *tally,
                             enum outcome outcome, struct style style)
{
    struct strings ids = { 0 };

    for (size_t i = 0; i < tally->rule_count; i++) {
        const struct rule_tally *rule = &tally->rules[i];
        const bool stands_out = tally->known > 0 && rule->unexpected_failures > 0;

        if (rule->outcome == outcome)
            strings_printf(&ids, "%s%s", rule->id, stands_out ? " (new)" : "");
    }
    add_list(out, label, &ids, style.verbose ? SIZE_MAX : BROKEN_RULES_SHOWN, "");
}

/* Each stands under the limit that it met, or else the reason that its first case gave. */
static void add_unjudged_rules(struct text *out, const struct tally *tally, struct style style)
{
    AUTO_NAMES struct names reasons = { 0 };
    AUTO_FREE struct strings *ids = xcalloc(tally->rule_count, sizeof *ids);
    struct strings others = { 0 };

    for (size_t i = 0; i < tally->rule_count; i++) {
        const struct rule_tally *rule = &tally->rules[i];
        if (rule->outcome != OUTCOME_UNJUDGED)
            continue;

        const struct result *skip = rule->limited ? rule->limited : rule->results[0];
        const size_t number = names_add(&reasons, evidence_gist(skip));
        strings_add(style.verbose || number < REASONS_SHOWN ? &ids[number] : &others, rule->id);
    }
    for (size_t i = 0; i < reasons.list.count; i++) {
        add_list(out, i == 0 ? "unjudged" : "", &ids[i], names_shown(style), reasons.list.items[i]);
    }
    add_list(out, "", &others, NAMES_SHOWN, "for other reasons");
}

/* The numbers are the same with a baseline, whose known failures are left out. */
static void add_causes(struct text *out, const struct subject_results *subject)
{
    struct causes causes = causes_of(subject);
    const char *gap = "\n";

    for (size_t i = 0; i < causes.count; i++) {
        const struct result *shown = causes.items[i].failures[0];
        if (!result_is_unexpected(shown))
            continue;

        AUTO_FREE char *label =
            format_string("%2zu.%s", i + 1, shown->strength == STRENGTH_MUST ? " must" : "");
        AUTO_FREE char *description = cause_describe(&causes.items[i]);
        text_add(out, gap);
        layout_printf(out, label, "%s: %s", shown->rule, description);
        gap = "";
    }
    causes_free(&causes);
}

static void add_subject(struct text *out, const struct results *results,
                        const struct subject_results *subject, const struct tally *tally,
                        struct style style)
{
    add_headline(out, subject, tally, style);
    if (style.brief && subject->unjudged == NULL) {
        layout_field(out, "release", subject->release);
        layout_field(out, "memkind", subject->memkind);
        add_each(out, "limits", &subject->limits);
        add_causes(out, subject);
        return;
    }
    add_identity(out, subject, tally);
    if (subject->unjudged != NULL) {
        layout_field(out, "reason", subject->unjudged);
        return;
    }

    AUTO_FREE char *conformance = summary_conformance(subject, tally);
    layout_field(out, "verdict", conformance);

    AUTO_TEXT struct text cases = { 0 };
    tally_add_case_counts(&cases, tally);
    layout_field(out, "cases", cases.bytes);
    add_failed_rules(out, "broken", tally, OUTCOME_VIOLATED, style);
    add_failed_rules(out, "defects", tally, OUTCOME_DEFECT, style);
    add_unjudged_rules(out, tally, style);
    add_each(out, "limits", &subject->limits);

    struct strings not_run = tally_rules_not_run(tally, subject, results);
    add_list(out, "not run", &not_run, names_shown(style), "");

    AUTO_TEXT struct text missing = { 0 };
    layout_list(&missing, &subject->missing, style.verbose ? SIZE_MAX : 2);
    layout_field(out, "lacks", missing.bytes);
    add_causes(out, subject);
}

static void add_table(struct text *out, const struct results *results, const struct tally *tallies)
{
    text_add(out, "           ---------- rules -----------  ------ cases ------\n"
                  "  #  level broken defects held unjudged  passed failed other  subject\n");
    for (size_t s = 0; s < results->subject_count; s++) {
        const struct subject_results *subject = &results->subjects[s];
        const size_t *rules = tallies[s].outcomes;
        const size_t *cases = tallies[s].verdicts;
        AUTO_FREE char *level =
            printable_name(subject->spec && !subject->unjudged ? subject->spec : "-");

        text_printf(out, "%3zu  %-5s %6zu %7zu %4zu %8zu  %6zu %6zu %5zu  ", s + 1, level,
                    rules[OUTCOME_VIOLATED], rules[OUTCOME_DEFECT], rules[OUTCOME_HELD],
                    rules[OUTCOME_UNJUDGED], cases[VERDICT_PASS], cases[VERDICT_FAIL],
                    subject->result_count - cases[VERDICT_PASS] - cases[VERDICT_FAIL]);
        layout_name(out, subject->name);
        if (subject->unjudged != NULL) {
            text_add(out, ": ");
            layout_name(out, subject->unjudged);
        }
        text_add(out, "\n");
    }
}

static void add_memkinds(struct text *out, const struct results *results)
{
    AUTO_NAMES struct names memkinds = { 0 };
    AUTO_TEXT struct text list = { 0 };

    for (size_t s = 0; s < results->subject_count; s++)
        if (results->subjects[s].memkind != NULL)
            names_add(&memkinds, results->subjects[s].memkind);
    layout_list(&list, &memkinds.list, NAMES_SHOWN);
    layout_field(out, "memkind", list.bytes);
}

static bool has_outcome(const struct tally *tally, const char *id, enum outcome outcome)
{
    size_t number = 0;

    return names_find(&tally->ids, id, &number) && tally->rules[number].outcome == outcome;
}

/* Each rule with that outcome, and the numbers of its subjects as "1-4,7". */
static void add_who_fails(struct text *out, const char *label, const struct tally *tallies,
                          size_t count, enum outcome outcome)
{
    AUTO_NAMES struct names ids = { 0 };

    for (size_t s = 0; s < count; s++)
        for (size_t i = 0; i < tallies[s].rule_count; i++)
            if (tallies[s].rules[i].outcome == outcome)
                names_add(&ids, tallies[s].rules[i].id);
    for (size_t i = 0; i < ids.list.count; i++) {
        const char *id = ids.list.items[i];
        AUTO_TEXT struct text ranges = { 0 };

        for (size_t s = 0; s < count; s++) {
            if (!has_outcome(&tallies[s], id, outcome))
                continue;
            if (s == 0 || !has_outcome(&tallies[s - 1], id, outcome))
                text_printf(&ranges, "%s%zu", ranges.length > 0 ? "," : "", s + 1);
            else if (s + 1 == count || !has_outcome(&tallies[s + 1], id, outcome))
                text_printf(&ranges, "-%zu", s + 1);
        }
        layout_printf(out, i == 0 ? label : "", "%-31s in %s", id, ranges.bytes);
    }
}

void summary_add_totals(struct text *out, const struct results *results,
                        const struct tally *tallies)
{
    size_t cases = 0;
    size_t failures = 0;
    size_t known = 0;
    size_t fixed = 0;

    for (size_t s = 0; s < results->subject_count; s++) {
        cases += results->subjects[s].result_count;
        failures += tallies[s].verdicts[VERDICT_FAIL];
        known += tallies[s].known;
        fixed += tallies[s].fixed;
    }
    text_printf(out, "%zu case%s, %zu failed", cases, plural(cases), failures);
    if (results->baseline != NULL || results->compared_with != NULL) {
        text_add(out, "; against ");
        layout_name(out, results->baseline ? results->baseline : results->compared_with);
        text_printf(out, ": %zu new, %zu known", failures - known, known);
    }
    if (results->baseline != NULL)
        text_printf(out, ", %zu unexpectedly passed", fixed);
    text_printf(out, " (seed %" PRIu64, results->seed);
    if (results->shard.count > 0)
        text_printf(out, ", shard %zu/%zu", results->shard.index, results->shard.count);
    text_add(out, results->filtered ? ", filtered)\n" : ")\n");
    if (results->interrupted)
        text_add(out, "The run was interrupted: these results are partial.\n");
}

void summary_add(struct text *out, const struct results *results, const struct tally *tallies,
                 struct style style)
{
    const size_t count = results->subject_count;

    for (size_t s = 0; s < count && (count <= FEW_SUBJECTS || style.verbose || style.brief); s++) {
        add_subject(out, results, &results->subjects[s], &tallies[s], style);
        text_add(out, "\n");
    }
    if (count > FEW_SUBJECTS && !style.brief) {
        add_table(out, results, tallies);
        add_memkinds(out, results);
        add_who_fails(out, "broken", tallies, count, OUTCOME_VIOLATED);
        add_who_fails(out, "defects", tallies, count, OUTCOME_DEFECT);
        text_add(out, "\n");
    }
    for (size_t i = 0; i < results->stale.count; i++) {
        layout_coloured(out, style.colour, COLOUR_YELLOW, "STALE ");
        layout_name(out, results->stale.items[i]);
        text_add(out, "\n");
    }
    summary_add_totals(out, results, tallies);
}
