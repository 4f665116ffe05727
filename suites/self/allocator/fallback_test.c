/* The four fallbacks, for programs and for compiled code. */
#include "suites/self/allocator/fixture.h"

UNIT_TEST(default_mem_fb_tries_the_default_space_once)
{
    load_reference();
    const allocator_handle tiny = CREATE(HIGH_BW_MEM_SPACE, { ATK_POOL_SIZE, 8 },
                                         { ATK_ALIGNMENT, 2048 }, { ATK_FB_DATA, pool_of(1) });

    ref.omp_set_default_allocator(pool_of(1));
    CU_ASSERT(is_aligned(ref.omp_alloc(100, tiny), 2048));
    CU_ASSERT_STRING_EQUAL(machine->last.kind, "DEFAULT");
    CU_ASSERT(!serves(tiny, TOO_MUCH));
    for (allocator_handle handle = DEFAULT_MEM_ALLOC; handle <= THREAD_MEM_ALLOC; handle++)
        CU_ASSERT(!serves(handle, TOO_MUCH));
}

UNIT_TEST(a_long_chain_is_followed_to_its_end_with_the_strictest_alignment)
{
    load_reference();
    const allocator_handle last = pool_of(5000);
    allocator_handle first = last;
    for (size_t hop = 0; hop < 1000; hop++)
        first = CREATE(DEFAULT_MEM_SPACE, { ATK_POOL_SIZE, 10 }, FALLS_TO(first),
                       { ATK_ALIGNMENT, hop == 500 ? 1024 : 1 });

    void *block = ref.omp_calloc(10, 100, first);
    CU_ASSERT(is_aligned(block, 1024) && is_filled(block, 1000, 0));
    CU_ASSERT(has_room(last, 4000) && has_room(first, 4000));
    ref.omp_free(block, first);
    CU_ASSERT(has_room(last, 5000));
    CU_ASSERT(ref.omp_alloc(10, first) != NULL && has_room(last, 5000));
}

UNIT_TEST(abort_fb_says_why)
{
    load_reference();
    const allocator_handle strict =
        CREATE(HIGH_BW_MEM_SPACE, { ATK_POOL_SIZE, 100 }, ABORT_FB, { ATK_PINNED, ATV_TRUE });

    CU_ASSERT(serves(strict, 100));
    ASSERT_STOPS(ref.omp_alloc(101, strict),
                 "cannot supply 101 bytes: the pool has no room, and the fallback is abort_fb");
    machine->mlock_fails = true;
    ASSERT_STOPS(ref.omp_alloc(2, CREATE(0, { ATK_POOL_SIZE, 1 }, FALLS_TO(strict))),
                 "the pages cannot be locked");
    ASSERT_STOPS(ref.omp_alloc(1, strict), "the pages cannot be locked");
    machine->room[1] = 0;
    ASSERT_STOPS(ref.omp_alloc(1, strict), "the memory space is full");
    machine->memkind_fails = true;
    ASSERT_STOPS(ref.omp_alloc(1, strict), "the system has no memory");
}

UNIT_TEST(a_variable_is_never_left_without_storage)
{
    load_reference();
    const allocator_handle pool = pool_of(64);
    const allocator_handle chained =
        CREATE(DEFAULT_MEM_SPACE, { ATK_POOL_SIZE, 8 }, FALLS_TO(pool));

    ASSERT_STOPS(ref.GOMP_alloc(1, 65, pool), "a variable cannot be left without storage");
    ASSERT_STOPS(ref.__kmpc_alloc(0, 65, chained), "a variable cannot be left");
    ASSERT_STOPS(ref.__kmpc_aligned_alloc(0, 8, TOO_MUCH, HIGH_BW_MEM_ALLOC), "a variable cannot");
    CU_ASSERT(ref.GOMP_alloc(1, 0, pool) == NULL && ref.__kmpc_alloc(0, 0, pool) == NULL);
    CU_ASSERT(ref.GOMP_alloc(1, 64, chained) != NULL);
}

UNIT_TEST(the_compilers_entry_points_allocate_and_free)
{
    const struct alloctrait traits[] = { { ATK_POOL_SIZE, 1 << 16 }, NULL_FB };

    load_reference();
    const allocator_handle pool = ref.__kmpc_init_allocator(0, DEFAULT_MEM_SPACE, 2, traits);
    void *by_gcc = ref.GOMP_alloc(512, 512, pool);
    void *aligned = ref.__kmpc_aligned_alloc(0, 1024, 1000, pool);
    void *guessed = ref.__kmpc_alloc(0, 3 * 256, pool);
    void *zeroed = ref.__kmpc_calloc(0, 10, 10, pool);

    CU_ASSERT(is_aligned(by_gcc, 512) && is_aligned(aligned, 1024) && is_aligned(guessed, 256));
    CU_ASSERT(is_filled(zeroed, 100, 0));
    zeroed = ref.__kmpc_realloc(0, zeroed, 200, pool, pool);
    CU_ASSERT(is_filled(zeroed, 100, 0) && has_room(pool, (1 << 16) - 512 - 1000 - 768 - 200));
    ref.GOMP_free(by_gcc, pool);
    ref.__kmpc_free(0, aligned, pool);
    ref.__kmpc_free(0, guessed, pool);
    ref.__kmpc_free(0, zeroed, pool);
    CU_ASSERT(has_room(pool, 1 << 16));
    ref.__kmpc_destroy_allocator(0, pool);
    CU_ASSERT(machine->libc_blocks == 0);

    CU_ASSERT(ref.__kmpc_alloc(0, 24, DEFAULT_MEM_ALLOC) != NULL && machine->last.size < 100);
    CU_ASSERT(is_aligned(ref.__kmpc_alloc(0, 1 << 15, DEFAULT_MEM_ALLOC), 4096));
    CU_ASSERT(machine->last.size < (1 << 15) + 2 * 4096);
}

UNIT_TEST(the_fortran_names_take_addresses)
{
    const struct alloctrait traits[] = { { ATK_POOL_SIZE, 50 }, NULL_FB };
    const space_handle space = NULL_MEM_SPACE;

    load_reference();
    const allocator_handle narrow = ref.omp_init_allocator_(&space, &(int32_t){ 2 }, traits);
    const allocator_handle wide = ref.omp_init_allocator_8_(&space, &(int64_t){ 2 }, traits);

    CU_ASSERT(has_room(narrow, 50) && has_room(wide, 50));
    ref.omp_set_default_allocator_(&wide);
    CU_ASSERT(ref.omp_get_default_allocator_() == wide);
    ref.omp_destroy_allocator_(&narrow);
    CU_ASSERT(machine->libc_blocks == 1);
}
