/* Threads that create and destroy allocators at the same instant. */
#include "suites/conformance/common.h"

enum { RACERS = 3, CREATIONS = 200 };

struct workshop {
    const struct omp_api *api;
    uintptr_t space, null_handle;
    struct raw_trait pool;
    uintptr_t handles[RACERS * CREATIONS];
};

static void create_many(unsigned thread, void *argument)
{
    struct workshop *shop = argument;

    for (size_t i = thread; i < COUNT_OF(shop->handles); i += RACERS)
        shop->handles[i] = shop->api->omp_init_allocator(shop->space, 1, &shop->pool);
}

static void destroy_those_of_the_next(unsigned thread, void *argument)
{
    struct workshop *shop = argument;

    for (size_t i = (thread + 1) % RACERS; i < COUNT_OF(shop->handles); i += RACERS)
        shop->api->omp_destroy_allocator(shop->handles[i]);
}

CASE(creations_stay_apart, .rule = RULE_INIT_INDEPENDENT, .settings = ONLY(SETTING_NO_MEMKIND),
     .reproducer = "concurrent_creations.c")
{
    struct workshop shop = { .space = case_constant(SPACE_DEFAULT),
                             .null_handle = case_constant(ALLOCATOR_NULL),
                             .pool = { (int)case_constant(KEY_POOL_SIZE), POOL_BYTES } };
    bool distinct = true;

    destroy(create(POOL(POOL_BYTES)));
    case_given("the threads only create such allocators, and then destroy each other's");
    shop.api = case_calling("omp_init_allocator");
    case_returned();
    race(RACERS, create_many, &shop);
    for (size_t i = 0; i < COUNT_OF(shop.handles); i++)
        for (size_t j = 0; j < i && shop.handles[i] != shop.null_handle; j++)
            distinct &= shop.handles[i] != shop.handles[j];
    EXPECT(distinct, "pools that threads create at once are separate", "two have the same handle");
    race(RACERS, destroy_those_of_the_next, &shop);
}
