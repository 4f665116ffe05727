/* Makes one report of stored results, by merging or by comparing them. */
#include "harness/base/memory.h"
#include "harness/report/stored.h"

static struct results merge(struct stored *files, size_t count)
{
    struct results merged;
    char *error = NULL;

    if (!stored_merge(files, count, &merged, &error))
        give_up(EXIT_BAD_INPUT, "%s", error);
    return merged;
}

static bool are_old_and_new(const struct stored *files, size_t count)
{
    return count == 2 && files[0].results.shard.count == 0 && files[1].results.shard.count == 0 &&
           results_overlap(&files[0].results, &files[1].results);
}

static struct results compare(struct stored *files, const struct outputs *outputs)
{
    if (outputs_have_baseline(outputs))
        give_up(EXIT_BAD_INPUT, "a comparison takes no baseline: %s stands for one", files[0].path);

    struct results old = merge(&files[0], 1);
    struct results results = merge(&files[1], 1);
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
        how == COMBINE_BY_COMPARING ? compare(files, outputs) : merge(files, paths->count);
    for (size_t i = 0; i < paths->count; i++)
        results_free(&files[i].results);
    return outputs_deliver(outputs, &results);
}
