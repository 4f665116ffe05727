/* The contract that both back ends keep, and how the one without memkind finds its nodes. */
#include "suites/self/allocator/fixture.h"

#include <linux/mempolicy.h>
#include <sys/mman.h>

#define NODE(name) "/sys/devices/system/node/" name
#define BANDWIDTH(node) NODE(node "/access0/initiators/read_bandwidth")

/* What the simulated memkind knows: node 1 has high bandwidth, and node 2 a large capacity. */
static const struct system_file three_nodes[] = {
    { BANDWIDTH("node0"), "204799\n" },
    { BANDWIDTH("node1"), "204800\n" },
    { "/sys/bus/dax/drivers/kmem/dax0.0/target_node", "2\n" },
    { NULL, NULL },
};

#define ON_BOTH_BACK_ENDS(name)                                                \
    static void name(void);                                                    \
    UNIT_TEST(name##_on_memkind)                                               \
    {                                                                          \
        load_reference();                                                      \
        name();                                                                \
        CU_ASSERT(machine->last.kind != NULL && machine->memkind_blocks == 0); \
    }                                                                          \
    UNIT_TEST(name##_on_the_kernel)                                            \
    {                                                                          \
        load_reference_without_memkind();                                      \
        machine->files = three_nodes;                                          \
        name();                                                                \
        CU_ASSERT(machine->last.kind == NULL);                                 \
    }                                                                          \
    static void name(void)

/* Whether a small block of the allocator has that policy. */
static bool binds(allocator_handle allocator, int mode, uint64_t nodes)
{
    void *block = allocator == NULL_ALLOCATOR ? NULL : ref.omp_alloc(100, allocator);
    const struct page_policy policy = machine->policy_of(block);

    ref.omp_free(block, allocator);
    return block != NULL && policy.mode == mode && policy.nodes == nodes;
}

static allocator_handle bound(space_handle space)
{
    return CREATE(space, NULL_FB, { ATK_PLACEMENT, ATV_BOUND });
}

ON_BOTH_BACK_ENDS(each_space_is_bound_to_its_nodes)
{
    static const struct {
        space_handle space;
        uint64_t nodes;
    } spaces[] = { { HIGH_BW_MEM_SPACE, 0x2 }, { LARGE_CAP_MEM_SPACE, 0x4 } };

    for (size_t i = 0; i < COUNT(spaces); i++) {
        const space_handle space = spaces[i].space;

        CU_ASSERT(binds(CREATE(space, NULL_FB), MPOL_PREFERRED, spaces[i].nodes));
        CU_ASSERT(binds(bound(space), MPOL_BIND, spaces[i].nodes));
        CU_ASSERT(binds(CREATE(space, NULL_FB, { ATK_PARTITION, ATV_INTERLEAVED }), MPOL_INTERLEAVE,
                        spaces[i].nodes));
        CU_ASSERT(ref.omp_get_memspace_num_resources(space) == 1);
    }
    CU_ASSERT(ref.omp_get_memspace_num_resources(DEFAULT_MEM_SPACE) == 1);
    CU_ASSERT(said_nothing());
}

ON_BOTH_BACK_ENDS(blocks_are_aligned_zeroed_and_on_the_node)
{
    for (size_t size = 1; size < 1 << 20; size *= 30) {
        char *block = ref.omp_aligned_calloc(256, size, 1, HIGH_BW_MEM_ALLOC);

        CU_ASSERT_FATAL(is_aligned(block, 256) && is_filled(block, size, 0));
        CU_ASSERT(machine->node_of(block) == 1 && machine->node_of(block + size - 1) == 1);
        ref.omp_free(block, HIGH_BW_MEM_ALLOC);
    }
}

ON_BOTH_BACK_ENDS(a_full_node_or_an_impossible_size_fails_the_request)
{
    const allocator_handle fast = CREATE(HIGH_BW_MEM_SPACE, NULL_FB);
    const allocator_handle lazy = bound(HIGH_BW_MEM_SPACE);

    machine->room[1] = 8;
    CU_ASSERT(!serves(fast, 16 * page));
    CU_ASSERT(serves(fast, 2 * page));
    CU_ASSERT(!serves(lazy, (size_t)1 << 60));
    for (size_t less = page; less < page + 64; less++)
        CU_ASSERT(!serves(lazy, SIZE_MAX - less));
}

ON_BOTH_BACK_ENDS(a_double_free_is_named)
{
    void *block = ref.omp_alloc(100, HIGH_BW_MEM_ALLOC);

    ref.omp_free(block, HIGH_BW_MEM_ALLOC);
    ASSERT_STOPS(ref.omp_free(block, HIGH_BW_MEM_ALLOC), "double free");
}

UNIT_TEST(a_freed_block_is_unmapped_whole_and_a_refused_binding_fails)
{
    unsigned char resident = 0;

    load_reference_without_memkind();
    machine->files = three_nodes;
    const allocator_handle lazy = bound(HIGH_BW_MEM_SPACE);
    char *block = ref.omp_alloc(3 * page, lazy);

    ref.omp_free(block, lazy);
    CU_ASSERT(mincore(block - page, 1, &resident) != 0 &&
              mincore(block + 2 * page, 1, &resident) != 0);
    machine->mbind_fails = true;
    CU_ASSERT(!serves(lazy, 1));
}

UNIT_TEST(the_nearest_node_is_preferred_and_a_tie_is_interleaved)
{
    static const struct system_file files[] = {
        { NODE("online"), "0-2,4-5\n" },
        { NODE("node0/distance"), "10 20 20 30 40\n" },
        { NODE("node1/distance"), "20 10 20 40 30\n" },
        { NODE("node2/distance"), "20 20 10 30 30\n" },
        { NULL, NULL },
    };

    load_reference_without_memkind();
    setenv("MEMKIND_HBW_NODES", "4-6,70", 1);
    machine->files = files;
    machine->allowed_nodes = 0x37;
    CU_ASSERT(binds(CREATE(HIGH_BW_MEM_SPACE, NULL_FB), MPOL_PREFERRED, 0x10));
    machine->callers_node = 1;
    CU_ASSERT(binds(CREATE(HIGH_BW_MEM_SPACE, NULL_FB), MPOL_PREFERRED, 0x20));
    CU_ASSERT(binds(bound(HIGH_BW_MEM_SPACE), MPOL_BIND, 0x20));
    machine->callers_node = 2;
    CU_ASSERT(binds(CREATE(HIGH_BW_MEM_SPACE, NULL_FB), MPOL_INTERLEAVE, 0x30));
    machine->callers_node = NO_NODE;
    CU_ASSERT(binds(bound(HIGH_BW_MEM_SPACE), MPOL_BIND, 0x30));
}

UNIT_TEST(the_variables_overrule_the_firmware)
{
    load_reference_without_memkind();
    machine->files = three_nodes;
    setenv("MEMKIND_HBW_THRESHOLD", "0", 1);
    setenv("MEMKIND_DAX_KMEM_NODES", "0", 1);
    CU_ASSERT(binds(bound(HIGH_BW_MEM_SPACE), MPOL_BIND, 0x3));
    CU_ASSERT(binds(bound(LARGE_CAP_MEM_SPACE), MPOL_BIND, 0x1));
}

UNIT_TEST(a_malformed_list_names_no_node)
{
    load_reference_without_memkind();
    machine->files = three_nodes;
    setenv("MEMKIND_HBW_NODES", "1x", 1);
    setenv("MEMKIND_DAX_KMEM_NODES", "2,", 1);
    CU_ASSERT(bound(HIGH_BW_MEM_SPACE) == NULL_ALLOCATOR);
    CU_ASSERT(bound(LARGE_CAP_MEM_SPACE) == NULL_ALLOCATOR);
}
