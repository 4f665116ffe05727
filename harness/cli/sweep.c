/* ompact sweep */
#include "harness/cli/common_options.h"
#include "harness/cli/machine.h"

struct sweep_arguments {
    struct sweep_options sweep;
    struct judging judging;
};

#define FIELD(member) offsetof(struct sweep_arguments, member)

static const struct command_option options[] = {
    { "filter", "GLOB", read_strings, FIELD(sweep.selection.filters),
      "only the workloads whose name matches; may be repeated" },
    { "exclude", "GLOB", read_strings, FIELD(sweep.selection.exclusions),
      "leave such workloads out; may be repeated" },
    { "list", NULL, read_flag, FIELD(sweep.list),
      "name the workloads instead of sweeping them; with -v, print them too" },
    { "workload", "FILE", read_strings, FIELD(sweep.workload_files),
      "sweep this scenario instead of the built-in ones; may be repeated" },
    { "save", "DIR", read_string, FIELD(sweep.save),
      "keep each finding there, as a scenario and a C program" },
    { "every-call", NULL, read_flag, FIELD(sweep.every_call),
      "PROGRAM: fail every call, not just each call stack's first and last" },
    { "with-malloc", NULL, read_flag, FIELD(sweep.with_malloc),
      "PROGRAM: fail its own calls of malloc too" },
    { "hbw", "SIZE", read_size, FIELD(sweep.machine.hbw),
      "PROGRAM: the size of each HBW node (default: no limit, or as in --machine)" },
    { 0 },
};

static const struct option_group groups[] = {
    { options, 0 },
    { machine_options, FIELD(sweep.machine) },
    { judging_options, FIELD(judging) },
    { output_options, FIELD(judging.outputs) },
    { 0 },
};

static void check_usage_with_program(const struct sweep_arguments *arguments, char **program)
{
    const struct sweep_options *sweep = &arguments->sweep;
    const struct judging *judging = &arguments->judging;

    if (sweep->selection.filters.count > 0 || sweep->selection.exclusions.count > 0 ||
        sweep->workload_files.count > 0 || sweep->save != NULL || sweep->list)
        give_up(EXIT_BAD_INPUT,
                "--filter, --exclude, --list, --workload and --save do not apply to a program");
    if (program[0] == NULL)
        give_up(EXIT_BAD_INPUT, "name a program after --, as in: ompact sweep -- ./app");
    if (judging->subjects.count > 1)
        give_up(EXIT_BAD_INPUT, "a program is swept on one subject at a time");
    if (judging->runner.valgrind || judging->probe.spec || judging->probe.header != NULL ||
        judging->probe.host != NULL)
        give_up(EXIT_BAD_INPUT,
                "--valgrind, --spec, --header and --host do not apply to a program");
    if (judging->runner.variables.count > 0)
        give_up(EXIT_BAD_INPUT, "a program inherits the environment, so it needs no --env: "
                                "write NAME=VALUE ompact sweep -- PROGRAM");
}

static int run_sweep(int argc, char **argv)
{
    struct sweep_arguments arguments = { .sweep.machine.hbw = HBW_NOT_CHOSEN,
                                         .judging.seed = USUAL_SEED };
    const struct operands operands = command_parse(&sweep_command, argc, argv, &arguments);

    arguments.judging.subjects = operands.words;
    machine_options_check(&arguments.sweep.machine);
    if (operands.program != NULL)
        check_usage_with_program(&arguments, operands.program);
    else if (arguments.sweep.every_call || arguments.sweep.with_malloc ||
             arguments.sweep.machine.file != NULL || arguments.sweep.machine.hbw != HBW_NOT_CHOSEN)
        give_up(EXIT_BAD_INPUT, "that option needs a program: ompact sweep [OPTIONS] -- PROGRAM");

    const enum exit_status status =
        operands.program != NULL
            ? judge_program(&arguments.judging, &arguments.sweep, operands.program)
            : judge_sweep(&arguments.judging, &arguments.sweep);
    judging_free(&arguments.judging);
    selection_free(&arguments.sweep.selection);
    strings_free(&arguments.sweep.workload_files);
    return (int)status;
}

const struct command sweep_command = {
    .name = "sweep",
    .summary = "fail every back-end call in turn",
    .usage = "sweep [OPTIONS] [SUBJECT...]\nsweep [OPTIONS] [SUBJECT] -- PROGRAM [ARGUMENT...]",
    .description =
        "Runs workloads on each SUBJECT, and fails each of their back-end calls in turn: once,\n"
        "from then on, and together with one of the next two. The fallback has to be obeyed,\n"
        "live data kept, pool room and memory given back, and the allocator has to work again.\n"
        "\n"
        "With a PROGRAM, it fails that program's allocations instead, and names each call site\n"
        "whose failure leads to a crash, a hang or a new leak. It makes one run at a\n"
        "time unless --jobs is given, since a program may write files.",
    .examples = "ompact sweep /opt/vendor/lib/libomp.so --save findings\n"
                "ompact sweep gcc --filter 'sweep/high_bw/*'\n"
                "ompact sweep -- ./solver small.in",
    .groups = groups,
    .run = run_sweep,
};
