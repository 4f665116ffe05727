/* Committing and verifying pages, and locking them. */
#include "suites/self/allocator/fixture.h"

enum { FAST = 1, VAST = 2, BATCH = 512 };

static bool is_on(const char *block, size_t size, int node)
{
    for (size_t offset = 0; offset < size; offset += page)
        if (machine->node_of(block + offset) != node)
            return false;
    return machine->node_of(block + size - 1) == node;
}

UNIT_TEST(every_page_of_a_block_is_resident_on_its_node)
{
    load_reference();
    const size_t sizes[] = { 1, 100, page, page + 1, 3 * page - 1, (BATCH + 88) * page };

    for (size_t i = 0; i < COUNT(sizes); i++) {
        machine->skew = i % 2 ? page - 100 : 8;
        char *fast = ref.omp_calloc(1, sizes[i], HIGH_BW_MEM_ALLOC);
        char *vast = ref.omp_alloc(sizes[i], CREATE(LARGE_CAP_MEM_SPACE, NULL_FB));

        CU_ASSERT(is_on(fast, sizes[i], FAST) && is_filled(fast, sizes[i], 0));
        CU_ASSERT(is_on(vast, sizes[i], VAST));
    }
    CU_ASSERT(machine->move_calls == 0 && machine->mbind_calls == 0);
}

UNIT_TEST(committing_touches_no_page_beyond_the_block_and_asks_once)
{
    load_reference();
    CU_ASSERT(ref.omp_aligned_alloc(page, (BATCH + 2) * page, HIGH_BW_MEM_ALLOC) != NULL);
    CU_ASSERT(machine->pages_queried == BATCH + 2);
}

UNIT_TEST(a_full_node_fails_the_request_and_leaves_its_room_to_the_next)
{
    load_reference();
    const allocator_handle fast =
        CREATE(HIGH_BW_MEM_SPACE, NULL_FB, { ATK_ALIGNMENT, page }, { ATK_POOL_SIZE, 30 * page });

    machine->room[FAST] = 10;
    CU_ASSERT(ref.omp_alloc(10 * page + 1, fast) == NULL);
    CU_ASSERT(machine->room[FAST] == 10 && machine->memkind_blocks == 0);

    void *block = ref.omp_alloc(10 * page, fast);
    CU_ASSERT(block != NULL && !serves(fast, 1));
    ref.omp_free(block, fast);
    CU_ASSERT(machine->room[FAST] == 10);
    machine->room[FAST] = 30;
    CU_ASSERT(serves(fast, 30 * page));
}

UNIT_TEST(a_full_node_leads_to_the_fallback)
{
    load_reference();
    machine->room[FAST] = 0;
    CU_ASSERT_STRING_EQUAL(kind_serving(HIGH_BW_MEM_ALLOC), "DEFAULT");
    CU_ASSERT_STRING_EQUAL(kind_serving(CREATE(HIGH_BW_MEM_SPACE, FALLS_TO(LARGE_CAP_MEM_ALLOC))),
                           "DAX_KMEM_PREFERRED");
    CU_ASSERT_STRING_EQUAL(kind_serving(CREATE(HIGH_BW_MEM_SPACE, { ATK_HUGE_PAGES, ATV_TRUE })),
                           "DEFAULT");
    machine->room[VAST] = 0;
    CU_ASSERT_STRING_EQUAL(kind_serving(LARGE_CAP_MEM_ALLOC), "DEFAULT");
}

UNIT_TEST(a_hopeless_request_stops_after_one_batch)
{
    load_reference();
    machine->room[FAST] = 0;
    CU_ASSERT(!serves(CREATE(HIGH_BW_MEM_SPACE, NULL_FB), 3 * BATCH * page));
    CU_ASSERT(machine->pages_queried == 3 * BATCH); /* Asked, moved, and asked again. */
}

UNIT_TEST(a_request_as_large_as_the_machine_touches_nothing)
{
    load_reference();
    machine->physical_pages = 8;
    const allocator_handle fast = CREATE(HIGH_BW_MEM_SPACE, NULL_FB);
    const allocator_handle pinned = CREATE(DEFAULT_MEM_SPACE, NULL_FB, { ATK_PINNED, ATV_TRUE });

    CU_ASSERT(!serves(fast, 8 * page) && machine->pages_queried == 0);
    CU_ASSERT(has_room(fast, 8 * page - 1) && has_room(pinned, 8 * page - 1));
    machine->allowed_nodes = 0x1f;
    CU_ASSERT(serves(CREATE(DEFAULT_MEM_SPACE, NULL_FB, { ATK_PARTITION, ATV_BLOCKED }), 9 * page));
}

UNIT_TEST(spilled_pages_move_to_any_node_of_the_space_that_has_room)
{
    load_reference();
    machine->allowed_nodes = 0x1f;
    machine->high_bw_nodes = 0x1a;
    machine->room[1] = machine->room[3] = machine->room[4] = 2;
    const allocator_handle spread = CREATE(HIGH_BW_MEM_SPACE, NULL_FB, { ATK_ALIGNMENT, page },
                                           { ATK_PARTITION, ATV_INTERLEAVED });

    CU_ASSERT(has_room(spread, 6 * page));
    machine->move_calls = 0;
    CU_ASSERT(serves(spread, 3 * page) && machine->move_calls == 2);
}

