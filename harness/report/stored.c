/* Reading JSON results. */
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
