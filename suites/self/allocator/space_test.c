/* Which kind serves which space, and the space routines of OpenMP 6.0. */
#include "suites/self/allocator/fixture.h"

#include <stdio.h>
#include <sys/wait.h>

static const struct choice {
    space_handle space;
    enum trait_value partition, huge_pages, placement;
    const char *first, *second;
} choices[] = {
    { 0, ATV_ENVIRONMENT, ATV_FALSE, ATV_VERIFIED, "DEFAULT", NULL },
    { 2, ATV_BLOCKED, ATV_FALSE, ATV_PREFERRED, "DEFAULT", NULL },
    { 4, ATV_NEAREST, ATV_FALSE, ATV_BOUND, "DEFAULT", NULL },
    { 99, ATV_INTERLEAVED, ATV_FALSE, ATV_VERIFIED, "INTERLEAVE", "DEFAULT" },
    { 99, ATV_ENVIRONMENT, ATV_TRUE, ATV_VERIFIED, "HUGETLB", "none" },
    { 99, ATV_ENVIRONMENT, ATV_TRUE, ATV_BOUND, "HUGETLB", "none" },
    { 3, ATV_ENVIRONMENT, ATV_FALSE, ATV_VERIFIED, "HBW_PREFERRED", "HBW_INTERLEAVE" },
    { 3, ATV_INTERLEAVED, ATV_FALSE, ATV_PREFERRED, "HBW_INTERLEAVE", "HBW_PREFERRED" },
    { 3, ATV_ENVIRONMENT, ATV_FALSE, ATV_BOUND, "HBW", "none" },
    { 3, ATV_ENVIRONMENT, ATV_TRUE, ATV_VERIFIED, "HBW_PREFERRED_HUGETLB", "none" },
    { 3, ATV_ENVIRONMENT, ATV_TRUE, ATV_BOUND, "HBW_HUGETLB", "none" },
    { 1, ATV_ENVIRONMENT, ATV_FALSE, ATV_VERIFIED, "DAX_KMEM_PREFERRED", "DAX_KMEM_INTERLEAVE" },
    { 1, ATV_INTERLEAVED, ATV_FALSE, ATV_VERIFIED, "DAX_KMEM_INTERLEAVE", "DAX_KMEM_PREFERRED" },
    { 1, ATV_ENVIRONMENT, ATV_FALSE, ATV_BOUND, "DAX_KMEM", "DAX_KMEM_ALL" },
    { 1, ATV_ENVIRONMENT, ATV_TRUE, ATV_VERIFIED, "none", NULL },
};

static const char *kind_chosen(const struct choice *choice)
{
    return kind_serving(CREATE(choice->space, NULL_FB, { ATK_PARTITION, choice->partition },
                               { ATK_HUGE_PAGES, choice->huge_pages },
                               { ATK_PLACEMENT, choice->placement }));
}

UNIT_TEST(traits_choose_the_kind_and_each_kind_is_probed)
{
    char unavailable[32];

    load_reference();
    machine->allowed_nodes = 0x1;
    for (const struct choice *choice = choices; choice < choices + COUNT(choices); choice++) {
        machine->unavailable = "";
        CU_ASSERT_STRING_EQUAL(kind_chosen(choice), choice->first);
        snprintf(unavailable, sizeof unavailable, " %s ", choice->first);
        machine->unavailable = unavailable;
        if (choice->second != NULL)
            CU_ASSERT_STRING_EQUAL(kind_chosen(choice), choice->second);
    }
    CU_ASSERT(machine->memkind_blocks == 0);
}

UNIT_TEST(an_allocator_keeps_the_kind_that_it_was_made_with)
{
    load_reference();
    machine->unavailable = " HBW_PREFERRED ";
    const allocator_handle fast = CREATE(HIGH_BW_MEM_SPACE, NULL_FB);

    machine->unavailable = "";
    CU_ASSERT_STRING_EQUAL(kind_serving(fast), "HBW_INTERLEAVE");
}

UNIT_TEST(predefined_allocators_use_their_space_while_it_is_there)
{
    load_reference();
    for (allocator_handle handle = DEFAULT_MEM_ALLOC; handle <= THREAD_MEM_ALLOC; handle++)
        CU_ASSERT_STRING_EQUAL(kind_serving(handle), handle == HIGH_BW_MEM_ALLOC ? "HBW_PREFERRED"
                                                     : handle == LARGE_CAP_MEM_ALLOC
                                                         ? "DAX_KMEM_PREFERRED"
                                                         : "DEFAULT");

    machine->unavailable = " HBW_PREFERRED HBW_INTERLEAVE ";
    CU_ASSERT_STRING_EQUAL(kind_serving(HIGH_BW_MEM_ALLOC), "DEFAULT");
    CU_ASSERT(said("omp_high_bw_mem_space is refused: memkind finds no such memory here"));
    machine->unavailable = "";
    CU_ASSERT_STRING_EQUAL(kind_serving(HIGH_BW_MEM_ALLOC), "HBW_PREFERRED");
}

