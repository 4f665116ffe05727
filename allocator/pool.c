#include "allocator/pool.h"

#include "allocator/host.h"

#include <stdlib.h>

void pool_destroy(struct pool *pool)
{
    for (struct account *account = pool->first.next, *next; account != NULL; account = next) {
        next = account->next;
        free(account);
    }
}

/* Groups come and go unannounced, so an account that holds nothing passes to the next newcomer. */
static struct account *account_of(struct pool *pool, uint64_t group)
{
    struct account *account = &pool->first;
    struct account *idle = NULL;

    do {
        if (account->group == group)
            return account;
        if (atomic_load_explicit(&account->used, memory_order_relaxed) == 0)
            idle = account;
        account = account->next;
    } while (account != NULL);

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

struct account *pool_reserve_for_group(struct pool *pool, const struct traits *traits, size_t size)
{
    const uint64_t group = host_group(traits->access);
    const bool may_race = !traits->requests_overlap_never;

    if (may_race)
        pthread_mutex_lock(&pool->accounts_lock);
    struct account *account = account_of(pool, group);
    const bool charged = account != NULL && account_charge(account, traits->pool_size, size);
    if (may_race)
        pthread_mutex_unlock(&pool->accounts_lock);
    return charged ? account : NULL;
}
