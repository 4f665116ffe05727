/* The catalogue, listed or explained, with the cases that judge each rule. */
#include "harness/base/memory.h"
#include "harness/base/spelling.h"
#include "harness/case/compiled/compiled.h"
#include "harness/judge/judge.h"
#include "harness/output/string_set.h"
#include "harness/report/json.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

static bool matches(const char *word, const struct rule *rule)
{
    const size_t topic_length = strcspn(rule->id, ".");

    return fnmatch(word, rule->id, FNM_CASEFOLD) == 0 ||
           (strlen(word) == topic_length && strncasecmp(word, rule->id, topic_length) == 0);
}

static _Noreturn void refuse_word(const char *word)
{
    struct strings ids = { 0 };

    for (size_t i = 0; i < rule_count(); i++)
        strings_add(&ids, rule_at(i)->id);

    const char *guess = closest_word(word, &ids);
    if (guess != NULL)
        give_up(EXIT_BAD_INPUT, "no rule matches '%s'; did you mean %s?", word, guess);
    give_up(EXIT_BAD_INPUT, "no rule matches '%s'; `ompact rules` lists them", word);
}

/* Exits if a word asks for no rule. */
static bool each_asks_for_one(const struct strings *words)
{
    bool singly = words->count > 0;

    for (size_t w = 0; w < words->count; w++) {
        size_t found = 0;

        for (size_t i = 0; i < rule_count(); i++)
            found += matches(words->items[w], rule_at(i));
        if (found == 0)
            refuse_word(words->items[w]);
        singly &= found == 1;
    }
    return singly;
}

static bool is_asked_for(const struct strings *words, const struct rule *rule)
{
    for (size_t w = 0; w < words->count; w++)
        if (matches(words->items[w], rule))
            return true;
    return words->count == 0;
}

/* "pool/limit" stands for that case with every routine and in every setting. */
static void add_case_stems(struct text *list, const struct strings *cases)
{
    AUTO_NAMES struct names stems = { 0 };

    for (size_t i = 0; i < cases->count; i++) {
        const char *name = cases->items[i];
        const size_t topic = strcspn(name, "/") + 1;
        AUTO_FREE char *stem = xstrndup(name, topic + strcspn(name + topic, "/@"));

        names_add(&stems, stem);
    }
    layout_list(list, &stems.list, stems.list.count);
    if (cases->count > stems.list.count)
        text_printf(list, " (%zu with their variants)", cases->count);
}

static void add_explanation(struct text *out, const struct rule *rule, const struct strings *cases)
{
    static const char *const meanings[] = {
        [CLASS_MUST] = "a runtime that breaks it does not conform",
        [CLASS_ROBUST] = "not required, but breaking it is a defect",
        [CLASS_OPEN] = "the specification reads two ways, so the behaviour is only noted",
        [CLASS_CHOICE] = "implementation-defined, so the behaviour is only noted",
        [CLASS_UNSPECIFIED] = "it forbids a program something, and no case does that",
    };
    AUTO_TEXT struct text source = { 0 };
    AUTO_TEXT struct text list = { 0 };

    rule_add_source(&source, rule);
    add_case_stems(&list, cases);

    text_printf(out, "%s%s\n", out->length > 0 ? "\n" : "", rule->id);
    layout_field(out, "says", rule->statement);
    layout_field(out, "because", rule->reasoning);
    layout_field(out, "source", source.bytes);
    layout_printf(out, "class", "%s: %s", rule_class_name(rule->class), meanings[rule->class]);
    layout_field(out, "cases", rule->has_no_case ? "none: check does not judge it" : list.bytes);
    if (cases->count > 0)
        layout_printf(out, "run", "ompact check SUBJECT --filter %s", rule->id);
}

static json_t *json_of_rule(const struct rule *rule, const struct strings *cases)
{
    json_t *object = json_pack("{ss ss ss}", "id", rule->id, "class", rule_class_name(rule->class),
                               "strength", strength_names[strength_of(rule)]);

    json_put_rule(object, rule);
    json_object_set_new(object, "cases", json_of_strings(cases));
    if (rule->has_no_case)
        json_object_set_new(object, "has_no_case", json_true());
    return object;
}

enum exit_status list_rules(const struct strings *words, bool as_json, bool verbose)
{
    const bool explained = each_asks_for_one(words) || verbose;
    struct compiled_suite *compiled = compiled_open(&(struct strings){ 0 });
    struct case_plan plan = plan_all_cases(compiled, NULL);
    json_t *list = as_json ? json_array() : NULL;
    AUTO_TEXT struct text out = { 0 };

    for (size_t i = 0; i < rule_count(); i++) {
        const struct rule *rule = rule_at(i);
        if (!is_asked_for(words, rule))
            continue;

        AUTO_STRINGS struct strings cases = { 0 };
        for (size_t c = 0; c < plan.count; c++)
            if (plan.cases[c].rule == rule)
                strings_add(&cases, plan.cases[c].name);
        if (as_json)
            json_array_append_new(list, json_of_rule(rule, &cases));
        else if (explained)
            add_explanation(&out, rule, &cases);
        else
            text_printf(&out, "%-31s %s  %-11s  %s\n", rule->id, spec_level_name(rule->since),
                        rule_class_name(rule->class), rule->statement);
    }
    if (as_json) {
        text_add_json(&out, json_pack("{si so}", "format", RESULTS_FORMAT, "rules", list),
                      JSON_INDENT(1));
        text_add(&out, "\n");
    }
    case_plan_free(&plan);
    compiled_close(compiled);
    return output_print(&out);
}