UNIT_TEST(without_memkind_each_refusal_is_said_once)
{
    load_reference_without_memkind();
    CU_ASSERT(CREATE(HIGH_BW_MEM_SPACE, NULL_FB) == NULL_ALLOCATOR);
    CU_ASSERT(said("omp_high_bw_mem_space is refused: libmemkind.so.0 cannot be loaded"));
    CU_ASSERT(serves(HIGH_BW_MEM_ALLOC, 1) && said_nothing());
    CU_ASSERT(serves(LARGE_CAP_MEM_ALLOC, 1) && said("omp_large_cap_mem_space is refused"));
    CU_ASSERT(CREATE(DEFAULT_MEM_SPACE, { ATK_HUGE_PAGES, ATV_TRUE }) == NULL_ALLOCATOR);
    CU_ASSERT(said("omp_default_mem_space with huge pages is refused"));
    CU_ASSERT(ref.omp_get_memspace_num_resources(HIGH_BW_MEM_SPACE) == 0);
    CU_ASSERT(ref.omp_get_memspace_num_resources(DEFAULT_MEM_SPACE) == 3);
}

UNIT_TEST(a_memkind_that_lacks_an_essential_symbol_is_not_used)
{
    static const char *const symbols[] = { "memkind_check_available", "memkind_malloc",
                                           "memkind_calloc", "memkind_free", "MEMKIND_DEFAULT" };

    load_reference();
    for (size_t i = 0; i < COUNT(symbols); i++) {
        int status = -1;

        machine->missing = symbols[i];
        if (fork() == 0)
            _exit(ref.omp_alloc(1, HIGH_BW_MEM_ALLOC) == NULL || machine->libc_blocks != 1);
        CU_ASSERT(wait(&status) > 0 && status == 0);
    }
}

UNIT_TEST(an_older_memkind_serves_the_kinds_that_it_has)
{
    load_reference();
    machine->missing = "MEMKIND_DAX";
    CU_ASSERT_STRING_EQUAL(kind_serving(LARGE_CAP_MEM_ALLOC), "DEFAULT");
    CU_ASSERT_STRING_EQUAL(kind_serving(HIGH_BW_MEM_ALLOC), "HBW_PREFERRED");
}

UNIT_TEST(a_spaces_resources_are_its_nodes)
{
    load_reference();
    machine->allowed_nodes = 0x3f | (uint64_t)1 << 62;
    machine->high_bw_nodes = 0x0a | (uint64_t)1 << 62;
    CU_ASSERT(ref.omp_get_memspace_num_resources(DEFAULT_MEM_SPACE) == 3);
    CU_ASSERT(ref.omp_get_memspace_num_resources(HIGH_BW_MEM_SPACE) == 2);
    CU_ASSERT(ref.omp_get_memspace_num_resources(LARGE_CAP_MEM_SPACE) == 1);
    CU_ASSERT(ref.omp_get_memspace_num_resources(5) == 0);
    CU_ASSERT(ref.omp_get_memspace_pagesize(DEFAULT_MEM_SPACE) == page);
    CU_ASSERT(machine->memkind_blocks == 0);

    machine->allowed_nodes = 0x3;
    CU_ASSERT(ref.omp_get_memspace_num_resources(DEFAULT_MEM_SPACE) == 1);
    machine->high_bw_nodes = 0x3;
    CU_ASSERT(ref.omp_get_memspace_num_resources(DEFAULT_MEM_SPACE) == 2);
    machine->high_bw_nodes = 0x2;
    machine->unavailable = " HBW_PREFERRED HBW_INTERLEAVE ";
    CU_ASSERT(ref.omp_get_memspace_num_resources(DEFAULT_MEM_SPACE) == 2);
    machine->unavailable = "";
    machine->memkind_fails = true;
    CU_ASSERT(ref.omp_get_memspace_num_resources(DEFAULT_MEM_SPACE) == 2);
    machine->numa_forbidden = true;
    CU_ASSERT(ref.omp_get_memspace_num_resources(HIGH_BW_MEM_SPACE) == 1);
}

