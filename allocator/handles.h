/*
 * The handles of created allocators. A handle is a slot's number and a serial number, never an
 * address, so a stale or foreign one can be told from a live one without following it.
 * Safe from any thread; finding takes no lock.
 */
#ifndef ALLOCATOR_HANDLES_H
#define ALLOCATOR_HANDLES_H

#include "allocator/abi.h"

#include <stdbool.h>

struct allocator;

/* No handle has this bit. */
#define HANDLE_SPARE_BIT (UINT64_C(1) << 63)

/* Sets allocator->handle. False if there is no memory for a slot, or 2^24 are taken. */
bool handles_add(struct allocator *allocator);
void handles_remove(allocator_handle handle);

/* NULL unless the handle is live. */
struct allocator *handles_find(allocator_handle handle);

#endif
