/*
 * The byte budget behind pool_size. It owns no memory: reserve before asking for some, and refund
 * if none comes. Each access group has an account, which is never overdrawn, not even for an
 * instant, so one thread's failure cannot make another's request fail. Safe from any thread.
 */
#ifndef ALLOCATOR_POOL_H
#define ALLOCATOR_POOL_H

#include "allocator/outcome.h"
#include "allocator/traits.h"

#include <pthread.h>
#include <stdatomic.h>

enum { CACHE_LINE = 64 };

struct account {
    /* Padded, so that threads which fight over the count do not also evict its neighbours. */
    char before[CACHE_LINE];
    _Atomic size_t used;
    char after[CACHE_LINE];
    uint64_t group;
    struct account *next;
};

struct pool {
    pthread_mutex_t accounts_lock;
    struct account first;
};

void pool_init(struct pool *pool);
void pool_destroy(struct pool *pool);

/* Charges all of size to the caller's account, or charges nothing. */
enum outcome pool_reserve(struct pool *pool, const struct traits *traits, size_t size,
                          struct account **charged);

static inline void pool_refund(struct account *charged, size_t size)
{
    atomic_fetch_sub_explicit(&charged->used, size, memory_order_relaxed);
}

#endif
