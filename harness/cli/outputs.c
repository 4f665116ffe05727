#include "harness/cli/outputs.h"

#include "harness/base/file.h"
#include "harness/output/layout.h"
#include "harness/report/writers.h"
#include "harness/runner/runner.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

const struct command_option output_options[] = {
    { "format", "FORMAT", read_string, offsetof(struct outputs, format),
      "text, json, tap, junit or html" },
    { "output", "FILE", read_strings, offsetof(struct outputs, files),
      "also write FILE, as its extension implies; may be repeated" },
    { "verbose", NULL, read_flag, offsetof(struct outputs, verbose),
      "show every case, and every failure in full with its C program" },
    { 0 },
};

const struct command_option baseline_options[] = {
    { "baseline", "FILE", read_string, offsetof(struct outputs, baseline_path),
      "expect the failures that FILE lists, and no others" },
    { "write-baseline", "FILE", read_string, offsetof(struct outputs, new_baseline_path),
      "list this run's failures in FILE, keeping the reasons already there" },
    { 0 },
};

static const struct format {
    const char *name;
    const char *extension;
    results_writer *write;
} formats[] = {
    { "text", ".txt", write_text },   { "json", ".json", write_json }, { "tap", ".tap", write_tap },
    { "junit", ".xml", write_junit }, { "html", ".html", write_html },
};

static const struct format *const text_format = &formats[0];

static const struct format *format_named(const char *name)
{
    struct strings names = { 0 };
    struct text list = { 0 };

    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcasecmp(formats[i].name, name) == 0)
            return &formats[i];
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        strings_add(&names, formats[i].name);
    layout_list(&list, &names, names.count);
    give_up(EXIT_BAD_INPUT, "unknown format '%s': the formats are %s", name, list.bytes);
}

