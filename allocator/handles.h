/*
 * The handles of created allocators. A handle is a slot's number and a serial number, never an
 * address, so a stale or foreign one can be told from a live one without following it.
 * Safe from any thread; finding takes no lock.
 */
#ifndef ALLOCATOR_HANDLES_H
#define ALLOCATOR_HANDLES_H

#include "allocator/abi.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct allocator;

/* No handle has this bit. */
#define HANDLE_SPARE_BIT (UINT64_C(1) << 63)

/* Sets allocator->handle. False if there is no memory for a slot, or 2^24 are taken. */
bool handles_add(struct allocator *allocator);
void handles_remove(allocator_handle handle);

enum { SHELF_SLOTS = 1 << 12, SHELVES = 1 << 12, SLOTS = SHELVES * SHELF_SLOTS };

struct slot {
    _Atomic allocator_handle handle; /* NULL_ALLOCATOR while vacant. */
    union {
        struct allocator *allocator;
        size_t next_vacant;
    };
};

/* Shelves never move and are never freed, which is what lets readers go without the lock. */
extern __attribute__((visibility("hidden"))) struct slot *_Atomic shelves[SHELVES];

/* NULL if its shelf does not exist. */
static inline struct slot *slot_of(allocator_handle handle)
{
    const size_t index = handle % SLOTS;
    struct slot *shelf = atomic_load_explicit(&shelves[index / SHELF_SLOTS], memory_order_acquire);

    return shelf == NULL ? NULL : &shelf[index % SHELF_SLOTS];
}

/* NULL unless the handle is live. */
static inline struct allocator *handles_find(allocator_handle handle)
{
    const struct slot *slot = slot_of(handle);

    if (slot == NULL || atomic_load_explicit(&slot->handle, memory_order_acquire) != handle)
        return NULL;
    return slot->allocator;
}

#endif
