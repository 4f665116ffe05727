#include "harness/report/json.h"

#include "harness/report/tally.h"
#include "harness/report/writers.h"

static void json_put_count(json_t *object, const char *key, size_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

void json_put_rule(json_t *object, const struct rule *rule)
{
    json_put_string(object, "since", spec_level_name(rule->since));
    json_put_string(object, "section", rule->section);
    json_put_string(object, "statement", rule->statement);
    json_put_string(object, "reasoning", rule->reasoning);
}

static json_t *json_of_result(const struct result *result, bool sharded)
{
    const struct rule *rule = rule_find(result->rule);
    json_t *object = shape_write(&result_shape, result);

    if (rule != NULL)
        json_put_rule(object, rule);
    if (sharded)
        json_put_count(object, "order", result->order);
    if (sharded && result->trial.sign != SIGN_NONE) {
        json_put_string(object, "case_rule", result->case_rule);
        json_put_count(object, "trial_sign", result->trial.sign);
        json_put_count(object, "trial_involved", result->trial.involved);
        json_put_count(object, "trial_variation", result->trial.variation);
        json_put_count(object, "trial_filing", result->trial.filing);
        json_put_count(object, "trial_steps", result->trial.steps);
    }
    return object;
}

static json_t *json_of_summary(const struct subject_results *subject, const struct results *results)
{
    static const char *const keys[OUTCOME_COUNT] = {
        [OUTCOME_VIOLATED] = "broken_rules",
        [OUTCOME_DEFECT] = "defects",
        [OUTCOME_UNJUDGED] = "unjudged_rules",
    };
    struct tally tally = tally_of(subject);
    AUTO_STRINGS struct strings not_run = tally_rules_not_run(&tally, subject, results);
    json_t *summary = json_object();

    for (size_t verdict = 0; verdict < VERDICT_COUNT; verdict++)
        json_put_count(summary, verdict_names[verdict], tally.verdicts[verdict]);
    for (size_t outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        if (keys[outcome] != NULL)
            json_object_set_new(summary, keys[outcome], json_array());
    for (size_t i = 0; i < tally.rule_count; i++)
        if (keys[tally.rules[i].outcome] != NULL)
            json_array_append_new(json_object_get(summary, keys[tally.rules[i].outcome]),
                                  json_printable(tally.rules[i].id));
    json_object_set_new(summary, "rules_not_run", json_of_strings(&not_run));
    tally_free(&tally);
    return summary;
}

static json_t *json_of_subject(const struct subject_results *subject, const struct results *results)
{
    json_t *object = shape_write(&subject_shape, subject);
    json_t *list = json_array();

    json_object_set_new(object, "summary", json_of_summary(subject, results));
    for (size_t i = 0; i < subject->result_count; i++)
        json_array_append_new(list, json_of_result(&subject->results[i], results->shard.count > 0));
    json_object_set_new(object, "results", list);
    return object;
}

void write_json(struct text *out, const struct results *results, struct style style)
{
    json_t *root = json_pack("{si ss}", "format", RESULTS_FORMAT, "ompact", OMPACT_VERSION);
    json_t *subjects = json_array();

    (void)style;
    json_object_update_new(root, shape_write(&results_shape, results));
    if (results->baseline != NULL)
        json_object_set_new(root, "stale", json_of_strings(&results->stale));
    for (size_t s = 0; s < results->subject_count; s++)
        json_array_append_new(subjects, json_of_subject(&results->subjects[s], results));
    json_object_set_new(root, "subjects", subjects);

    text_add_json(out, root, JSON_INDENT(1));
    text_add(out, "\n");
}
