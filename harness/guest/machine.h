/* The virtual machine, and the QEMU that runs it. */
#ifndef HARNESS_GUEST_MACHINE_H
#define HARNESS_GUEST_MACHINE_H

#include "harness/base/child.h"
#include "harness/guest/guest.h"

struct virtual_machine {
    const struct description *description;
    const char *qemu;
    const char *kernel;
    bool uses_kvm;
    int initramfs; /* A file without a name, so that it cannot be left behind. */
};

/* The console goes to the log. Returns QEMU's process, or -1 and errno. */
pid_t machine_start(const struct virtual_machine *machine, int channel, int log);

#endif
