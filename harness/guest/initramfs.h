/* The guest's initial file system: init, the C library, the kernel's modules and the command. */
#ifndef HARNESS_GUEST_INITRAMFS_H
#define HARNESS_GUEST_INITRAMFS_H

#include "harness/guest/guest.h"

/* Init is linked like any program, so the kernel starts the loader. Ends its command line. */
#define INITRAMFS_KERNEL_ARGUMENTS "rdinit=/loader -- --library-path / /init"

/* Writes it as a cpio archive. Gives up if a part is missing. */
void initramfs_write(int file, const char *kernel_folder, const struct guest *guest,
                     const struct shape *shape, char *const argv[]);

#endif
