/* What the ledger shows of the subject's dealings with its back ends. */
#ifndef HARNESS_JOB_BACKEND_H
#define HARNESS_JOB_BACKEND_H

#include "harness/shared/control.h"

#define ROOM_UNKNOWN SIZE_MAX

struct holdings backend_holdings(const struct shim_control *shim);

/* From a block's address to the end of what the subject cut it from. */
size_t backend_room(const struct shim_control *shim, const void *block);

/* False if the subject has made no bad release. Otherwise describes the first. */
bool backend_bad_release(const struct shim_control *shim, char *text, size_t size);

#endif
