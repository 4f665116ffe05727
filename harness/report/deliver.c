#include "harness/report/deliver.h"

#include "harness/base/memory.h"
#include "harness/output/string_set.h"
#include "harness/report/blocking.h"
#include "harness/report/cause.h"
#include "harness/report/writers.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_content(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
}

static void prepare_baselines(struct outputs *outputs)
{
    const char *target = outputs->new_baseline_path;

    if (outputs->baseline_path != NULL)
        baseline_read(outputs->baseline_path, &outputs->baseline);
    if (target == NULL)
        return;
    output_require_writable(target);
    if (has_content(target))
        baseline_read(target, &outputs->rewritten);
    else if (outputs->baseline_path != NULL)
        baseline_read(outputs->baseline_path, &outputs->rewritten);
}

void outputs_protect(const struct outputs *outputs, const char *input, const char *role)
{
    output_protect(&outputs->to, input, role);
    if (output_would_replace(outputs->new_baseline_path, input))
        give_up(EXIT_BAD_INPUT, "--write-baseline %s would overwrite %s",
                outputs->new_baseline_path, role);
}

void outputs_prepare(struct outputs *outputs)
{
    output_protect(&outputs->to, outputs->baseline_path, "the baseline");
    output_protect(&outputs->to, outputs->new_baseline_path, "the baseline");
    output_prepare(&outputs->to);
    prepare_baselines(outputs);
    output_require_folder(outputs->tests.folder, "--export");
}

/*
 * A write replaces the file, so the lock is on its folder. Returns a descriptor whose closing
 * ends the lock, or -1. Some network file systems have no such locks, which must not stop a write.
 */
static int lock_folder_of(const char *path)
{
    char *resolved = realpath(path, NULL);
    AUTO_FREE char *file = resolved ? resolved : xstrdup(path);
    const int folder = open(dirname(file), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (folder >= 0)
        TEMP_FAILURE_RETRY(flock(folder, LOCK_EX));
    return folder;
}

/* Another run may have written the file since this one started. */
static bool catch_up(struct baseline *start, const char *path, char **error)
{
    AUTO_NAMES struct names seen = { 0 };
    struct baseline now;

    if (!has_content(path))
        return true;
    if (!baseline_load(path, &now, error))
        return false;
    for (size_t i = 0; i < start->line_count; i++)
        names_add(&seen, start->lines[i].text);
    for (size_t i = 0; i < now.line_count; i++)
        now.lines[i].is_from_other_run = !names_contain(&seen, now.lines[i].text);
    baseline_free(start);
    *start = now;
    return true;
}

static bool rewrite_file(struct text *content, const char *path, struct baseline *start,
                         const struct results *results)
{
    const int lock = lock_folder_of(path);
    AUTO_FREE char *error = NULL;
    bool saved = false;

    if (catch_up(start, path, &error)) {
        baseline_rewrite(content, start, results);
        saved = output_save(path, content->bytes);
    } else {
        complain("%s was not written, since it has changed: %s", path, error);
    }
    if (lock >= 0)
        close(lock);
    return saved;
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

    const bool saved = rewrite_file(&content, path, &outputs->rewritten, results);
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

    results_block(results);
    results_name_causes(results);
    if (outputs->new_baseline_path != NULL && !write_baseline(outputs, results))
        results->write_failed = true;
    if (outputs->baseline.path != NULL)
        baseline_apply(&outputs->baseline, results);
    if (!export_tests(&outputs->tests, results))
        results->write_failed = true;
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
