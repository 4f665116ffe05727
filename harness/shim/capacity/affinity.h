/*
 * Which processors a thread may use, since that decides its nearest nodes. Those of another
 * machine exist only here: the real kernel goes on running the thread wherever it likes.
 */
#ifndef HARNESS_SHIM_CAPACITY_AFFINITY_H
#define HARNESS_SHIM_CAPACITY_AFFINITY_H

#include "harness/shared/record/record.h"

struct processor_set affinity_at_start(const struct shape *shape);

/* These answer as the system calls do, with a negative error number for a failure. */
long affinity_set(pid_t id, size_t size, const void *mask);
long affinity_get(pid_t id, size_t size, void *mask);
long affinity_locate(unsigned *processor, unsigned *node);

/*
 * Around pthread_create, which would hand the attributes' processors to the real kernel.
 * False if they name none.
 */
bool affinity_take_from(const pthread_attr_t *attributes, struct processor_set *allowed);
void affinity_put_in(const pthread_attr_t *attributes, const struct processor_set *set);

#endif
