/* The virtual machine, as QEMU's command line. */
#ifndef HARNESS_GUEST_MACHINE_H
#define HARNESS_GUEST_MACHINE_H

#include "harness/base/child.h"
#include "harness/base/text.h"
#include "harness/guest/guest.h"

struct virtual_machine {
    const struct guest *guest;
    const char *qemu;
    const char *kernel;
    bool uses_kvm;
    int initramfs; /* A file without a name, so that it cannot be left behind. */
};

/* The descriptors that QEMU starts with. */
enum { QEMU_CHANNEL = CHILD_FIRST_PASSED, QEMU_INITRAMFS };

/* The console is QEMU's standard output. */
struct strings machine_command(const struct virtual_machine *machine);

#endif
