#include "harness/report/json.h"

#include "harness/base/escape.h"
#include "harness/report/tally.h"
#include "harness/report/writers.h"

#include <inttypes.h>
#include <stdlib.h>

json_t *json_printable(const char *string)
{
    char *clean = printable(string);
    json_t *value = json_string_nocheck(clean);

    free(clean);
    return value;
}

json_t *json_of_strings(const struct strings *strings)
{
    json_t *array = json_array();

    for (size_t i = 0; i < strings->count; i++)
        json_array_append_new(array, json_printable(strings->items[i]));
    return array;
}

void json_put_string(json_t *object, const char *key, const char *value)
{
    if (value != NULL && json_object_set_new(object, key, json_printable(value)) != 0)
        give_up(EXIT_HARNESS_BROKE, "out of memory");
}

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

static int add_piece(const char *bytes, size_t length, void *out)
{
    text_add_bytes(out, bytes, length);
    return 0;
}

void text_add_json(struct text *out, json_t *value, size_t flags)
{
    if (json_dump_callback(value, add_piece, out, flags | JSON_ENCODE_ANY) != 0)
        give_up(EXIT_HARNESS_BROKE, "out of memory");
    json_decref(value);
}

static void put_fields(json_t *object, const void *source, const struct string_field *fields)
{
    for (; fields->key != NULL; fields++)
        json_put_string(object, fields->key, string_field_of(source, fields));
}

/* The keys that scripts may count on come first, and are there even if empty. */
static json_t *json_of_result(const struct result *result, bool sharded)
{
    const struct rule *rule = rule_find(result->rule);
    json_t *object =
        json_pack("{ss ss ss ss ss ss ss}", "case", "", "rule", "", "strength",
                  strength_names[result->strength], "verdict", verdict_names[result->verdict],
                  "expected", "", "observed", "", "replay", "");

    if (result->failure != FAILURE_NONE)
        json_put_string(object, "failure", failure_names[result->failure]);
    if (result->standing != STANDING_UNLISTED)
        json_put_string(object, "baseline", standing_names[result->standing]);
    put_fields(object, result, result_strings);
    if (rule != NULL)
        json_put_rule(object, rule);
    if (sharded)
        json_put_count(object, "order", result->order);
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
    struct strings not_run = tally_rules_not_run(&tally, subject, results);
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
    strings_free(&not_run);
    tally_free(&tally);
    return summary;
}

static json_t *json_of_subject(const struct subject_results *subject, const struct results *results)
{
    json_t *object = json_pack("{ss ss ss}", "name", "", "path", "", "spec", "");
    json_t *list = json_array();

    put_fields(object, subject, subject_strings);
    json_object_set_new(object, "missing", json_of_strings(&subject->missing));
    json_object_set_new(object, "summary", json_of_summary(subject, results));
    for (size_t i = 0; i < subject->result_count; i++)
        json_array_append_new(list, json_of_result(&subject->results[i], results->shard.count > 0));
    json_object_set_new(object, "results", list);
    return object;
}

/* Many readers round integers above 2^53, and a rounded seed replays nothing. */
static json_t *json_of_seed(uint64_t seed)
{
    return seed <= UINT64_C(1) << 53 ? json_integer((json_int_t)seed)
                                     : json_sprintf("%" PRIu64, seed);
}

void write_json(struct text *out, const struct results *results, struct style style)
{
    json_t *root = json_pack("{si ss}", "format", RESULTS_FORMAT, "ompact", OMPACT_VERSION);
    json_t *subjects = json_array();

    (void)style;
    json_put_string(root, "command", results->command);
    json_object_set_new(root, "seed", json_of_seed(results->seed));
    if (results->shard.count > 0)
        json_object_set_new(root, "shard",
                            json_pack("{sI sI}", "index", (json_int_t)results->shard.index, "count",
                                      (json_int_t)results->shard.count));
    json_object_set_new(root, "filtered", json_boolean(results->filtered));
    json_object_set_new(root, "interrupted", json_boolean(results->interrupted));
    json_put_string(root, "compared_with", results->compared_with);
    json_put_string(root, "baseline", results->baseline);
    if (results->baseline != NULL)
        json_object_set_new(root, "stale", json_of_strings(&results->stale));
    for (size_t s = 0; s < results->subject_count; s++)
        json_array_append_new(subjects, json_of_subject(&results->subjects[s], results));
    json_object_set_new(root, "subjects", subjects);

    text_add_json(out, root, JSON_INDENT(1));
    text_add(out, "\n");
}
