/* Subjects say much the same things, so each string is stored once and referred to by number. */
#include "harness/base/memory.h"
#include "harness/report/html/matrix.h"
#include "harness/report/json.h"

#include <string.h>

static json_t *pooled(struct names *pool, const char *string)
{
    return json_integer((json_int_t)names_add(pool, or_empty(string)));
}

/* Programs differ from subject to subject in a line or two. */
static json_t *pooled_lines(struct names *pool, const char *string)
{
    json_t *lines = json_array();

    while (*string != '\0') {
        const size_t length = strcspn(string, "\n");
        AUTO_FREE char *line = xstrndup(string, length);

        json_array_append_new(lines, pooled(pool, line));
        string += length + (string[length] != '\0');
    }
    return lines;
}

static json_t *pack_result(struct names *pool, const struct result *result)
{
    const bool routine = result->verdict == VERDICT_PASS || result->verdict == VERDICT_SKIP;
    json_t *values = json_array();
    size_t used = 0;

    for (const struct shape_member *member = result_shape.members; member->key != NULL; member++) {
        AUTO_FREE char *lines = shape_lines(member, result);
        const char *value = lines != NULL ? lines : shape_string(member, result);

        /* No two replay commands are alike: those of passes would be most of the page. */
        if (routine && value == result->replay)
            value = NULL;
        json_array_append_new(values, value != NULL && strchr(value, '\n') != NULL
                                          ? pooled_lines(pool, value)
                                          : pooled(pool, value));
        used = value ? json_array_size(values) : used;
    }
    while (json_array_size(values) > used)
        json_array_remove(values, json_array_size(values) - 1);
    return values;
}

static json_t *pack_subject(struct names *pool, const struct subject_results *subject)
{
    json_t *object = json_object();
    json_t *list = json_array();

    json_put_string(object, "name", subject->name);
    json_put_string(object, "version", subject->release ? subject->release : subject->version);
    for (size_t i = 0; i < subject->result_count; i++)
        json_array_append_new(list, pack_result(pool, &subject->results[i]));
    json_object_set_new(object, "results", list);
    return object;
}

static json_t *pack_rule(const char *id)
{
    const struct rule *rule = rule_find(id);
    json_t *object = json_object();

    json_put_string(object, "id", id);
    if (rule != NULL) {
        json_put_string(object, "class", rule_class_name(rule->class));
        json_put_rule(object, rule);
    }
    return object;
}

static json_t *pack_results(const struct results *results, const struct names *rows)
{
    AUTO_NAMES struct names pool = { 0 };
    json_t *keys = json_array();
    json_t *rules = json_array();
    json_t *subjects = json_array();

    names_add(&pool, "");
    for (const struct shape_member *member = result_shape.members; member->key != NULL; member++)
        json_array_append_new(keys, json_string(member->key));
    for (size_t i = 0; i < rows->list.count; i++)
        json_array_append_new(rules, pack_rule(rows->list.items[i]));
    for (size_t s = 0; s < results->subject_count; s++)
        json_array_append_new(subjects, pack_subject(&pool, &results->subjects[s]));

    return json_pack("{so so so so}", "keys", keys, "strings", json_of_strings(&pool.list), "rules",
                     rules, "subjects", subjects);
}

void matrix_add_data(struct text *out, const struct matrix *matrix)
{
    AUTO_TEXT struct text json = { 0 };

    text_add_json(&json, pack_results(matrix->results, &matrix->rows), JSON_COMPACT);
    for (const char *at = text_string(&json); *at != '\0';) {
        const size_t length = strcspn(at, "<");

        text_add_bytes(out, at, length);
        text_add(out, at[length] == '<' ? "\\u003c" : "");
        at += length + (at[length] == '<');
    }
}