UNIT_TEST(a_subspace_has_the_listed_resources)
{
    load_reference();
    machine->allowed_nodes = 0x3f;
    const space_handle two = ref.omp_get_submemspace(DEFAULT_MEM_SPACE, 3, (int[]){ 3, 0, 3, 1 });
    const space_handle fast = ref.omp_get_submemspace(HIGH_BW_MEM_SPACE, 1, (int[]){ 0 });

    CU_ASSERT(ref.omp_get_memspace_num_resources(two) == 2);
    CU_ASSERT(ref.omp_get_memspace_num_resources(ref.omp_get_submemspace(two, 1, (int[]){ 1 })) ==
              1);
    CU_ASSERT_STRING_EQUAL(kind_serving(CREATE(fast, NULL_FB)), "HBW_PREFERRED");
    CU_ASSERT(ref.omp_get_submemspace(two, 0, NULL) == NULL_MEM_SPACE);
    CU_ASSERT(ref.omp_get_submemspace(two, 2, (int[]){ 0, 2 }) == NULL_MEM_SPACE);
    CU_ASSERT(ref.omp_get_submemspace(two, 1, (int[]){ -1 }) == NULL_MEM_SPACE);
    CU_ASSERT(ref.omp_get_submemspace(5, 1, (int[]){ 0 }) == NULL_MEM_SPACE);
    CU_ASSERT(ref.omp_get_device_allocator(0, two) == NULL_ALLOCATOR);
}

static void check_retrieval(int device, space_handle space, allocator_handle allocator)
{
    const int devices[] = { -1, device, 99 };
    const space_handle found = allocator == NULL_ALLOCATOR ? NULL_MEM_SPACE : space;

    CU_ASSERT(ref.omp_get_device_memspace(device, space) == found);
    CU_ASSERT(ref.omp_get_device_and_host_memspace(device, space) == found);
    CU_ASSERT(ref.omp_get_devices_memspace(2, devices, space) == found);
    CU_ASSERT(ref.omp_get_devices_and_host_memspace(1, &device, space) == found);
    CU_ASSERT(ref.omp_get_device_allocator(device, space) == allocator);
    CU_ASSERT(ref.omp_get_device_and_host_allocator(device, space) == allocator);
    CU_ASSERT(ref.omp_get_devices_allocator(2, devices, space) == allocator);
    CU_ASSERT(ref.omp_get_devices_and_host_allocator(1, &device, space) == allocator);
}

UNIT_TEST(the_host_reaches_every_space_that_exists)
{
    load_reference();
    check_retrieval(0, DEFAULT_MEM_SPACE, DEFAULT_MEM_ALLOC);
    check_retrieval(0, NULL_MEM_SPACE, DEFAULT_MEM_ALLOC);
    check_retrieval(0, LARGE_CAP_MEM_SPACE, LARGE_CAP_MEM_ALLOC);
    check_retrieval(-1, CONST_MEM_SPACE, CONST_MEM_ALLOC);
    check_retrieval(-1, HIGH_BW_MEM_SPACE, HIGH_BW_MEM_ALLOC);
    check_retrieval(0, LOW_LAT_MEM_SPACE, LOW_LAT_MEM_ALLOC);
    check_retrieval(1, DEFAULT_MEM_SPACE, NULL_ALLOCATOR);
    CU_ASSERT(ref.omp_get_devices_all_memspace(CONST_MEM_SPACE) == CONST_MEM_SPACE);
    CU_ASSERT(ref.omp_get_devices_all_allocator(CONST_MEM_SPACE) == CONST_MEM_ALLOC);
    machine->unavailable = " HBW_PREFERRED HBW_INTERLEAVE ";
    check_retrieval(0, HIGH_BW_MEM_SPACE, NULL_ALLOCATOR);
}

UNIT_TEST(other_devices_reach_none)
{
    load_reference_with_host();
    CU_ASSERT(ref.omp_get_devices_all_memspace(DEFAULT_MEM_SPACE) == DEFAULT_MEM_SPACE);
    host->devices = 1;
    check_retrieval(0, DEFAULT_MEM_SPACE, NULL_ALLOCATOR);
    check_retrieval(1, DEFAULT_MEM_SPACE, DEFAULT_MEM_ALLOC);
    CU_ASSERT(ref.omp_get_devices_all_memspace(DEFAULT_MEM_SPACE) == NULL_MEM_SPACE);
    CU_ASSERT(ref.omp_get_devices_all_allocator(DEFAULT_MEM_SPACE) == NULL_ALLOCATOR);
}
