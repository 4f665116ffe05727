/* ompact run: a user's program under limited HBW, faults and the ledger. */
#include "harness/base/memory.h"
#include "harness/base/path.h"
#include "harness/cli/machine.h"
#include "harness/cli/vm.h"
#include "harness/launch/fault_text.h"
#include "harness/launch/gdb.h"
#include "harness/program/profile/profile.h"
#include "harness/shared/record/rank.h"

#include <strings.h>
#include <unistd.h>

struct run_arguments {
    struct machine_choice machine;
    enum when_full when_full;
    enum setting setting; /* SETTING_COUNT unless it is given. */
    struct strings faults;
    const char *subject;
    uint64_t seed;
    bool measures;
    bool debugs;
    bool leaks;
    bool list_points;
    bool with_malloc;
    struct destinations to;
    struct vm vm;
};

static bool read_when_full(const char *value, void *field, char **error)
{
    for (enum when_full choice = 0; choice < COUNT_OF(when_full_names); choice++) {
        if (strcasecmp(value, when_full_names[choice]) == 0) {
            *(enum when_full *)field = choice;
            return true;
        }
    }
    return refuse(error, "'%s' is not one of kernel, null, spill and kill", value);
}

static bool read_setting(const char *value, void *field, char **error)
{
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        if (strcasecmp(value, setting_name(setting)) == 0) {
            *(enum setting *)field = setting;
            return true;
        }
    }
    return refuse(error, "'%s' is not one of no-memkind, no-hbw and hbw", value);
}

#define FIELD(member) offsetof(struct run_arguments, member)

static const struct command_option run_options[] = {
    { "hbw", "SIZE", read_size, FIELD(machine.hbw),
      "the size of each HBW node, shared by all processes; 0 for none (default: no limit, or as in "
      "--machine)" },
    { "when-full", "WHAT", read_when_full, FIELD(when_full),
      "kernel (default: as Linux treats each kind), null, spill or kill" },
    { "fail", "POINT[:WHEN]", read_strings, FIELD(faults),
      "arm a fault point, or a site/ID from a sweep; may be repeated" },
    { "list-points", NULL, read_flag, FIELD(list_points),
      "list the fault points, and run nothing" },
    { "subject", "SUBJECT", read_string, FIELD(subject),
      "put this runtime, or the reference, in front of the program's own" },
    { "setting", "SETTING", read_setting, FIELD(setting),
      "show the program a machine that is no-memkind, no-hbw or hbw" },
    { "seed", "N", read_number, FIELD(seed), "for faults by chance (default: 1)" },
    { "measure", NULL, read_flag, FIELD(measures),
      "if a kill or NULL cuts it short, run it again unhindered to learn how much is enough" },
    { "gdb", NULL, read_flag, FIELD(debugs), "stop in gdb where HBW runs out" },
    { "leaks", NULL, read_flag, FIELD(leaks), "list the blocks that were never freed" },
    { "with-malloc", NULL, read_flag, FIELD(with_malloc),
      "follow the program's own calls of malloc as sites too" },
    { "format", "FORMAT", read_string, FIELD(to.format), "text, json or html" },
    { "output", "FILE", read_strings, FIELD(to.files),
      "write the report to FILE, as its extension implies; may be repeated" },
    { "verbose", NULL, read_flag, FIELD(to.verbose), "list every call site" },
    { 0 },
};

static const struct option_group groups[] = {
    { run_options, 0 }, { machine_options, FIELD(machine) }, { vm_options, FIELD(vm) }, { 0 }
};

static int list_points(void)
{
    AUTO_STRINGS struct strings names = fault_point_names();
    AUTO_TEXT struct text lines = { 0 };

    for (size_t i = 0; i < names.count; i++)
        text_printf(&lines, "%s\n", names.items[i]);
    return (int)output_print(&lines);
}

static void choose_machine(struct run_plan *plan, const struct run_arguments *arguments)
{
    struct machine_choice choice = arguments->machine;
    const bool has_size = choice.hbw != HBW_NOT_CHOSEN;
    char *error = NULL;

    if (arguments->setting != SETTING_COUNT) {
        plan->setting = arguments->setting;
        if (has_size && (choice.hbw > 0) != (plan->setting == SETTING_HBW))
            give_up(EXIT_BAD_INPUT, "--hbw contradicts --setting %s", setting_name(plan->setting));
    }
    if (arguments->when_full != WHEN_FULL_KERNEL && arguments->vm.wanted)
        give_up(EXIT_BAD_INPUT, "--when-full cannot overrule the real kernel of --vm");
    if (arguments->when_full != WHEN_FULL_KERNEL && !has_size && choice.file == NULL)
        give_up(EXIT_BAD_INPUT, "--when-full needs --hbw or --machine");

    plan->when_full = arguments->when_full;
    if (plan->setting != SETTING_HBW)
        choice.hbw = 0;
    else if (arguments->vm.wanted && !has_size && choice.file == NULL)
        choice.hbw = GUEST_DEFAULT_HBW;
    if (arguments->vm.wanted)
        plan_use_real_nodes(plan, &choice);
    else if (!plan_choose_machine(plan, &choice, &error))
        give_up(EXIT_BAD_INPUT, "%s", error);
}

