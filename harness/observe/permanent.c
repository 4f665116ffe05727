#include "harness/observe/permanent.h"

#include "harness/shim/core/system.h"

#include <stdatomic.h>

enum { SLAB_BYTES = 64 * 1024, GRAIN = _Alignof(max_align_t) };

struct slab {
    atomic_size_t used;
    _Alignas(max_align_t) char bytes[SLAB_BYTES - GRAIN];
};

void *permanent_allocate(size_t size)
{
    static struct slab *_Atomic current;
    const size_t rounded = (size + GRAIN - 1) / GRAIN * GRAIN;

    if (size > SLAB_BYTES / 4)
        return system_take_pages(size);

    for (struct slab *slab = current;; current = slab) {
        const size_t start = slab ? atomic_fetch_add(&slab->used, rounded) : sizeof(slab->bytes);

        if (start + rounded <= sizeof(slab->bytes))
            return slab->bytes + start;
        slab = system_take_pages(sizeof(*slab));
        if (slab == NULL)
            return NULL;
    }
}
