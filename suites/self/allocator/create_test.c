/* Creating and destroying allocators, and what their handles are good for. */
#include "suites/self/allocator/fixture.h"

static bool accepts(int key, uintptr_t value)
{
    const allocator_handle allocator = CREATE(DEFAULT_MEM_SPACE, { key, value });

    ref.omp_destroy_allocator(allocator);
    return allocator != NULL_ALLOCATOR;
}

#define BIT(value) (1U << (value))

UNIT_TEST(each_named_trait_takes_its_own_values_and_no_others)
{
    /* Alone, allocator_fb and partitioner lack the trait that goes with them. */
    static const struct {
        int key;
        unsigned values;
    } legal[] = {
        { ATK_SYNC_HINT,
          BIT(ATV_CONTENDED) | BIT(ATV_UNCONTENDED) | BIT(ATV_SERIALIZED) | BIT(ATV_PRIVATE) },
        { ATK_ACCESS, BIT(ATV_ALL) | BIT(ATV_MEMSPACE) | BIT(ATV_DEVICE) | BIT(ATV_CGROUP) |
                          BIT(ATV_PTEAM) | BIT(ATV_THREAD) },
        { ATK_FALLBACK, BIT(ATV_DEFAULT_MEM_FB) | BIT(ATV_NULL_FB) | BIT(ATV_ABORT_FB) },
        { ATK_PINNED, BIT(ATV_FALSE) | BIT(ATV_TRUE) },
        { ATK_PARTITION,
          BIT(ATV_ENVIRONMENT) | BIT(ATV_NEAREST) | BIT(ATV_BLOCKED) | BIT(ATV_INTERLEAVED) },
        { ATK_TARGET_ACCESS, BIT(ATV_SINGLE) | BIT(ATV_MULTIPLE) },
        { ATK_ATOMIC_SCOPE, BIT(ATV_DEVICE) | BIT(ATV_ALL) },
        { ATK_HUGE_PAGES, BIT(ATV_FALSE) | BIT(ATV_TRUE) },
        { ATK_PLACEMENT, 0 },
    };

    load_reference();
    for (size_t i = 0; i < COUNT(legal); i++) {
        const unsigned expected = legal[i].values | BIT(ATV_DEFAULT_5_0);

        for (unsigned value = 0; value < 32; value++)
            CU_ASSERT(accepts(legal[i].key, value) == ((expected & BIT(value)) != 0));
        CU_ASSERT(accepts(legal[i].key, ATV_DEFAULT));
    }
    CU_ASSERT(machine->libc_blocks == 0 && machine->memkind_blocks == 0 && said_nothing());
}

UNIT_TEST(bad_arguments_give_the_null_handle)
{
    load_reference();
    CU_ASSERT(!accepts(ATK_ALIGNMENT, 0) && !accepts(ATK_ALIGNMENT, 3));
    CU_ASSERT(accepts(ATK_ALIGNMENT, 1) && accepts(ATK_ALIGNMENT, 2));
    CU_ASSERT(!accepts(ATK_POOL_SIZE, 0) && accepts(ATK_POOL_SIZE, 1));
    CU_ASSERT(!accepts(ATK_PART_SIZE, 0) && accepts(ATK_PART_SIZE, 1));
    CU_ASSERT(!accepts(0, ATV_DEFAULT) && !accepts(99, ATV_TRUE));
    CU_ASSERT(CREATE(DEFAULT_MEM_SPACE, NULL_FB, { ATK_PINNED, 9 }) == NULL_ALLOCATOR);
    CU_ASSERT(CREATE(DEFAULT_MEM_SPACE, FALLS_TO(77)) == NULL_ALLOCATOR);
    CU_ASSERT(ref.omp_init_allocator(DEFAULT_MEM_SPACE, -1, NULL) == NULL_ALLOCATOR);

    static const space_handle no_spaces[] = { 5, 100, (space_handle)1 << 63,
                                              (space_handle)0xb << 60 | 1, UINTPTR_MAX };
    for (size_t i = 0; i < COUNT(no_spaces); i++)
        CU_ASSERT(ref.omp_init_allocator(no_spaces[i], 0, NULL) == NULL_ALLOCATOR);
    CU_ASSERT(machine->libc_blocks == 0);
}

