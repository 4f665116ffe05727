/* Reading JSON results. Unknown keys are passed over, so that a format can gain some. */
#include "harness/report/stored.h"

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/report/json.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define RESULTS_SIZE_LIMIT (256 * MIB)

static bool is_absent(const json_t *value)
{
    return value == NULL || json_is_null(value);
}

static bool read_string(const json_t *object, const char *key, char **string, char **error)
{
    const json_t *value = json_object_get(object, key);

    if (json_string_length(value) > 0)
        *string = xstrdup(json_string_value(value));
    return is_absent(value) || json_is_string(value) ||
           refuse(error, "\"%s\" is not a string", key);
}

static bool read_fields(const json_t *object, void *target, const struct string_field *fields,
                        char **error)
{
    if (!json_is_object(object))
        return refuse(error, "not an object");
    for (; fields->key != NULL; fields++)
        if (!read_string(object, fields->key, string_field_in(target, fields), error))
            return false;
    return true;
}

static void read_list(const json_t *object, const char *key, struct strings *list)
{
    const json_t *array = json_object_get(object, key);

    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            strings_add(list, json_string_value(json_array_get(array, i)));
}

/* The place of the key's value among the names; `otherwise` if it is not there. */
static int read_word(const json_t *object, const char *key, const char *const *names, int otherwise)
{
    const char *word = json_string_value(json_object_get(object, key));

    for (int i = 0; word != NULL && names[i] != NULL; i++)
        if (strcmp(names[i], word) == 0)
            return i;
    return otherwise;
}

static bool read_result(const json_t *object, struct result *result, char **error)
{
    if (!read_fields(object, result, result_strings, error))
        return false;
    if (result->case_name == NULL || result->rule == NULL)
        return refuse(error, "\"%s\" is missing", result->case_name ? "rule" : "case");

    const int verdict = read_word(object, "verdict", verdict_names, -1);
    const int strength = read_word(object, "strength", strength_names, -1);
    if (verdict < 0)
        return refuse(error, "\"verdict\" has to be pass, fail, note, skip or broken");
    if (strength < 0)
        return refuse(error, "\"strength\" has to be must, robust or info");

    const enum standing standing = (enum standing)read_word(object, "baseline", standing_names, 0);
    result->verdict = (enum verdict)verdict;
    result->strength = (enum strength)strength;
    result->failure = (enum failure)read_word(object, "failure", failure_names, FAILURE_NONE);
    result->order = (size_t)json_integer_value(json_object_get(object, "order"));
    if (result->verdict == (standing == STANDING_KNOWN ? VERDICT_FAIL : VERDICT_PASS))
        result->standing = standing;
    return true;
}

/* Says where in the file an error lies, and returns false. */
static bool refuse_at(char **error, const char *list, size_t index)
{
    char *inner = *error;

    refuse(error, "%s %zu: %s", list, index + 1, inner);
    free(inner);
    return false;
}

static bool read_subject(const json_t *object, struct subject_results *subject, char **error)
{
    const json_t *list = json_object_get(object, "results");

    if (!read_fields(object, subject, subject_strings, error))
        return false;
    if (subject->name == NULL)
        return refuse(error, "\"name\" is missing");
    if (!json_is_array(list))
        return refuse(error, "there is no list of \"results\"");
    read_list(object, "missing", &subject->missing);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!read_result(json_array_get(list, i), APPEND(subject->results, subject->result_count),
                         error))
            return refuse_at(error, "result", i);
    return true;
}

static bool read_seed(const json_t *value, uint64_t *seed, char **error)
{
    *seed = (uint64_t)json_integer_value(value);
    return is_absent(value) || (json_is_integer(value) && json_integer_value(value) >= 0) ||
           (json_is_string(value) && parse_count(json_string_value(value), seed)) ||
           refuse(error, "\"seed\" is not a whole number");
}

static bool read_shard(const json_t *value, struct shard *shard, char **error)
{
    const json_int_t index = json_integer_value(json_object_get(value, "index"));
    const json_int_t count = json_integer_value(json_object_get(value, "count"));

    *shard = (struct shard){ (unsigned)index, (unsigned)count };
    return is_absent(value) || (index >= 1 && index <= count && count <= UINT_MAX) ||
           refuse(error, "\"shard\" needs an \"index\" from 1 to its \"count\"");
}

static bool read_root(const json_t *root, struct results *results, char **error)
{
    const json_int_t format = json_integer_value(json_object_get(root, "format"));
    const json_t *subjects = json_object_get(root, "subjects");

    if (format > RESULTS_FORMAT)
        return refuse(error, "results of format %lld need a newer ompact; this one reads format %d",
                      (long long)format, RESULTS_FORMAT);
    if (format < 1 || !json_is_array(subjects))
        return refuse(error, "not results of ompact's check, sweep, fuzz or replay: there is no %s",
                      format < 1 ? "\"format\" number" : "list of \"subjects\"");
    if (!read_string(root, "command", &results->command, error) ||
        !read_string(root, "baseline", &results->baseline, error) ||
        !read_string(root, "compared_with", &results->compared_with, error) ||
        !read_seed(json_object_get(root, "seed"), &results->seed, error) ||
        !read_shard(json_object_get(root, "shard"), &results->shard, error))
        return false;
    results->filtered = json_is_true(json_object_get(root, "filtered"));
    results->interrupted = json_is_true(json_object_get(root, "interrupted"));
    read_list(root, "stale", &results->stale);
    for (size_t i = 0; i < json_array_size(subjects); i++)
        if (!read_subject(json_array_get(subjects, i),
                          APPEND(results->subjects, results->subject_count), error))
            return refuse_at(error, "subject", i);
    return true;
}

bool stored_parse(const char *path, const char *json, struct stored *stored, char **error)
{
    json_error_t problem;
    json_t *root = json_loads(json, 0, &problem);
    char *cause = NULL;

    *stored = (struct stored){ .path = path };
    if (root == NULL && *json == '\0')
        return refuse(error, "%s is empty", path);
    if (root == NULL)
        return refuse(error, "%s:%d:%d: not valid JSON: %s", path, problem.line, problem.column,
                      problem.text);

    const bool read = read_root(root, &stored->results, &cause);
    json_decref(root);
    if (!read) {
        refuse(error, "%s: %s", path, cause);
        free(cause);
        results_free(&stored->results);
    }
    return read;
}

bool stored_read(const char *path, struct stored *stored, char **error)
{
    struct text content = { 0 };
    const bool read = file_read_text(path, RESULTS_SIZE_LIMIT, &content, error) &&
                      stored_parse(path, content.bytes, stored, error);

    text_free(&content);
    return read;
}
