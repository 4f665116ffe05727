/* Threads that create and destroy allocators at the same instant. */
#include "suites/conformance/common.h"

enum { RACERS = 3, CREATIONS = 200 };

/* How many of the subject's instructions in a call are looked at. */
enum { REACH = 512 };

struct creations {
    const struct omp_api *api;
    uintptr_t space, null_handle;
    struct raw_trait traits[2];
    uintptr_t handles[RACERS * CREATIONS];
    size_t count; /* Of the creations that interrupted another. */
};

static void create_many(unsigned thread, void *argument)
{
    struct creations *creations = argument;

    for (size_t i = thread; i < COUNT_OF(creations->handles); i += RACERS)
        creations->handles[i] =
            creations->api->omp_init_allocator(creations->space, 2, creations->traits);
}

static void destroy_those_of_the_next(unsigned thread, void *argument)
{
    struct creations *creations = argument;

    for (size_t i = (thread + 1) % RACERS; i < COUNT_OF(creations->handles); i += RACERS)
        creations->api->omp_destroy_allocator(creations->handles[i]);
}

static struct creations prepare_creations(void)
{
    struct creations creations = {
        .space = case_constant(SPACE_DEFAULT),
        .null_handle = case_constant(ALLOCATOR_NULL),
        .traits = { { (int)case_constant(KEY_POOL_SIZE), POOL_BYTES },
                    { (int)case_constant(KEY_FALLBACK), case_constant(VALUE_NULL_FB) } },
    };

    REQUIRE_WORKING_POOLS();
    case_given("the threads only create such allocators, and then destroy each other's");
    creations.api = case_calling("omp_init_allocator");
    case_returned();
    return creations;
}

static void expect_distinct(const struct creations *creations, size_t count)
{
    bool distinct = true;

    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i && creations->handles[i] != creations->null_handle; j++)
            distinct &= creations->handles[i] != creations->handles[j];
    EXPECT(distinct, "pools that threads create at once are separate", "two have the same handle");
    /* Two handles may differ, and still lead to one record. */
    for (size_t i = 0; i < count; i++)
        if (creations->handles[i] != creations->null_handle)
            EXPECT(case_calling("omp_alloc")->omp_alloc(2 * POOL_BYTES, creations->handles[i]) ==
                       NULL,
                   "pools that threads create at once keep their traits",
                   "one serves more than its size");
    case_returned();
}

/* Threads that create allocators at once get different handles, and can destroy each other's. */
CASE(creations_stay_apart, .rule = RULE_INIT_INDEPENDENT, .settings = ONLY(SETTING_NO_MEMKIND),
     .reproducer = "concurrent_creations.c")
{
    struct creations creations = prepare_creations();

    race(RACERS, create_many, &creations);
    expect_distinct(&creations, COUNT_OF(creations.handles));
    race(RACERS, destroy_those_of_the_next, &creations);
}

static void create_one(unsigned thread, void *argument)
{
    struct creations *creations = argument;
    const size_t place = thread == 0 ? 0 : ++creations->count;

    creations->handles[place] =
        creations->api->omp_init_allocator(creations->space, 2, creations->traits);
}

/* The same holds when one creation is stopped halfway for others, and handles are used again. */
CASE(interrupted_creation_stays_apart, .rule = RULE_INIT_INDEPENDENT,
     .settings = ONLY(SETTING_NO_MEMKIND), .reproducer = "concurrent_creations.c")
{
    struct creations creations = prepare_creations();
    const unsigned mark =
        case_begin_control(RULE_INIT_DEFAULT_EMPTY, "600 allocators are too many even in turn");

    case_calling("omp_init_allocator or omp_destroy_allocator");
    for (unsigned thread = 0; thread < RACERS; thread++)
        create_many(thread, &creations);
    for (unsigned thread = 0; thread < RACERS; thread++)
        destroy_those_of_the_next(thread, &creations);
    case_returned();
    case_end_control(mark);
    interleave(0, REACH, create_one, &creations);
    expect_distinct(&creations, creations.count + 1);
    case_calling("omp_destroy_allocator");
    for (size_t i = 0; i <= creations.count; i++)
        creations.api->omp_destroy_allocator(creations.handles[i]);
    case_returned();
}
