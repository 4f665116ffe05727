/* Reads stored results, and makes one report of them by merging or by comparing. */
#include "harness/report/stored.h"

#include "harness/base/memory.h"
#include "harness/report/json.h"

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
    return shape_read(&results_shape, results, root, error);
}

bool stored_read(const char *path, json_t *root, struct stored *stored, char **error)
{
    AUTO_FREE char *cause = NULL;

    *stored = (struct stored){ .path = path };
    if (root == NULL)
        return false;

    const bool sound = read_root(root, &stored->results, &cause);
    json_decref(root);
    if (!sound)
        results_free(&stored->results);
    return sound || refuse(error, "%s: %s", path, cause);
}

static bool are_old_and_new(const struct stored *files, size_t count)
{
    return count == 2 && files[0].results.shard.count == 0 && files[1].results.shard.count == 0 &&
           results_overlap(&files[0].results, &files[1].results);
}

static struct results compare(struct stored *files, const struct outputs *outputs)
{
    if (outputs_have_baseline(outputs))
        give_up(EXIT_BAD_INPUT, "a comparison takes no baseline, because %s already acts as one",
                files[0].path);

    struct results old = stored_merge(&files[0], 1);
    struct results results = stored_merge(&files[1], 1);
    results_compare(&results, &old, files[0].path);
    results_free(&old);
    return results;
}

enum exit_status stored_report(const struct strings *paths, enum combination how,
                               struct outputs *outputs)
{
    AUTO_FREE struct stored *files = xcalloc(paths->count, sizeof *files);
    char *error = NULL;

    outputs_prepare(outputs);
    for (size_t i = 0; i < paths->count; i++)
        if (!stored_read(paths->items[i], json_from_file(paths->items[i], &error), &files[i],
                         &error))
            give_up(EXIT_BAD_INPUT, "%s", error);
    if (how == COMBINE_AS_FITS && are_old_and_new(files, paths->count))
        how = COMBINE_BY_COMPARING;

    struct results results =
        how == COMBINE_BY_COMPARING ? compare(files, outputs) : stored_merge(files, paths->count);
    for (size_t i = 0; i < paths->count; i++)
        results_free(&files[i].results);
    return outputs_deliver(outputs, &results);
}
