#include "allocator/backend.h"

#include "allocator/backends.h"

#include <pthread.h>

const struct backend *_Atomic backend_chosen;

static void choose(void)
{
    const struct backend *memkind = backend_load_memkind();

    backend_chosen = memkind != NULL ? memkind : &backend_on_kernel;
}

const struct backend *backend_choose(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, choose);
    return backend_chosen;
}

bool backend_offers(enum kind kind)
{
    return kind == KIND_DEFAULT || backend_in_use()->offers(kind);
}

const char *backend_excuse(void)
{
    return backend_in_use()->excuse;
}