static bool is_standard_output(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

/* --format overrules the extension of a lone file. Of several files, each extension counts. */
static const struct format *format_of_file(const struct outputs *outputs, const char *path)
{
    const char *extension = strrchr(path, '.');

    if (extension != NULL && (outputs->format == NULL || outputs->files.count > 1))
        for (size_t i = 0; i < COUNT_OF(formats); i++)
            if (strcasecmp(formats[i].extension, extension) == 0)
                return &formats[i];
    return outputs->format ? format_named(outputs->format) : text_format;
}

const char *outputs_format_name(const struct outputs *outputs, const char *path)
{
    return format_of_file(outputs, path)->name;
}

/* Text, unless --format asks for something that no file gets. */
static const struct format *format_of_standard_output(const struct outputs *outputs)
{
    const struct format *asked = outputs->format ? format_named(outputs->format) : text_format;
    bool in_a_file = false;

    for (size_t i = 0; i < outputs->files.count; i++) {
        if (is_standard_output(outputs->files.items[i]))
            return asked;
        in_a_file |= format_of_file(outputs, outputs->files.items[i]) == asked;
    }
    return in_a_file ? text_format : asked;
}

static void require_writable(const char *path)
{
    char *error = NULL;

    if (!file_can_replace(path, &error))
        give_up(EXIT_BAD_INPUT, "%s", error);
}

static void require_baseline(const char *path, struct baseline *baseline)
{
    char *error = NULL;

    if (!baseline_read(path, baseline, &error))
        give_up(EXIT_BAD_INPUT, "%s", error);
}

static void prepare_baselines(struct outputs *outputs)
{
    const char *target = outputs->new_baseline_path;
    struct stat status;

    if (outputs->baseline_path != NULL)
        require_baseline(outputs->baseline_path, &outputs->baseline);
    if (target == NULL)
        return;
    require_writable(target);
    if (stat(target, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0)
        require_baseline(target, &outputs->rewritten);
    else if (outputs->baseline_path != NULL)
        require_baseline(outputs->baseline_path, &outputs->rewritten);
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
    if (outputs->format != NULL)
        format_named(outputs->format);
    for (size_t i = 0; i < outputs->files.count; i++) {
        const char *path = outputs->files.items[i];

        if (are_one_file(path, outputs->baseline_path) ||
            are_one_file(path, outputs->new_baseline_path))
            give_up(EXIT_BAD_INPUT, "--output %s would overwrite the baseline", path);
        if (!is_standard_output(path))
            require_writable(path);
    }
    prepare_baselines(outputs);
}

static bool save(const char *path, const struct text *content)
{
    char *error = NULL;
    const bool saved = file_replace(path, text_string(content), content->length, &error);

    if (!saved)
        complain("%s", error);
    free(error);
    return saved;
}

static bool write_file(const char *path, results_writer *write, const struct results *results,
                       bool verbose)
{
    struct text content = { 0 };

    write(&content, results, (struct style){ .verbose = verbose });
    const bool saved = save(path, &content);
    text_free(&content);
    return saved;
}

bool outputs_print(const struct text *content)
{
    void (*const on_closed_pipe)(int) = signal(SIGPIPE, SIG_IGN);

    fflush(stdout);
    const bool written =
        write_all(STDOUT_FILENO, text_string(content), content->length) || errno == EPIPE;
    if (!written)
        complain("cannot write to standard output: %s", strerror(errno));
    signal(SIGPIPE, on_closed_pipe);
    return written;
}

static bool print_results(const struct outputs *outputs, const struct results *results)
{
    const struct format *format = format_of_standard_output(outputs);
    const struct style style = { outputs->verbose, colour_suits(STDOUT_FILENO) };
    struct text content = { 0 };

    format->write(&content, results, style);
    const bool written = outputs_print(&content);
    text_free(&content);
    for (size_t i = 0; i < results->stale.count && format != text_format; i++)
        complain("stale: %s", results->stale.items[i]);
    return written;
}

/* A run may have taken hours, and any format can be made from the JSON. */
static void rescue(const struct results *results)
{
    const char *folder = getenv("TMPDIR");
    char *path = format_string("%s/ompact-XXXXXX.json", folder && *folder ? folder : "/tmp");
    const int descriptor = mkstemps(path, (int)strlen(".json"));

    if (descriptor < 0 || close(descriptor) != 0)
        complain("cannot keep the results in %s either: %s", path, strerror(errno));
    else if (write_file(path, write_json, results, false))
        complain("the results are kept in %s, for `ompact report`", path);
    else
        unlink(path);
    free(path);
}

/* Without --baseline, the results are then held against the one that was written. */
static bool write_baseline(struct outputs *outputs, const struct results *results)
{
    const char *path = outputs->new_baseline_path;
    const enum exit_status status = results_exit_status(results);
    struct text content = { 0 };
    char *error = NULL;

    if (results->interrupted || status == EXIT_NOTHING_JUDGED) {
        complain("%s was not written: %s", path,
                 results->interrupted ? "the run was interrupted" : "nothing was judged");
        return true;
    }
    baseline_rewrite(&content, &outputs->rewritten, results);

    const bool saved = save(path, &content);
    if (saved && outputs->baseline_path == NULL &&
        !baseline_parse(path, content.bytes, &outputs->baseline, &error))
        complain("%s", error);
    free(error);
    text_free(&content);
    return saved;
}

enum exit_status outputs_deliver(struct outputs *outputs, struct results *results)
{
    bool written = outputs->new_baseline_path == NULL || write_baseline(outputs, results);

    if (outputs->baseline.path != NULL)
        baseline_apply(&outputs->baseline, results);
    for (size_t i = 0; i < outputs->files.count; i++) {
        const char *path = outputs->files.items[i];

        if (!is_standard_output(path))
            written &=
                write_file(path, format_of_file(outputs, path)->write, results, outputs->verbose);
    }
    written &= print_results(outputs, results);
    written &= !results->write_failed;
    if (!written)
        rescue(results);
    strings_free(&outputs->files);
    baseline_free(&outputs->baseline);
    baseline_free(&outputs->rewritten);
    if (runner_interrupted())
        return (enum exit_status)(EXIT_SIGNALLED + runner_interrupted());
    return written ? results_exit_status(results) : EXIT_HARNESS_BROKE;
}
