/* Atomic instructions cost as much as a malloc, and a process with one thread needs none. */
#ifndef HARNESS_SHIM_CORE_ATOMIC_H
#define HARNESS_SHIM_CORE_ATOMIC_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define SURELY_SINGLE_THREADED (__libc_single_threaded != 0)
#else
#define SURELY_SINGLE_THREADED false
#endif

enum { CACHE_LINE = 64 };

/* Returns the sum. */
static inline uint64_t counter_add(_Atomic uint64_t *counter, uint64_t amount)
{
    if (!SURELY_SINGLE_THREADED)
        return atomic_fetch_add_explicit(counter, amount, memory_order_relaxed) + amount;

    const uint64_t sum = atomic_load_explicit(counter, memory_order_relaxed) + amount;
    atomic_store_explicit(counter, sum, memory_order_relaxed);
    return sum;
}

#endif
