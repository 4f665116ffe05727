/* ompact report: stored results, merged or compared. */
#include "harness/base/memory.h"
#include "harness/cli/run_outputs.h"
#include "harness/report/stored.h"

#include <stdlib.h>

struct settings {
    struct outputs outputs;
    bool diff;
    bool merge;
};

static const struct command_option report_options[] = {
    { "diff", NULL, read_flag, offsetof(struct settings, diff),
      "compare OLD with NEW, even if their subjects have different names" },
    { "merge", NULL, read_flag, offsetof(struct settings, merge),
      "set two runs of one subject side by side instead of comparing them" },
    { 0 },
};

static const struct option_group groups[] = {
    { report_options, 0 },
    { output_options, offsetof(struct settings, outputs) },
    { baseline_options, offsetof(struct settings, outputs) },
    { 0 },
};

static int run_report(int argc, char **argv);

COMMAND(report, .summary = "merge or compare stored results, in any format",
        .usage = "report [OPTIONS] RESULTS.json...\n"
                 "report [OPTIONS] OLD.json NEW.json",
        .description =
            "Reads what other commands wrote as JSON. Shards are merged, and it is an error if\n"
            "one is missing. Different subjects become the columns of one matrix. Two runs of\n"
            "the same subject are compared, and then only a new failure exits with status 1.",
        .examples = "ompact report shard-*.json --baseline known.txt --output junit.xml\n"
                    "ompact report gcc.json clang.json --output matrix.html\n"
                    "ompact report --diff libomp-19.json libomp-21.json",
        .groups = groups, .run = run_report);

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

static struct results combine(struct stored *files, size_t count, const struct settings *settings)
{
    if (!settings->diff && (settings->merge || !are_old_and_new(files, count)))
        return merge(files, count);
    if (settings->outputs.baseline_path != NULL || settings->outputs.new_baseline_path != NULL)
        give_up(EXIT_BAD_INPUT, "a comparison takes no baseline: %s stands for one", files[0].path);

    struct results old = merge(&files[0], 1);
    struct results results = merge(&files[1], 1);
    results_compare(&results, &old, files[0].path);
    results_free(&old);
    return results;
}

static enum exit_status report_results(const struct strings *paths, struct settings *settings)
{
    struct stored *files = xcalloc(paths->count, sizeof *files);
    char *error = NULL;

    outputs_prepare(&settings->outputs);
    for (size_t i = 0; i < paths->count; i++)
        if (!stored_read(paths->items[i], &files[i], &error))
            give_up(EXIT_BAD_INPUT, "%s", error);

    struct results results = combine(files, paths->count, settings);
    for (size_t i = 0; i < paths->count; i++)
        results_free(&files[i].results);
    free(files);

    const enum exit_status status = outputs_deliver(&settings->outputs, &results);
    results_free(&results);
    return status;
}

static int run_report(int argc, char **argv)
{
    struct settings settings = { 0 };
    struct operands operands = command_parse(&report_command, argc, argv, &settings);
    struct strings *paths = &operands.words;

    for (char **word = operands.program; word != NULL && *word != NULL; word++)
        strings_add(paths, *word);
    if (paths->count == 0)
        give_up(EXIT_BAD_INPUT,
                "report needs results; `ompact check --output FILE.json` makes them");
    if (settings.diff && (settings.merge || paths->count != 2))
        give_up(EXIT_BAD_INPUT, "--diff takes two files, OLD and NEW, and no --merge");

    const enum exit_status status = run_report_is_in(paths->items[0]) && !settings.diff
                                        ? run_outputs_merge(paths, &settings.outputs)
                                        : report_results(paths, &settings);
    strings_free(paths);
    return (int)status;
}
