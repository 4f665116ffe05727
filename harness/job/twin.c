#include "harness/job/twin.h"

#include "harness/base/number.h"
#include "harness/shared/macros.h"

static uintptr_t null_handle(const struct omp_api *api)
{
    return api->profile.value[ALLOCATOR_NULL];
}

uintptr_t twin_create(struct original original, size_t pool)
{
    const uintptr_t *numbers = original.api->profile.value;
    struct raw_trait raw[TRAITS_MAX + 2] = { { (int)numbers[KEY_FALLBACK], numbers[VALUE_NULL_FB] },
                                             { (int)numbers[KEY_POOL_SIZE], pool } };
    int count = pool > 0 ? 2 : 1;

    for (size_t i = 0; i < TRAITS_MAX; i++) {
        const struct omp_trait *trait = &original.traits->at[i];

        if (trait->form != TRAIT_ABSENT && !trait_says_default(trait) &&
            trait->key != KEY_FALLBACK && trait->key != KEY_FB_DATA && trait->key != KEY_POOL_SIZE)
            raw[count++] = (struct raw_trait){
                (int)numbers[trait->key],
                trait->form == TRAIT_NAMED ? numbers[trait->value] : trait->value,
            };
    }
    return original.api->omp_init_allocator(numbers[original.space], count, raw);
}

bool twin_serves(struct original original, size_t pool, struct omp_request request)
{
    const uintptr_t twin = twin_create(original, pool);
    if (twin == null_handle(original.api))
        return false;

    const bool served = omp_request_try(original.api, request, twin) != 0;
    original.api->omp_destroy_allocator(twin);
    return served;
}

static size_t largest_fit(const struct omp_api *api, uintptr_t pool)
{
    size_t fits = 0;

    for (size_t too_much = ROOMY_POOL + 1; too_much - fits > 1;) {
        const size_t size = (fits + too_much) / 2;

        *(omp_request_try(api, alloc_request(size), pool) ? &fits : &too_much) = size;
    }
    return fits;
}

static void use_many_sizes(const struct omp_api *api, uintptr_t pool, unsigned rounds)
{
    for (unsigned round = 0; round < rounds; round++) {
        for (size_t size = 1; size <= 64 * KIB; size += 1 + size / 4) {
            void *blocks[8];

            for (size_t i = 0; i < COUNT_OF(blocks); i++)
                blocks[i] = api->omp_alloc(size, pool);
            for (size_t i = 0; i < COUNT_OF(blocks); i++)
                if (blocks[i] != NULL)
                    api->omp_free(blocks[i], pool);
        }
    }
}

bool twin_keeps_a_reserve(struct original original)
{
    const struct omp_api *api = original.api;
    const uintptr_t pool = twin_create(original, ROOMY_POOL);
    if (pool == null_handle(api))
        return false;

    const size_t fresh = largest_fit(api, pool);
    use_many_sizes(api, pool, 16);
    const size_t used = largest_fit(api, pool);
    use_many_sizes(api, pool, 16);
    const bool is_bounded = used > fresh / 4 && used < fresh && largest_fit(api, pool) >= used;

    api->omp_destroy_allocator(pool);
    return is_bounded;
}

bool twin_favours_large_blocks(struct original original)
{
    for (size_t pool = 4 * KIB; pool <= 64 * KIB; pool *= 4) {
        bool served_more = false;

        for (size_t size = pool; size > 0; size = size * 3 / 4) {
            const bool served = twin_serves(original, pool, alloc_request(size));

            if (served_more && !served)
                return true;
            served_more = served;
        }
    }
    return false;
}

enum room twin_room_for(struct original original, size_t pool, struct omp_request request)
{
    if (twin_serves(original, pool, request))
        return twin_keeps_a_reserve(original) ? ROOM_RESERVED : ROOM_PROMISED;
    return twin_serves(original, 0, request) ? ROOM_TOO_SMALL : ROOM_NOT_AT_ISSUE;
}
