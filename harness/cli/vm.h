/* --vm: a command runs itself again, with the same command line, in a guest. */
#ifndef HARNESS_CLI_VM_H
#define HARNESS_CLI_VM_H

#include "harness/cli/command.h"
#include "harness/guest/guest.h"

struct vm {
    bool wanted;
    struct guest guest;
};

/* --vm and the options that shape the guest, but for those of machine.h: for a struct vm. */
extern const struct command_option vm_options[];

/* Returns if no guest is wanted, or if this is the guest. Otherwise exits as the command there. */
void vm_enter(const struct vm *vm, const struct machine_choice *machine);

#endif