static struct run_plan plan_from(const struct run_arguments *arguments, char **program,
                                 struct subject *subject)
{
    struct run_plan plan = plan_for(program, arguments->seed);
    char *error = NULL;

    choose_machine(&plan, arguments);
    if (arguments->debugs) {
        if (arguments->vm.wanted || plan.capacity == CAPACITY_UNLIMITED)
            give_up(EXIT_BAD_INPUT,
                    "--gdb needs --hbw or --machine, and cannot stop the real kernel of --vm");
        gdb_require();
        plan.run.debugger = getpid();
    }
    plan.run.finds_leaks = arguments->leaks;
    plan.run.follows_malloc = arguments->with_malloc;
    for (size_t i = 0; i < arguments->faults.count; i++) {
        if (!plan_add_fault(&plan, arguments->faults.items[i], &error))
            give_up(EXIT_BAD_INPUT, "--fail: %s", error);
    }
    if (arguments->subject != NULL) {
        if (!subject_find(arguments->subject, subject, &error))
            give_up(EXIT_BAD_INPUT, "--subject: %s", error);
        plan.subject = subject;
    }
    return plan;
}

static void protect_inputs(const struct destinations *to, const char *program,
                           const struct subject *subject)
{
    AUTO_FREE char *path = path_of_program(program);

    output_protect(to, path, "the program");
    output_protect(to, subject->path, "the subject");
}

static int run_program(int argc, char **argv)
{
    struct run_arguments arguments = { .machine.hbw = HBW_NOT_CHOSEN,
                                       .setting = SETTING_COUNT,
                                       .seed = 1 };
    struct operands operands = command_parse(&run_command, argc, argv, &arguments);
    struct subject subject = { 0 };

    if (arguments.list_points)
        return list_points();
    if (operands.words.count > 0 || operands.program == NULL || operands.program[0] == NULL)
        give_up(EXIT_BAD_INPUT, "name the program after --, as in: ompact run --hbw 64M -- %s",
                operands.words.count > 0 ? operands.words.items[0] : "./app");
    if (arguments.measures && (arguments.vm.wanted || rank_from_environment() >= 0))
        give_up(EXIT_BAD_INPUT, "--measure cannot repeat a guest or a single rank: run the whole "
                                "job once more, with neither --hbw nor --vm");
    machine_options_check(&arguments.machine);

    struct run_plan plan = plan_from(&arguments, operands.program, &subject);
    run_report_prepare(&arguments.to, rank_from_environment());
    protect_inputs(&arguments.to, operands.program[0], &subject);
    output_protect(&arguments.to, arguments.machine.file, "the machine's description");
    vm_enter(&arguments.vm, &plan.choice);

    const int status = profile_program(&plan, arguments.measures, &arguments.to);
    plan_free(&plan);
    subject_free(&subject);
    strings_free(&arguments.faults);
    strings_free(&arguments.to.files);
    return status;
}

const struct command run_command = {
    .name = "run",
    .summary = "run a program under limited HBW, faults and the ledger",
    .usage = "run [OPTIONS] -- PROGRAM [ARGUMENT...]",
    .description =
        "Runs an unmodified program as on a node with so much high-bandwidth memory, and\n"
        "reports when that ran out, which line did it, and how much would have been enough.\n"
        "The report goes to standard error or --output. The exit status is the program's.\n"
        "Under mpirun or srun, the ranks on a node share its HBW, and each writes a file of\n"
        "its own: r.json becomes r.0.json, r.1.json and so on, for 'ompact report' to merge.",
    .examples = "ompact run --hbw 64M -- ./app\n"
                "ompact run --machine numactl-H.txt --hbw 1G -- ./job.sh\n"
                "ompact run --hbw 16G --output report.html -- mpirun -n 4 ./app\n"
                "mpirun -n 4 ompact run --hbw 16G --output r.json -- ./app\n"
                "ompact run --fail memkind/hbw_preferred:3 --subject reference --leaks -- ./app",
    .groups = groups,
    .run = run_program,
};
