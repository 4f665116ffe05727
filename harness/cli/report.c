/* ompact report: stored results, merged or compared. */
#include "harness/cli/common_options.h"
#include "harness/program/profile/profile.h"
#include "harness/report/stored.h"

struct report_arguments {
    struct outputs outputs;
    bool diff;
    bool merge;
    size_t hbw;
};

static const struct command_option report_options[] = {
    { "diff", NULL, read_flag, offsetof(struct report_arguments, diff),
      "compare OLD with NEW, even if their subjects have different names" },
    { "merge", NULL, read_flag, offsetof(struct report_arguments, merge),
      "set two runs of one subject side by side instead of comparing them" },
    { "hbw", "SIZE", read_size, offsetof(struct report_arguments, hbw),
      "say what a stored `ompact run` would have met with HBW nodes of that size" },
    { 0 },
};

static const struct option_group groups[] = {
    { report_options, 0 },
    { output_options, offsetof(struct report_arguments, outputs) },
    { 0 },
};

static enum exit_status report(const struct strings *paths, struct report_arguments *arguments)
{
    struct outputs *outputs = &arguments->outputs;

    for (size_t i = 0; i < paths->count; i++)
        outputs_protect(outputs, paths->items[i], "the results that it is made from");
    if (arguments->hbw != NO_COUNT && arguments->diff)
        give_up(EXIT_BAD_INPUT, "--hbw is for the report of a run, which --diff cannot compare");
    if (arguments->diff)
        return stored_report(paths, COMBINE_BY_COMPARING, outputs);
    if (arguments->hbw == NO_COUNT && !run_report_is_in(paths->items[0]))
        return stored_report(paths, arguments->merge ? COMBINE_BY_MERGING : COMBINE_AS_FITS,
                             outputs);
    if (outputs_have_baseline(outputs))
        give_up(EXIT_BAD_INPUT, "the report of a run has no verdicts, and so no baseline");
    if (outputs->tests.folder != NULL)
        give_up(EXIT_BAD_INPUT, "the report of a run has no failures, and so no tests to export");
    return run_report_merge(paths, arguments->hbw, &outputs->to);
}

static int run_report(int argc, char **argv)
{
    struct report_arguments arguments = { .hbw = NO_COUNT };
    AUTO_STRINGS struct strings paths =
        command_parse_words(&report_command, argc, argv, &arguments);

    if (paths.count == 0)
        give_up(EXIT_BAD_INPUT,
                "report needs results; `ompact check --output FILE.json` makes them");
    if (arguments.diff && (arguments.merge || paths.count != 2))
        give_up(EXIT_BAD_INPUT, "--diff takes two files, OLD and NEW, and no --merge");
    if (arguments.hbw == 0)
        give_up(EXIT_BAD_INPUT, "a program takes other paths on a machine without HBW, so no "
                                "stored run tells; try it with `ompact run --hbw 0`");

    const enum exit_status status = report(&paths, &arguments);
    outputs_free(&arguments.outputs);
    return (int)status;
}

const struct command report_command = {
    .name = "report",
    .summary = "merge or compare stored results, in any format",
    .usage = "report [OPTIONS] RESULTS.json...\n"
             "report [OPTIONS] OLD.json NEW.json\n"
             "report [OPTIONS] RUN.json... --hbw SIZE",
    .description =
        "Reads what other commands wrote as JSON. Shards are merged, and it is an error if\n"
        "one is missing. Different subjects become the columns of one matrix. Two runs of\n"
        "the same subject are compared, and then only a new failure exits with status 1.\n"
        "From a run without a limit, --hbw tells whether, when and where HBW would run out.",
    .examples = "ompact report shard-*.json --baseline known.txt --output junit.xml\n"
                "ompact report gcc.json clang.json --output matrix.html\n"
                "ompact report --diff libomp-19.json libomp-21.json\n"
                "ompact report run.json --hbw 48G",
    .groups = groups,
    .run = run_report,
};
