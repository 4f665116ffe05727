#include "harness/report/evidence.h"

#include "harness/base/memory.h"
#include "harness/output/layout.h"

enum { OUTPUT_LINES_SHOWN = 8, FRAMES_SHOWN = 12 };

/* The id with its strength and source, the statement, and the reasoning if there is any. */
static void add_rule(struct text *out, const char *id, enum strength strength)
{
    const struct rule *rule = rule_find(id);
    if (rule == NULL) {
        layout_field(out, "rule", id);
        return;
    }

    AUTO_TEXT struct text source = { 0 };
    rule_add_source(&source, rule);
    layout_printf(out, "rule", "%s (%s; %s)", id, strength_names[strength], source.bytes);
    layout_field(out, "", rule->statement);
    layout_field(out, "because", rule->reasoning);
}

static void add_subject(struct text *out, const struct subject_results *subject)
{
    AUTO_TEXT struct text line = { 0 };

    layout_name(&line, subject->name);
    if (subject->release != NULL || subject->version != NULL)
        text_printf(&line, " (%s)", subject->release ? subject->release : subject->version);
    if (subject->compiler != NULL)
        text_printf(&line, ", with %s", subject->compiler);
    layout_field(out, "subject", line.bytes);
}

void evidence_add(struct text *out, const struct subject_results *subject,
                  const struct result *result, bool whole)
{
    AUTO_FREE char *earlier = strings_join(&result->earlier, "\n");
    AUTO_FREE char *stack = strings_join(&result->stack, "\n");

    add_subject(out, subject);
    add_rule(out, result->rule, result->strength);
    layout_field(out, "given", result->given);
    layout_verbatim(out, "earlier", earlier, SIZE_MAX);
    layout_field(out, "injected", result->fault);
    layout_field(out, "expected", result->expected);
    layout_field(out, "observed", result->observed);
    layout_field(out, "reason", result->reason);
    layout_field(out, "was", result->was);
    layout_field(out, "baseline", result->baseline_reason);
    layout_field(out, "at", result->where);
    layout_verbatim(out, "stack", stack, whole ? SIZE_MAX : FRAMES_SHOWN);
    layout_verbatim(out, "output", result->output, whole ? SIZE_MAX : OUTPUT_LINES_SHOWN);
    layout_verbatim(out, "scenario", result->scenario, SIZE_MAX);
    layout_verbatim(out, "replay", result->replay, SIZE_MAX);
    if (whole)
        layout_verbatim(out, "program", result->program, SIZE_MAX);
}

const char *evidence_gist(const struct result *result)
{
    const bool judged = result->verdict != VERDICT_SKIP && result->verdict != VERDICT_BROKEN;

    if (result->observed != NULL && (judged || result->reason == NULL))
        return result->observed;
    return result->reason ? result->reason : "";
}

struct result evidence_of_unjudged(const struct subject_results *subject)
{
    static char all[] = "all";

    return (struct result){
        .case_name = all,
        .rule = all,
        .verdict = VERDICT_SKIP,
        .reason = subject->unjudged,
    };
}
