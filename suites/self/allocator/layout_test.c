/* The partition trait and partitioners, with ordinary nodes 0, 3 and 5 and fast nodes 1 and 4. */
#include "allocator/partitioner.h"
#include "suites/self/allocator/fixture.h"

#include <linux/mempolicy.h>

static void load_on_six_nodes(void)
{
    load_reference();
    machine->allowed_nodes = 0x3f;
    machine->high_bw_nodes = 0x12;
}

/* A character for each page: its preferred node, i if interleaved, or - under no policy. */
static const char *layout_of(const char *block, size_t pages)
{
    static char text[32];

    CU_ASSERT_FATAL(block != NULL);
    for (size_t i = 0; i < pages; i++) {
        const struct page_policy policy = machine->policy_of(block + i * page);

        text[i] = (char)(policy.mode == MPOL_DEFAULT      ? '-'
                         : policy.mode == MPOL_INTERLEAVE ? 'i'
                                                          : '0' + __builtin_ctzll(policy.nodes));
    }
    text[pages] = '\0';
    return text;
}

#define ASSERT_LAYOUT(allocator, size, expected) \
    CU_ASSERT_STRING_EQUAL(layout_of(ref.omp_alloc(size, allocator), strlen(expected)), expected)

static allocator_handle partitioned(space_handle space, enum trait_value how, uintptr_t part_size)
{
    return CREATE(space, NULL_FB, { ATK_PARTITION, how }, { ATK_PART_SIZE, part_size });
}

UNIT_TEST(blocked_gives_each_node_one_share)
{
    load_on_six_nodes();
    const allocator_handle blocked = partitioned(DEFAULT_MEM_SPACE, ATV_BLOCKED, ATV_DEFAULT);

    ASSERT_LAYOUT(blocked, 6 * page, "003355-");
    ASSERT_LAYOUT(blocked, 6 * page + 1, "0003335-");
    ASSERT_LAYOUT(blocked, 2 * page, "03-");
    ASSERT_LAYOUT(blocked, page, "0-");
    ASSERT_LAYOUT(blocked, page - 1, "-");
    ASSERT_LAYOUT(partitioned(HIGH_BW_MEM_SPACE, ATV_BLOCKED, ATV_DEFAULT), 4 * page, "1144");
    CU_ASSERT(machine->move_calls == 0); /* Verifying accepts every part where it is. */
}

UNIT_TEST(interleaved_takes_turns_among_the_spaces_own_nodes)
{
    load_on_six_nodes();
    char *block = ref.omp_alloc(2 * page, partitioned(DEFAULT_MEM_SPACE, ATV_INTERLEAVED, page));

    CU_ASSERT_STRING_EQUAL(layout_of(block, 2), "ii");
    CU_ASSERT(machine->policy_of(block).nodes == 0x29);
    ASSERT_LAYOUT(partitioned(DEFAULT_MEM_SPACE, ATV_INTERLEAVED, page + 1), 9 * page,
                  "003355003i");
    ASSERT_LAYOUT(partitioned(DEFAULT_MEM_SPACE, ATV_INTERLEAVED, SIZE_MAX - 1), 2 * page, "00i");
}

UNIT_TEST(with_one_ordinary_node_interleaving_stays_off_the_special_ones)
{
    load_reference();
    ASSERT_LAYOUT(partitioned(DEFAULT_MEM_SPACE, ATV_INTERLEAVED, ATV_DEFAULT), page, "-");
    ASSERT_LAYOUT(partitioned(HIGH_BW_MEM_SPACE, ATV_BLOCKED, ATV_DEFAULT), page, "1");
    machine->allowed_nodes = 0x3;
    ASSERT_LAYOUT(partitioned(DEFAULT_MEM_SPACE, ATV_INTERLEAVED, ATV_DEFAULT), page, "-");
    CU_ASSERT(machine->mbind_calls == 0);
}

UNIT_TEST(nearest_is_the_callers_node_if_the_space_has_it)
{
    load_on_six_nodes();
    const allocator_handle nearest = partitioned(DEFAULT_MEM_SPACE, ATV_NEAREST, ATV_DEFAULT);

    ASSERT_LAYOUT(partitioned(HIGH_BW_MEM_SPACE, ATV_NEAREST, ATV_DEFAULT), page, "1");
    ASSERT_LAYOUT(partitioned(DEFAULT_MEM_SPACE, ATV_ENVIRONMENT, ATV_DEFAULT), page, "-");
    CU_ASSERT(machine->mbind_calls == 0);
    machine->callers_node = 5;
    ASSERT_LAYOUT(nearest, 2 * page, "55-");
    machine->callers_node = 4;
    ASSERT_LAYOUT(nearest, 2 * page, "00-");
    machine->callers_node = 64 + 3;
    ASSERT_LAYOUT(nearest, 2 * page, "00-");
}

UNIT_TEST(a_subspace_binds_even_the_smallest_block)
{
    load_on_six_nodes();
    const space_handle last = ref.omp_get_submemspace(HIGH_BW_MEM_SPACE, 1, (int[]){ 1 });
    const space_handle outer = ref.omp_get_submemspace(DEFAULT_MEM_SPACE, 2, (int[]){ 0, 2 });

    ASSERT_LAYOUT(CREATE(last, NULL_FB), 1, "4");
    ASSERT_LAYOUT(partitioned(outer, ATV_BLOCKED, ATV_DEFAULT), 2 * page, "05-");
    machine->room[4] = 0;
    CU_ASSERT(!serves(CREATE(last, NULL_FB), 1));
}

