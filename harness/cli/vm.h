/* --vm: a command runs itself again, with the same command line, in a guest. */
#ifndef HARNESS_CLI_VM_H
#define HARNESS_CLI_VM_H

#include "harness/cli/command.h"
#include "harness/guest/guest.h"

#define VM_DEFAULT_HBW ((size_t)128 << 20)

struct vm {
    bool wanted;
    struct guest guest;
};

/* --vm and the options that shape the guest, but for the size of its HBW: for a struct vm. */
extern const struct command_option vm_options[];

/* Returns if no guest is wanted, or if this is the guest. Otherwise exits as the command there. */
void vm_enter(const struct vm *vm, size_t hbw);

#endif
