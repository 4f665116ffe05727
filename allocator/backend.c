#include "allocator/backend.h"

#include "allocator/backends.h"

#include <pthread.h>

static const struct backend *_Atomic chosen;

static void choose(void)
{
    const struct backend *memkind = backend_load_memkind();

    chosen = memkind != NULL ? memkind : &backend_on_kernel;
}

static const struct backend *backend(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (chosen == NULL)
        pthread_once(&once, choose);
    return chosen;
}

bool backend_offers(enum kind kind)
{
    return kind == KIND_DEFAULT || backend()->offers(kind);
}

const char *backend_excuse(void)
{
    return backend()->excuse;
}

bool backend_always_unmaps(enum kind kind)
{
    return kind != KIND_DEFAULT && backend() == &backend_on_kernel;
}

void *backend_obtain(enum kind kind, size_t size, bool zeroed)
{
    return backend()->obtain(kind, size, zeroed);
}

void backend_release(enum kind kind, void *base)
{
    chosen->release(kind, base);
}
