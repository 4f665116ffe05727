/* The default allocator: where it is kept, and how OMP_ALLOCATOR starts it. */
#include "suites/self/allocator/fixture.h"

static void *read_default(void *handle)
{
    *(allocator_handle *)handle = ref.omp_get_default_allocator();
    return NULL;
}

static void check_kept_per_thread(void)
{
    allocator_handle on_other = NULL_ALLOCATOR;
    const allocator_handle pool = pool_of(10);

    ref.omp_set_default_allocator(pool);
    on_other_thread(read_default, &on_other);
    CU_ASSERT(ref.omp_get_default_allocator() == pool && on_other == DEFAULT_MEM_ALLOC);
    CU_ASSERT(has_room(NULL_ALLOCATOR, 10) && serves(DEFAULT_MEM_ALLOC, 11));
    ref.omp_set_default_allocator(NULL_ALLOCATOR);
    CU_ASSERT(ref.omp_get_default_allocator() == DEFAULT_MEM_ALLOC && said_nothing());
}

UNIT_TEST(without_a_host_it_is_kept_per_thread)
{
    unsetenv("OMP_ALLOCATOR");
    load_reference();
    check_kept_per_thread();
}

UNIT_TEST(with_a_host_older_than_5_0_it_is_kept_per_thread)
{
    setenv("OMP_ALLOCATOR", "", 1);
    load_reference_with_host();
    machine->missing = "_default_allocator";
    check_kept_per_thread();
}

UNIT_TEST(with_a_host_that_cannot_be_opened_it_is_kept_per_thread)
{
    unsetenv("OMP_ALLOCATOR");
    load_reference_with_host();
    machine->missing = "libhost";
    check_kept_per_thread();
}

UNIT_TEST(the_host_keeps_it_and_its_own_first_value_is_ignored)
{
    setenv("OMP_ALLOCATOR", "omp_const_mem_alloc", 1);
    load_reference_with_host();
    for (allocator_handle handle = DEFAULT_MEM_ALLOC; handle <= THREAD_MEM_ALLOC; handle++) {
        ref.omp_set_default_allocator(handle);
        const uintptr_t in_outer_task = host->default_allocator;

        host->default_allocator = handle % 2 ? 0x7f0012345670 : handle;
        CU_ASSERT(ref.omp_get_default_allocator() == CONST_MEM_ALLOC);
        host->default_allocator = in_outer_task;
        CU_ASSERT(ref.omp_get_default_allocator() == handle);
    }
}

UNIT_TEST(reading_first_finds_the_host_too)
{
    load_reference_with_host();
    host->default_allocator = (uintptr_t)1 << 63 | PTEAM_MEM_ALLOC;
    CU_ASSERT(ref.omp_get_default_allocator() == PTEAM_MEM_ALLOC);
}

UNIT_TEST(the_variable_is_read_at_load_and_needs_no_memory)
{
    setenv("OMP_ALLOCATOR", "omp_high_bw_mem_space:pool_size=64,fallback=null_fb,alignment=256", 1);
    load_reference();
    setenv("OMP_ALLOCATOR", "omp_const_mem_alloc", 1);
    machine->libc_fails = true;

    const allocator_handle initial = ref.omp_get_default_allocator();
    CU_ASSERT(is_aligned(ref.omp_alloc(4, NULL_ALLOCATOR), 256));
    CU_ASSERT_STRING_EQUAL(machine->last.kind, "HBW_PREFERRED");
    ref.omp_destroy_allocator(initial);
    CU_ASSERT(has_room(initial, 60) && has_room(NULL_ALLOCATOR, 60) && said_nothing());
}

UNIT_TEST(the_variable_is_read_sooner_if_another_constructor_asks)
{
    setenv("OMP_ALLOCATOR", "omp_const_mem_alloc", 1);
    setenv(ASK_AT_START_UP, "", 1);
    load_reference();
    CU_ASSERT(machine->default_at_start_up == CONST_MEM_ALLOC);
}

UNIT_TEST(a_malformed_variable_is_reported_once)
{
    setenv("OMP_ALLOCATOR", "omp_const_mem_alloc:pinned=true", 1);
    load_reference();
    CU_ASSERT(ref.omp_get_default_allocator() == DEFAULT_MEM_ALLOC);
    CU_ASSERT(said("OMP_ALLOCATOR is ignored: there is more after its end"));
    CU_ASSERT(serves(NULL_ALLOCATOR, 1) && said_nothing());
}

UNIT_TEST(an_allocator_that_cannot_be_made_leaves_the_default)
{
    setenv("OMP_ALLOCATOR", "omp_default_mem_space:alignment=3", 1);
    load_reference();
    CU_ASSERT(ref.omp_get_default_allocator() == DEFAULT_MEM_ALLOC);
    CU_ASSERT(said("OMP_ALLOCATOR is ignored: no such allocator can be made"));
}
