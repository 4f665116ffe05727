/* Runs a command in a guest with nothing loaded around it, for the tests of the guest itself. */
#include "harness/cli/machine.h"
#include "harness/cli/vm.h"

#include <stdio.h>
#include <unistd.h>

struct settings {
    struct vm vm;
    struct machine_choice machine;
};

static const struct command_option options[] = {
    { "hbw", "SIZE", read_size, offsetof(struct settings, machine.hbw),
      "the size of each HBW node" },
    { 0 },
};

static const struct command in_guest = {
    .name = "in-guest",
    .usage = "in-guest [OPTIONS] -- PROGRAM [ARGUMENT...]",
    .description = "Runs a program in the guest as it is, with nothing of ompact under it.",
    .examples = "in-guest --hbw 48M -- numactl -H",
    .groups =
        (const struct option_group[]){ { options, 0 },
                                       { machine_options, offsetof(struct settings, machine) },
                                       { vm_options, offsetof(struct settings, vm) },
                                       { 0 } },
};

int main(int argc, char **argv)
{
    struct settings settings = { .vm.wanted = true, .machine.hbw = HBW_NOT_CHOSEN };
    char **program = command_parse(&in_guest, argc, argv, &settings).program;

    vm_enter(&settings.vm, &settings.machine);
    execvp(program[0], program);
    perror(program[0]);
    return 127;
}