UNIT_TEST(the_default_value_is_as_good_as_no_trait)
{
    load_reference();
    for (int key = ATK_SYNC_HINT; key <= ATK_PARTITIONER_ARG; key++) {
        if (key == 11) /* device_access has a number, but no meaning. */
            continue;
        const allocator_handle allocator = CREATE(DEFAULT_MEM_SPACE, { key, ATV_DEFAULT });
        CU_ASSERT_STRING_EQUAL(kind_serving(allocator), "DEFAULT");
        CU_ASSERT(machine->last.size < 200);
    }
    CU_ASSERT(serves(CREATE(DEFAULT_MEM_SPACE, { ATK_POOL_SIZE, 1 }, { ATK_FALLBACK, 2 }), 9));
    CU_ASSERT(has_room(pool_of(2), 2));
}

UNIT_TEST(only_the_counted_traits_apply)
{
    const struct alloctrait traits[] = { NULL_FB, { ATK_POOL_SIZE, 8 } };

    load_reference();
    CU_ASSERT(serves(ref.omp_init_allocator(DEFAULT_MEM_SPACE, 1, traits), 9));
    CU_ASSERT(has_room(ref.omp_init_allocator(DEFAULT_MEM_SPACE, 2, traits), 8));
}

UNIT_TEST(device_traits_may_name_only_the_host)
{
    load_reference_with_host();
    host->devices = 2;
    CU_ASSERT(accepts(ATK_PIN_DEVICE, 2) && !accepts(ATK_PIN_DEVICE, 0));
    CU_ASSERT(accepts(ATK_PREFERRED_DEVICE, 2) && !accepts(ATK_PREFERRED_DEVICE, 1));
}

UNIT_TEST(without_memory_for_the_record_the_handle_is_null)
{
    load_reference();
    machine->libc_fails = true;
    CU_ASSERT(ref.omp_init_allocator(DEFAULT_MEM_SPACE, 0, NULL) == NULL_ALLOCATOR);
    machine->libc_fails = false;
    CU_ASSERT(ref.omp_init_allocator(DEFAULT_MEM_SPACE, 0, NULL) != NULL_ALLOCATOR);
}

UNIT_TEST(thousands_of_allocators_stay_apart_and_their_slots_are_reused)
{
    enum { SHELF = 4096, MANY = SHELF + 100 };
    static allocator_handle pools[MANY];

    load_reference_without_memkind();
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < MANY; i++) {
            if (round == 0 && i == SHELF) {
                machine->libc_fails_from = 10000;
                CU_ASSERT(pool_of(1) == NULL_ALLOCATOR && machine->libc_blocks == SHELF);
                machine->libc_fails_from = 0;
            }
            pools[i] = pool_of(i + 1);
        }
        for (size_t i = 0; i < MANY; i++) {
            CU_ASSERT_FATAL(pools[i] != NULL_ALLOCATOR && has_room(pools[i], i + 1));
            ref.omp_destroy_allocator(pools[i]);
        }
        CU_ASSERT(machine->libc_blocks == 1); /* The second shelf of slots. */
    }
}

UNIT_TEST(destroying_a_permanent_allocator_does_nothing)
{
    load_reference();
    for (allocator_handle handle = NULL_ALLOCATOR; handle <= THREAD_MEM_ALLOC; handle++) {
        ref.omp_destroy_allocator(handle);
        CU_ASSERT(serves(handle, 64));
    }
}

UNIT_TEST(a_dead_or_foreign_handle_is_named_and_never_followed)
{
    load_reference();
    const allocator_handle dead = pool_of(100);
    const allocator_handle child = CREATE(DEFAULT_MEM_SPACE, { ATK_POOL_SIZE, 1 }, FALLS_TO(dead));
    void *block = ref.omp_alloc(10, dead);

    ref.omp_destroy_allocator(dead);
    ASSERT_STOPS(ref.omp_alloc(1, dead), "was destroyed");
    CU_ASSERT(pool_of(100) != dead);
    ASSERT_STOPS(ref.omp_alloc(1, dead), "ompact-ref: allocator 0x");
    ASSERT_STOPS(ref.omp_alloc(2, child), "fb_data allocator 0x");
    ASSERT_STOPS(ref.omp_free(block, NULL_ALLOCATOR), "the freed block's allocator");
    ASSERT_STOPS(ref.omp_destroy_allocator(dead), "the allocator to destroy");
    ASSERT_STOPS(ref.omp_set_default_allocator(dead), "the new default allocator");

    static const allocator_handle foreign[] = { 9, 10, 100, 0x7f0012345678, UINTPTR_MAX };
    for (size_t i = 0; i < COUNT(foreign); i++)
        ASSERT_STOPS(ref.omp_alloc(1, foreign[i]), "was not made by this library");
    ASSERT_STOPS(ref.omp_destroy_allocator(10), "was not made by this library");
}