UNIT_TEST(what_the_kernel_will_not_tell_is_accepted)
{
    load_reference();
    const allocator_handle fast = CREATE(HIGH_BW_MEM_SPACE, NULL_FB);
    bool *const causes[] = { &machine->numa_forbidden, &machine->move_pages_forbidden,
                             &machine->pages_swapped_out };

    machine->room[FAST] = 0;
    for (size_t i = 0; i < COUNT(causes); i++) {
        *causes[i] = true;
        CU_ASSERT(serves(fast, 100));
        *causes[i] = false;
    }
    machine->high_bw_nodes = (uint64_t)1 << 61;
    CU_ASSERT(serves(fast, 100));
}

UNIT_TEST(the_other_placements_commit_nothing)
{
    load_reference();
    machine->room[FAST] = 0;
    CU_ASSERT(serves(CREATE(HIGH_BW_MEM_SPACE, NULL_FB, { ATK_PLACEMENT, ATV_PREFERRED }), page));
    CU_ASSERT(serves(CREATE(HIGH_BW_MEM_SPACE, NULL_FB, { ATK_PLACEMENT, ATV_BOUND }), page));
    machine->allowed_nodes = 0x1;
    CU_ASSERT(serves(CREATE(DEFAULT_MEM_SPACE, { ATK_PARTITION, ATV_INTERLEAVED }), page));
    CU_ASSERT(machine->pages_queried == 0);
}

UNIT_TEST(freeing_drops_the_blocks_own_pages_and_no_shared_one)
{
    load_reference();
    for (size_t whole = 0; whole < 3; whole++) {
        const size_t size = (whole + 1) * page;
        char *block = ref.omp_alloc(size, HIGH_BW_MEM_ALLOC);
        const size_t room = machine->room[FAST];

        CU_ASSERT(!is_aligned(block, page));
        ref.omp_free(block, HIGH_BW_MEM_ALLOC);
        CU_ASSERT(machine->room[FAST] == room + whole);
        CU_ASSERT(machine->node_of(block) == FAST && machine->node_of(block + size - 1) == FAST);
    }

    const size_t room = machine->room[FAST];
    ref.omp_free(ref.omp_aligned_alloc(page, page, HIGH_BW_MEM_ALLOC), HIGH_BW_MEM_ALLOC);
    CU_ASSERT(machine->room[FAST] == room);
}

UNIT_TEST(freeing_drops_no_part_of_a_huge_page)
{
    load_reference();
    char *block = ref.omp_alloc(3 * page, CREATE(HIGH_BW_MEM_SPACE, { ATK_HUGE_PAGES, ATV_TRUE }));

    ref.omp_free(block, NULL_ALLOCATOR);
    CU_ASSERT(is_on(block, 3 * page, FAST));
}

UNIT_TEST(a_pinned_block_has_locked_pages_of_its_own)
{
    load_reference();
    const allocator_handle pinned = CREATE(DEFAULT_MEM_SPACE, NULL_FB, { ATK_PINNED, ATV_TRUE });
    const size_t sizes[] = { 1, page, page + 1 };

    machine->skew = page - 47; /* The padding before the block is then at its longest. */
    for (size_t i = 0; i < COUNT(sizes); i++) {
        const size_t pages = (sizes[i] + page - 1) / page;
        char *block = ref.omp_alloc(sizes[i], pinned);

        CU_ASSERT(is_aligned(block, page));
        CU_ASSERT(block + pages * page == machine->last.base + machine->last.size);
        CU_ASSERT(machine->is_locked(block) && machine->locked_pages == (long)pages);
        ref.omp_free(block, pinned);
        CU_ASSERT(machine->locked_pages == 0);
    }
    CU_ASSERT(is_aligned(ref.omp_aligned_alloc(64 * page, 64 * page, pinned), 64 * page));
    CU_ASSERT(machine->mbind_calls == 0);
}

UNIT_TEST(only_pinned_blocks_lock_or_unlock)
{
    load_reference();
    char *block = ref.omp_alloc(100, CREATE(HIGH_BW_MEM_SPACE, { ATK_PINNED, ATV_FALSE }));

    CU_ASSERT(block != NULL && machine->locked_pages == 0);
    CU_ASSERT(!is_aligned(block, page));
    ref.omp_free(block, NULL_ALLOCATOR);
    CU_ASSERT(machine->unlock_calls == 0); /* The program may have locked that page itself. */
}

UNIT_TEST(pinning_neither_places_nor_verifies_nor_drops_pages)
{
    load_reference();
    machine->allowed_nodes = 0x1f;
    const allocator_handle plain = CREATE(DEFAULT_MEM_SPACE, { ATK_PINNED, ATV_TRUE });
    const allocator_handle fast =
        CREATE(HIGH_BW_MEM_SPACE, { ATK_PLACEMENT, ATV_PREFERRED }, { ATK_PINNED, ATV_TRUE });
    char *block = memset(ref.omp_alloc(page, plain), 1, page);

    ref.omp_free(block, plain);
    CU_ASSERT(is_filled(block, page, 1) && serves(fast, page));
    CU_ASSERT(machine->mbind_calls == 0 && machine->pages_queried == 0);
}

UNIT_TEST(a_refused_lock_fails_the_request_and_holds_nothing)
{
    load_reference();
    const allocator_handle pinned =
        CREATE(DEFAULT_MEM_SPACE, NULL_FB, { ATK_PINNED, ATV_TRUE }, { ATK_POOL_SIZE, 100 });

    machine->mlock_fails = true;
    CU_ASSERT(!serves(pinned, 100));
    CU_ASSERT(machine->locked_pages == 0 && machine->memkind_blocks == 0);
    machine->mlock_fails = false;
    CU_ASSERT(has_room(pinned, 100));
}
