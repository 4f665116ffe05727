#include "allocator/pool.h"

#include "allocator/host.h"

#include <stdlib.h>

/* libfiu's test of a fault point. Null unless the process has loaded libfiu. */
__attribute__((weak, visibility("default"))) int fiu_fail(const char *point);

void pool_init(struct pool *pool)
{
    *pool = (struct pool){ .accounts_lock = PTHREAD_MUTEX_INITIALIZER };
}

void pool_destroy(struct pool *pool)
{
    for (struct account *account = pool->first.next, *next; account != NULL; account = next) {
        next = account->next;
        free(account);
    }
}

static enum outcome charge(struct account *account, size_t limit, size_t size)
{
    size_t used = atomic_load_explicit(&account->used, memory_order_relaxed);

    do {
        if (size > limit - used)
            return OUTCOME_POOL_FULL;
    } while (!atomic_compare_exchange_weak_explicit(&account->used, &used, used + size,
                                                    memory_order_relaxed, memory_order_relaxed));
    return OUTCOME_OK;
}

/* Groups come and go unannounced, so an account that holds nothing passes to the next newcomer. */
static struct account *account_of(struct pool *pool, uint64_t group)
{
    struct account *idle = NULL;

    for (struct account *account = &pool->first; account != NULL; account = account->next) {
        if (account->group == group)
            return account;
        if (atomic_load_explicit(&account->used, memory_order_relaxed) == 0)
            idle = account;
    }
    if (idle == NULL) {
        idle = calloc(1, sizeof *idle);
        if (idle == NULL)
            return NULL;
        idle->next = pool->first.next;
        pool->first.next = idle;
    }
    idle->group = group;
    return idle;
}

static enum outcome charge_group(struct pool *pool, const struct traits *traits, size_t size,
                                 struct account **charged)
{
    const uint64_t group = host_group(traits->access);
    const bool may_race = !traits->requests_overlap_never;

    if (may_race)
        pthread_mutex_lock(&pool->accounts_lock);
    *charged = account_of(pool, group);
    const enum outcome outcome =
        *charged == NULL ? OUTCOME_NO_MEMORY : charge(*charged, traits->pool_size, size);
    if (may_race)
        pthread_mutex_unlock(&pool->accounts_lock);
    return outcome;
}

enum outcome pool_reserve(struct pool *pool, const struct traits *traits, size_t size,
                          struct account **charged)
{
    if (fiu_fail != NULL && fiu_fail("pool") != 0)
        return OUTCOME_POOL_FULL;
    if (traits->access != ACCESS_ALL)
        return charge_group(pool, traits, size, charged);

    *charged = &pool->first;
    return charge(&pool->first, traits->pool_size, size);
}
