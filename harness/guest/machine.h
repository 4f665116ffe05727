/* The virtual machine, as QEMU's command line. */
#ifndef HARNESS_GUEST_MACHINE_H
#define HARNESS_GUEST_MACHINE_H

#include "harness/base/text.h"
#include "harness/guest/guest.h"

struct virtual_machine {
    const struct guest *guest;
    const char *qemu;
    const char *kernel;
    bool uses_kvm;

    /* Descriptors that QEMU inherits. No file has a name, so none can be left behind. */
    int initramfs;
    int channel;
};

/* The console is QEMU's standard output. */
struct strings machine_command(const struct virtual_machine *machine);

#endif
