/*
 * The byte budget behind pool_size. It owns no memory: reserve before asking for some, and refund
 * if none comes. Each access group has an account, which is never overdrawn, not even for an
 * instant, so one thread's failure cannot make another's request fail. Safe from any thread.
 */
#ifndef ALLOCATOR_POOL_H
#define ALLOCATOR_POOL_H

#include "allocator/traits.h"

#include <pthread.h>
#include <stdatomic.h>

/* The two locked instructions cost as much as the rest of a request, and one thread needs none. */
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define SURELY_SINGLE_THREADED (__libc_single_threaded != 0)
#else
#define SURELY_SINGLE_THREADED false
#endif

enum { CACHE_LINE = 64 };

struct account {
    /* Padded, so that threads which fight over the count do not also evict its neighbours. */
    char before[CACHE_LINE];
    _Atomic size_t used;
    char after[CACHE_LINE];
    uint64_t group;
    struct account *next;
};

/* Starts as zeros, but for the mutex's own initialiser. */
struct pool {
    pthread_mutex_t accounts_lock;
    struct account first;
};

void pool_destroy(struct pool *pool);

/* libfiu's test of a fault point. Null unless the process has loaded libfiu. */
__attribute__((weak, visibility("default"))) int fiu_fail(const char *point);

static inline bool account_charge(struct account *account, size_t limit, size_t size)
{
    size_t used = atomic_load_explicit(&account->used, memory_order_relaxed);

    do {
        if (size > limit - used)
            return false;
        if (SURELY_SINGLE_THREADED) {
            atomic_store_explicit(&account->used, used + size, memory_order_relaxed);
            break;
        }
    } while (!atomic_compare_exchange_weak_explicit(&account->used, &used, used + size,
                                                    memory_order_relaxed, memory_order_relaxed));
    return true;
}

/* pool_reserve, for any access but ACCESS_ALL. */
struct account *pool_reserve_for_group(struct pool *pool, const struct traits *traits, size_t size);

/* Charges all of size to the caller's account and returns that, or charges nothing: NULL. */
static inline struct account *pool_reserve(struct pool *pool, const struct traits *traits,
                                           size_t size)
{
    if (fiu_fail != NULL && fiu_fail("pool") != 0)
        return NULL;
    if (traits->access != ACCESS_ALL)
        return pool_reserve_for_group(pool, traits, size);
    return account_charge(&pool->first, traits->pool_size, size) ? &pool->first : NULL;
}

static inline void pool_refund(struct account *charged, size_t size)
{
    if (SURELY_SINGLE_THREADED)
        atomic_store_explicit(&charged->used, charged->used - size, memory_order_relaxed);
    else
        atomic_fetch_sub_explicit(&charged->used, size, memory_order_relaxed);
}

#endif
