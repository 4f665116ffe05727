#include "harness/cli/run_outputs.h"

#include "harness/base/file.h"
#include "harness/output/layout.h"
#include "harness/program/profile/digest.h"
#include "harness/program/profile/writers.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *checked_format(const char *format)
{
    if (strcmp(format, "text") != 0 && strcmp(format, "json") != 0 && strcmp(format, "html") != 0)
        give_up(EXIT_BAD_INPUT, "the report of a run has no %s form: use text, json or html",
                format);
    return format;
}

/* report.json becomes report.3.json. */
static char *path_for_rank(const char *path, int rank)
{
    const char *extension = strrchr(basename(path), '.');
    int stem = (int)(extension != NULL ? (size_t)(extension - path) : strlen(path));

    return format_string("%.*s.%d%s", stem, path, rank, path + stem);
}

void run_outputs_prepare(struct outputs *outputs, int rank)
{
    for (size_t i = 0; i < outputs->files.count; i++) {
        char **path = &outputs->files.items[i];

        checked_format(outputs_format_name(outputs, *path));
        if (rank >= 0 && strcmp(*path, "-") != 0 && !starts_with(*path, "/dev/std") &&
            strcmp(*path, "/dev/null") != 0) {
            char *own = path_for_rank(*path, rank);

            free(*path);
            *path = own;
        }
    }
    checked_format(outputs_format_name(outputs, ""));
    outputs_prepare(outputs);
}

static struct text written(const struct run_report *report, const char *format, struct style style)
{
    struct text content = { 0 };

    if (strcmp(format, "json") == 0)
        run_report_write_json(&content, report);
    else if (strcmp(format, "html") == 0)
        run_report_write_html(&content, report);
    else
        run_report_write_text(&content, report, style);
    return content;
}

static bool print(const struct outputs *outputs, const struct run_report *report,
                  const char *format, int descriptor)
{
    struct text content =
        written(report, format, (struct style){ outputs->verbose, colour_suits(descriptor) });
    bool printed = descriptor == STDOUT_FILENO
                       ? outputs_print(&content)
                       : write_all(descriptor, content.bytes, content.length);

    text_free(&content);
    return printed;
}

static bool save(const struct outputs *outputs, const struct run_report *report, const char *path)
{
    const char *format = outputs_format_name(outputs, path);
    char *error = NULL;

    if (strcmp(path, "-") == 0)
        return print(outputs, report, format, STDOUT_FILENO);

    struct text content = written(report, format, (struct style){ .verbose = outputs->verbose });
    bool saved = file_replace(path, content.bytes, content.length, &error);
    if (!saved)
        complain("%s", error);
    free(error);
    text_free(&content);
    return saved;
}

static void point_to_files(const struct outputs *outputs, const struct run_report *report)
{
    struct digest digest = digest_of(report);
    struct text files = { 0 };

    if (digest.is_trouble)
        complain("%s", digest.headline);
    for (size_t i = 0; i < report->warnings.count; i++)
        complain("warning: %s", report->warnings.items[i]);
    layout_list(&files, &outputs->files, outputs->files.count);
    complain("seed %" PRIu64 "; the report is in %s", report->seed, files.bytes);
    text_free(&files);
    digest_free(&digest);
}

bool run_outputs_deliver(struct outputs *outputs, const struct run_report *report, int descriptor)
{
    bool saved = true;

    signal(SIGPIPE, SIG_IGN);
    for (size_t i = 0; i < outputs->files.count; i++)
        saved &= save(outputs, report, outputs->files.items[i]);

    if (outputs->files.count == 0) {
        saved = print(outputs, report, outputs_format_name(outputs, ""), descriptor);
    } else if (!saved) {
        print(outputs, report, "text", descriptor); /* The run may have taken hours. */
    } else {
        point_to_files(outputs, report);
    }
    strings_free(&outputs->files);
    return saved;
}

enum exit_status run_outputs_merge(const struct strings *paths, struct outputs *outputs)
{
    struct run_report merged = { 0 };

    if (outputs->baseline_path != NULL || outputs->new_baseline_path != NULL)
        give_up(EXIT_BAD_INPUT, "the report of a run has no verdicts, and so no baseline");
    run_outputs_prepare(outputs, -1);
    for (size_t i = 0; i < paths->count; i++) {
        struct run_report report;
        char *error = NULL;

        if (!run_report_read(paths->items[i], &report, &error))
            give_up(EXIT_BAD_INPUT, "%s", error);
        if (i == 0)
            merged = report;
        else if (!run_report_absorb(&merged, &report))
            give_up(EXIT_BAD_INPUT, "%s repeats a run that an earlier file has", paths->items[i]);
    }
    run_report_check_ranks(&merged);

    bool delivered = run_outputs_deliver(outputs, &merged, STDOUT_FILENO);
    run_report_free(&merged);
    return delivered ? EXIT_AS_EXPECTED : EXIT_HARNESS_BROKE;
}
