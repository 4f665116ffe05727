/* Threads that create and destroy allocators at the same instant. */
#include "suites/conformance/common.h"

enum { RACERS = 3, CREATIONS = 200 };

struct creations {
    const struct omp_api *api;
    uintptr_t space, null_handle;
    struct raw_trait pool;
    uintptr_t handles[RACERS * CREATIONS];
};

static void create_many(unsigned thread, void *argument)
{
    struct creations *creations = argument;

    for (size_t i = thread; i < COUNT_OF(creations->handles); i += RACERS)
        creations->handles[i] =
            creations->api->omp_init_allocator(creations->space, 1, &creations->pool);
}

static void destroy_those_of_the_next(unsigned thread, void *argument)
{
    struct creations *creations = argument;

    for (size_t i = (thread + 1) % RACERS; i < COUNT_OF(creations->handles); i += RACERS)
        creations->api->omp_destroy_allocator(creations->handles[i]);
}

/* Threads that create allocators at once get different handles, and can destroy each other's. */
CASE(creations_stay_apart, .rule = RULE_INIT_INDEPENDENT, .settings = ONLY(SETTING_NO_MEMKIND),
     .reproducer = "concurrent_creations.c")
{
    struct creations creations = { .space = case_constant(SPACE_DEFAULT),
                                   .null_handle = case_constant(ALLOCATOR_NULL),
                                   .pool = { (int)case_constant(KEY_POOL_SIZE), POOL_BYTES } };
    bool distinct = true;

    destroy(create(POOL(POOL_BYTES)));
    case_given("the threads only create such allocators, and then destroy each other's");
    creations.api = case_calling("omp_init_allocator");
    case_returned();
    race(RACERS, create_many, &creations);
    for (size_t i = 0; i < COUNT_OF(creations.handles); i++)
        for (size_t j = 0; j < i && creations.handles[i] != creations.null_handle; j++)
            distinct &= creations.handles[i] != creations.handles[j];
    EXPECT(distinct, "pools that threads create at once are separate", "two have the same handle");
    race(RACERS, destroy_those_of_the_next, &creations);
}
