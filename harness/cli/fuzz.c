/* ompact fuzz */
#include "harness/cli/common_options.h"

struct fuzz_arguments {
    struct fuzz_options fuzz;
    struct judging judging;
};

#define FIELD(member) offsetof(struct fuzz_arguments, member)

static const struct command_option options[] = {
    { "seconds", "N", read_seconds, FIELD(fuzz.seconds),
      "how long to search each subject (default: 30); shrinking a new finding may run past it" },
    { "scenarios", "N", read_positive, FIELD(fuzz.scenarios),
      "stop after N scenarios, which does not depend on the machine's speed" },
    { "first", NULL, read_flag, FIELD(fuzz.first), "stop at the first finding" },
    { "save", "DIR", read_string, FIELD(fuzz.save),
      "keep each finding there, as a scenario and a C program" },
    { 0 },
};

static const struct option_group groups[] = {
    { options, 0 },
    { judging_options, FIELD(judging) },
    { output_options, FIELD(judging.outputs) },
    { 0 },
};

static int run_fuzz(int argc, char **argv)
{
    struct fuzz_arguments arguments = { .judging.seed = USUAL_SEED };

    arguments.judging.subjects = command_parse_words(&fuzz_command, argc, argv, &arguments);
    if (arguments.judging.subjects.count == 0)
        strings_add(&arguments.judging.subjects, "reference");

    const enum exit_status status = judge_fuzz(&arguments.judging, &arguments.fuzz);
    judging_free(&arguments.judging);
    return (int)status;
}

const struct command fuzz_command = {
    .name = "fuzz",
    .summary = "run random scenarios against the model",
    .usage = "fuzz [OPTIONS] [SUBJECT...]",
    .description =
        "Makes up conforming programs, with and without faults and threads, and checks every\n"
        "call against a model of the rules. Each finding is shrunk to a few lines. The same\n"
        "seed gives the same scenarios. With no SUBJECT it runs on the reference.",
    .examples = "ompact fuzz /opt/vendor/lib/libomp.so --seconds 60 --save findings\n"
                "ompact fuzz gcc --scenarios 20000 --seed 7",
    .groups = groups,
    .run = run_fuzz,
};
