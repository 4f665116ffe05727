#include "harness/job/backend.h"

#include <stdio.h>

struct holdings backend_holdings(const struct shim_control *shim)
{
    struct holdings all = { 0 };

    for (enum backend backend = 0; backend < BACKEND_COUNT; backend++) {
        const struct holdings held = shim->holdings(backend);

        all.blocks += held.blocks;
        all.bytes += held.bytes;
    }
    return all;
}

size_t backend_room(const struct shim_control *shim, const void *block)
{
    struct held_block source;

    /* A block that has no room at all starts just past what it was cut from. */
    if (!shim->find_block(block, &source) &&
        !(shim->find_block((const char *)block - 1, &source) && source.backend == BACKEND_MALLOC))
        return ROOM_UNKNOWN;
    /* Neighbouring mappings may lawfully be used as one. */
    if (source.backend == BACKEND_MMAP)
        return ROOM_UNKNOWN;
    return source.address + source.size - (uintptr_t)block;
}

bool backend_bad_release(const struct shim_control *shim, char *text, size_t size)
{
    struct misuse misuse;

    if (shim->misuses(&misuse) == 0)
        return false;
    snprintf(text, size, "a %s (obtained as %s, released as %s)", misuse_name(misuse.kind),
             misuse.obtained_as ? misuse.obtained_as : "unknown",
             misuse.released_as ? misuse.released_as : "unknown");
    return true;
}