UNIT_TEST(freeing_gives_the_pages_their_kinds_policy_back)
{
    load_on_six_nodes();
    const space_handle last = ref.omp_get_submemspace(HIGH_BW_MEM_SPACE, 1, (int[]){ 1 });
    char *fast = ref.omp_alloc(2 * page, CREATE(last, NULL_FB));
    char *plain = ref.omp_alloc(3 * page, partitioned(DEFAULT_MEM_SPACE, ATV_BLOCKED, ATV_DEFAULT));

    ref.omp_free(fast, NULL_ALLOCATOR);
    ref.omp_free(memset(plain, 1, 3 * page), NULL_ALLOCATOR);
    CU_ASSERT_STRING_EQUAL(layout_of(fast, 2), "11");
    CU_ASSERT_STRING_EQUAL(layout_of(plain, 3), "---");
    CU_ASSERT(is_filled(plain, 3 * page, 0)); /* Dropped, or they would stay on those nodes. */
}

UNIT_TEST(a_layout_that_cannot_be_had_is_refused)
{
    load_on_six_nodes();
    CU_ASSERT(CREATE(DEFAULT_MEM_SPACE, { ATK_PARTITION, ATV_BLOCKED },
                     { ATK_HUGE_PAGES, ATV_TRUE }) == NULL_ALLOCATOR);
    machine->mbind_fails = true;
    for (enum trait_value how = ATV_NEAREST; how <= ATV_INTERLEAVED; how++)
        CU_ASSERT(!serves(partitioned(DEFAULT_MEM_SPACE, how, ATV_DEFAULT), page));
    CU_ASSERT(machine->memkind_blocks == 0);
    ASSERT_STOPS(ref.omp_alloc(page, CREATE(0, ABORT_FB, { ATK_PARTITION, ATV_BLOCKED })),
                 "the block cannot be partitioned");
}

/* What the partitioner below is to do, and what it met. */
static struct {
    size_t count;
    struct {
        int resource;
        size_t size;
    } parts[3];
    int refusals, computed, released;
    space_handle space;
    size_t size;
    uintptr_t argument;
} script;

static void compute(space_handle space, size_t size, uintptr_t argument,
                    struct partition *partition)
{
    script.space = space;
    script.size = size;
    script.argument = argument;
    script.computed++;
    ref.omp_init_mempartition(partition, 1, NULL);
    ref.omp_destroy_mempartition(partition);
    ref.omp_init_mempartition(partition, script.count, &script);
    CU_ASSERT(ref.omp_mempartition_set_part(partition, script.count, 0, page) == -1);
    for (size_t i = 0; i < script.count; i++)
        script.refusals -= ref.omp_mempartition_set_part(partition, i, script.parts[i].resource,
                                                         script.parts[i].size);
}

static void release(struct partition *partition)
{
    CU_ASSERT(ref.omp_mempartition_get_user_data(partition) == &script);
    ref.omp_destroy_mempartition(partition);
    script.released++;
}

static void script_parts(int first, size_t first_size, size_t second_size, size_t third_size)
{
    script = (__typeof__(script)){
        .count = 3, .parts = { { first, first_size }, { 0, second_size }, { 1, third_size } }
    };
}

static allocator_handle scripted(struct partitioner *partitioner, partition_release_proc *at_end)
{
    ref.omp_init_mempartitioner(partitioner, 3, compute, at_end);
    return CREATE(CONST_MEM_SPACE, NULL_FB, { ATK_PARTITION, ATV_PARTITIONER },
                  { ATK_PARTITIONER, (uintptr_t)partitioner }, { ATK_PARTITIONER_ARG, 42 });
}

UNIT_TEST(a_partitioner_lays_out_each_block)
{
    struct partitioner partitioner;

    load_on_six_nodes();
    const allocator_handle allocator = scripted(&partitioner, release);
    script_parts(2, 2 * page, page, 10);
    ASSERT_LAYOUT(allocator, 3 * page + 10, "5503-");
    CU_ASSERT(script.space == CONST_MEM_SPACE && script.size == 3 * page + 10);
    CU_ASSERT(script.argument == 42 && script.refusals == 0);
    CU_ASSERT(script.computed == 1 && script.released == 1);

    script_parts(2, 0, 0, 1);
    ASSERT_LAYOUT(allocator, 1, "3-");
    ref.omp_destroy_allocator(allocator);
    ref.omp_destroy_mempartitioner(&partitioner);
    CU_ASSERT(machine->libc_blocks == 0);
}

UNIT_TEST(on_one_node_a_partitioner_is_asked_but_nothing_is_bound)
{
    struct partitioner partitioner;

    load_reference();
    const allocator_handle allocator = scripted(&partitioner, NULL);
    script_parts(0, 100, 0, 0);
    script.count = 1;
    CU_ASSERT(serves(allocator, 100) && script.computed == 1);
    CU_ASSERT(machine->mbind_calls == 0 && machine->libc_blocks == 1);
}

UNIT_TEST(a_faulty_partition_fails_the_request)
{
    struct partitioner partitioner;

    load_on_six_nodes();
    const allocator_handle allocator = scripted(&partitioner, release);
    script_parts(3, page, page, page);
    CU_ASSERT(!serves(allocator, 3 * page) && script.refusals == 1 && script.released == 1);
    script_parts(0, page, page - 1, 1);
    CU_ASSERT(!serves(allocator, 2 * page) && script.refusals == 1);
    script_parts(0, page, -page, page);
    CU_ASSERT(!serves(allocator, page) && script.refusals == 0);
    script_parts(0, page, page, page);
    CU_ASSERT(!serves(allocator, 3 * page + 1) && !serves(allocator, 2 * page));
    machine->mbind_fails = true;
    CU_ASSERT(!serves(allocator, 3 * page));
    machine->libc_fails = true;
    CU_ASSERT(!serves(allocator, 3 * page) && script.refusals == 3);
    CU_ASSERT(machine->memkind_blocks == 0 && machine->libc_blocks == 1);
}
