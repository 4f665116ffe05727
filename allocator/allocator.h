/* Allocators: the predefined ones, and creating and destroying the others. */
#ifndef ALLOCATOR_ALLOCATOR_H
#define ALLOCATOR_ALLOCATOR_H

#include "allocator/handles.h"
#include "allocator/message.h"
#include "allocator/pool.h"
#include "allocator/space.h"
#include "allocator/traits.h"

#include <inttypes.h>

/* What a block's pages need besides being obtained. Most blocks need none of it. */
enum treatment {
    TREAT_PARTITION = 1 << 0, /* Ask the program's partitioner. */
    TREAT_PLACE = 1 << 1,     /* Bind parts of it to nodes. */
    TREAT_COMMIT = 1 << 2,    /* Touch it, and verify where it landed. */
    TREAT_LOCK = 1 << 3,
    TREAT_DROP = 1 << 4,     /* When it is freed, give its pages back to the kernel. */
    TREAT_DESCRIBE = 1 << 5, /* Tell Memcheck of it. */
};

/* Nothing but the pool changes after creation. */
struct allocator {
    allocator_handle handle;
    enum kind kind; /* KIND_NONE: predefined, on memory that may be absent, so ask each time. */
    unsigned treatment;
    struct traits traits;
    space_handle space_as_given;
    struct space space;
    node_set nodes; /* Known only with TREAT_PARTITION or TREAT_PLACE. */
    struct pool pool;
};

/* NULL_ALLOCATOR if the machine cannot comply, an argument is bad, or memory is short. */
allocator_handle allocator_create(space_handle space, const struct alloctrait *traits,
                                  size_t count);

/* The same for the one that OMP_ALLOCATOR describes, which takes no memory and lasts for good. */
allocator_handle allocator_create_initial(space_handle space, const struct alloctrait *traits,
                                          size_t count);

void allocator_destroy(allocator_handle handle);

/* By handle: the predefined allocators, and then the one that OMP_ALLOCATOR describes. */
enum { INITIAL_ALLOC = THREAD_MEM_ALLOC + 1, PERMANENT_COUNT };
extern __attribute__((visibility("hidden"))) struct allocator permanent_allocators[PERMANENT_COUNT];

/* NULL unless the handle is ours and alive. */
static inline struct allocator *allocator_find(allocator_handle handle)
{
    if (handle >= PERMANENT_COUNT)
        return handles_find(handle);

    struct allocator *allocator = &permanent_allocators[handle];
    return allocator->handle == NULL_ALLOCATOR ? NULL : allocator;
}

/* Stops the program where allocator_find gives NULL. `role` is what the handle was used as. */
static inline struct allocator *allocator_require(allocator_handle handle, const char *role)
{
    struct allocator *allocator = allocator_find(handle);

    if (allocator == NULL)
        message_abort("%s %#" PRIxPTR " was destroyed, or was not made by this library", role,
                      handle);
    return allocator;
}

#endif
