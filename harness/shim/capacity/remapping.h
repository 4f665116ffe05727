/* Keeps the model's pages in step with munmap, mremap, madvise and brk. */
#ifndef HARNESS_SHIM_CAPACITY_REMAPPING_H
#define HARNESS_SHIM_CAPACITY_REMAPPING_H

void remapping_start(void);

#endif
