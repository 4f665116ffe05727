/* ompact check */
#include "harness/cli/common_options.h"
#include "harness/cli/machine.h"
#include "harness/cli/vm.h"

struct check_arguments {
    struct check_options check;
    struct judging judging;
    struct vm vm;
    struct machine_choice machine;
};

#define FIELD(member) offsetof(struct check_arguments, member)

static const struct command_option options[] = {
    { "filter", "GLOB", read_strings, FIELD(check.selection.filters),
      "only the cases whose name, rule or topic matches; may be repeated" },
    { "exclude", "GLOB", read_strings, FIELD(check.selection.exclusions),
      "leave such cases out; may be repeated" },
    { "list", NULL, read_flag, FIELD(check.list),
      "name the cases instead of running them; with -v, their rules too" },
    { "repeat", "N", read_positive, FIELD(check.repeat),
      "run each case N times and keep its worst verdict" },
    { "thorough", NULL, read_flag, FIELD(check.thorough),
      "leave no trial out for speed; without --filter, add the sweep and a fixed fuzz" },
    { "gdb", NULL, read_flag, FIELD(judging.gdb),
      "run the first failure again in gdb, and stop at the crash or before the wrong call" },
    { "exhaust-hbw", NULL, read_flag, FIELD(check.exhaust_hbw),
      "use up this machine's real high-bandwidth memory, to note what each subject does then" },
    { "cc", "COMMAND", read_strings, FIELD(check.compilers),
      "also judge the directives and clauses, as this C, C++ or Fortran compiler builds them; it "
      "may have flags, and be repeated" },
    { 0 },
};

static const struct command_option hbw_options[] = {
    { "hbw", "SIZE", read_size, FIELD(machine.hbw),
      "the size of each of the guest's HBW nodes (default: 128M)" },
    { 0 },
};

static const struct option_group groups[] = {
    { options, 0 },
    { judging_options, FIELD(judging) },
    { output_options, FIELD(judging.outputs) },
    { vm_options, FIELD(vm) },
    { hbw_options, 0 },
    { machine_options, FIELD(machine) },
    { 0 },
};

static int run_check(int argc, char **argv)
{
    struct check_arguments arguments = { .check.repeat = 1, .judging.seed = USUAL_SEED };

    arguments.judging.subjects = command_parse_words(&check_command, argc, argv, &arguments);
    machine_options_check(&arguments.machine);
    if ((arguments.machine.hbw != 0 || arguments.machine.file != NULL) && !arguments.vm.wanted)
        give_up(EXIT_BAD_INPUT, "%s needs --vm here; see 'ompact run' to limit a program's HBW",
                arguments.machine.file != NULL ? "--machine" : "--hbw");
    if (arguments.judging.gdb && (arguments.vm.wanted || arguments.check.compilers.count > 0))
        give_up(EXIT_BAD_INPUT, "--gdb cannot be combined with --vm or --cc");
    if (arguments.machine.hbw == 0)
        arguments.machine.hbw = HBW_NOT_CHOSEN;
    vm_enter(&arguments.vm, &arguments.machine);

    const enum exit_status status = judge_check(&arguments.judging, &arguments.check);
    judging_free(&arguments.judging);
    selection_free(&arguments.check.selection);
    strings_free(&arguments.check.compilers);
    return (int)status;
}

const struct command check_command = {
    .name = "check",
    .summary = "judge subjects against the rules",
    .usage = "check [OPTIONS] [SUBJECT...]",
    .description =
        "Judges OpenMP runtimes against the allocator rules. A SUBJECT is a library's path, a\n"
        "compiler (meaning the runtime that it links) or 'reference'. With none, it judges the\n"
        "reference and every runtime on this machine.",
    .examples = "ompact check /opt/vendor/lib/libomp.so --output verdicts.html\n"
                "ompact check gcc --cc gcc --baseline known.txt --output junit.xml\n"
                "ompact check clang --filter 'pool.*' --verbose",
    .groups = groups,
    .run = run_check,
};
