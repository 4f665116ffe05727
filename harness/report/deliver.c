#include "harness/report/deliver.h"

#include "harness/base/memory.h"
#include "harness/report/writers.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void prepare_baselines(struct outputs *outputs)
{
    const char *target = outputs->new_baseline_path;
    struct stat status;

    if (outputs->baseline_path != NULL)
        baseline_read(outputs->baseline_path, &outputs->baseline);
    if (target == NULL)
        return;
    output_require_writable(target);
    if (stat(target, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0)
        baseline_read(target, &outputs->rewritten);
    else if (outputs->baseline_path != NULL)
        baseline_read(outputs->baseline_path, &outputs->rewritten);
}

static bool are_one_file(const char *path, const char *other)
{
    struct stat one;
    struct stat two;

    if (other == NULL)
        return false;
    if (stat(path, &one) != 0 || stat(other, &two) != 0)
        return strcmp(path, other) == 0;
    return S_ISREG(one.st_mode) && one.st_dev == two.st_dev && one.st_ino == two.st_ino;
}

void outputs_prepare(struct outputs *outputs)
{
    for (size_t i = 0; i < outputs->to.files.count; i++) {
        const char *path = outputs->to.files.items[i];

        if (are_one_file(path, outputs->baseline_path) ||
            are_one_file(path, outputs->new_baseline_path))
            give_up(EXIT_BAD_INPUT, "--output %s would overwrite the baseline", path);
    }
    output_prepare(&outputs->to);
    prepare_baselines(outputs);
}

/* Without --baseline, the results are then held against the one that was written. */
static bool write_baseline(struct outputs *outputs, const struct results *results)
{
    const char *path = outputs->new_baseline_path;
    AUTO_TEXT struct text content = { 0 };
    AUTO_FREE char *error = NULL;

    if (results->interrupted || results_exit_status(results) == EXIT_NOTHING_JUDGED) {
        complain("%s was not written: %s", path,
                 results->interrupted ? "the run was interrupted" : "nothing was judged");
        return true;
    }
    baseline_rewrite(&content, &outputs->rewritten, results);

    const bool saved = output_save(path, content.bytes);
    if (saved && outputs->baseline_path == NULL &&
        !baseline_parse(path, content.bytes, &outputs->baseline, &error))
        complain("%s", error);
    return saved;
}

static void write_as(struct text *out, const void *results, enum format format, struct style style)
{
    static results_writer *const writers[] = {
        [FORMAT_TEXT] = write_text,   [FORMAT_JSON] = write_json, [FORMAT_TAP] = write_tap,
        [FORMAT_JUNIT] = write_junit, [FORMAT_HTML] = write_html,
    };

    writers[format](out, results, style);
}

enum exit_status outputs_deliver(struct outputs *outputs, struct results *results)
{
    const struct document document = { results, write_as };

    if (outputs->new_baseline_path != NULL && !write_baseline(outputs, results))
        results->write_failed = true;
    if (outputs->baseline.path != NULL)
        baseline_apply(&outputs->baseline, results);
    if (!output_deliver(&outputs->to, document, STDOUT_FILENO))
        results->write_failed = true;
    else if (results->write_failed)
        output_rescue(document);
    if (output_format_printed(&outputs->to) != FORMAT_TEXT)
        for (size_t i = 0; i < results->stale.count; i++)
            complain("stale: %s", results->stale.items[i]);

    const enum exit_status status = results_exit_status(results);
    results_free(results);
    return status;
}

void outputs_free(struct outputs *outputs)
{
    strings_free(&outputs->to.files);
    baseline_free(&outputs->baseline);
    baseline_free(&outputs->rewritten);
}
