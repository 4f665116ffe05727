#include "allocator/handles.h"

#include "allocator/allocator.h"

#include <pthread.h>
#include <stdlib.h>

static struct slot first_shelf[SHELF_SLOTS];
struct slot *_Atomic shelves[SHELVES] = { first_shelf };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t first_vacant; /* The list of vacated slots ends in the first one never used. */
static size_t ever_used;
static uintptr_t serial;

static bool open_new_slot(void)
{
    if (slot_of(ever_used) == NULL)
        shelves[ever_used / SHELF_SLOTS] = calloc(SHELF_SLOTS, sizeof(struct slot));

    struct slot *slot = slot_of(ever_used);
    if (slot == NULL)
        return false;
    slot->next_vacant = ++ever_used;
    return true;
}

bool handles_add(struct allocator *allocator)
{
    pthread_mutex_lock(&lock);
    const bool has_room = first_vacant < ever_used || (ever_used < SLOTS && open_new_slot());
    if (has_room) {
        struct slot *slot = slot_of(first_vacant);

        allocator->handle = (++serial * SLOTS + first_vacant) & ~HANDLE_SPARE_BIT;
        first_vacant = slot->next_vacant;
        slot->allocator = allocator;
        slot->handle = allocator->handle;
    }
    pthread_mutex_unlock(&lock);
    return has_room;
}

void handles_remove(allocator_handle handle)
{
    struct slot *slot = slot_of(handle);

    pthread_mutex_lock(&lock);
    slot->handle = NULL_ALLOCATOR;
    slot->next_vacant = first_vacant;
    first_vacant = handle % SLOTS;
    pthread_mutex_unlock(&lock);
}
