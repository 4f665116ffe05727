#include "probes.h"

#include <sys/mman.h>

enum { ALLOCATORS_MAX = 70000, SIZE = 300, ROOMY = 256 << 10 };

static omp_allocator_handle_t handles[ALLOCATORS_MAX];

/* The size of a pool, or 0 for no traits. It differs at places that are a power of two apart. */
static size_t pool_at(size_t index)
{
    static const size_t pools[] = { 16, 0, ROOMY };

    return pools[index % 3];
}

/* A runtime may give each allocator a mapping, and the kernel limits their number. */
static int has_mappings_left(void)
{
    for (int i = 0; i < 8; i++)
        if (mmap(NULL, 1, PROT_NONE, MAP_SHARED | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
            return 0;
    return 1;
}

static void assume_room(int went_well)
{
    assume(went_well || has_mappings_left(),
           "the kernel grants no more mappings: see vm.max_map_count");
}

/* An allocator with traits may be refused, and one without may not. */
static omp_allocator_handle_t create(size_t pool)
{
    omp_alloctrait_t traits[] = { { omp_atk_pool_size, pool },
                                  { omp_atk_fallback, omp_atv_null_fb } };
    const omp_allocator_handle_t handle =
        omp_init_allocator(omp_default_mem_space, pool > 0 ? 2 : 0, traits);

    assume_room(pool > 0 || handle != omp_null_allocator);
    check_rule("init.default-empty", pool > 0 || handle != omp_null_allocator,
               "an allocator without traits was refused");
    return handle;
}

/* With null handles, a block has to find its allocator by itself. */
static int resizes(omp_allocator_handle_t handle)
{
    void *block = HAS_5_1 ? omp_alloc(SIZE, handle) : NULL;
    void *volatile resized =
        block ? omp_realloc(block, (size_t)2 * SIZE, omp_null_allocator, omp_null_allocator) : NULL;

    if (block)
        omp_free(resized ? resized : block, handle);
    return resized != NULL;
}

/* It passes every request on, so it shows whether its fb_data outlasts a table that has grown. */
static omp_allocator_handle_t create_in_front_of(omp_allocator_handle_t next)
{
    omp_alloctrait_t traits[] = { { omp_atk_pool_size, 16 },
                                  { omp_atk_fallback, omp_atv_allocator_fb },
                                  { omp_atk_fb_data, next } };

    return omp_init_allocator(omp_default_mem_space, 3, traits);
}

static int passes_on(omp_allocator_handle_t front)
{
    void *volatile block = front == omp_null_allocator ? NULL : omp_alloc(SIZE, front);
    const int served = block != NULL;

    if (served)
        omp_free(block, omp_null_allocator);
    return served;
}

/* Of thousands of live pools some may get no storage, so only their refusals count. */
static int acts_as(size_t pool, omp_allocator_handle_t handle)
{
    if (pool == 0)
        return serves(SIZE, handle);
    return handle == omp_null_allocator || !serves(pool + SIZE, handle);
}

static int first_resizes;

/* None is left out, since a count that wraps around may spoil a single handle. */
static void try_and_destroy(omp_allocator_handle_t handle, size_t pool)
{
    const int has_own_traits = acts_as(pool, handle);
    const int has_own_blocks = pool > 0 || !first_resizes || resizes(handle);

    assume_room(has_own_traits && has_own_blocks);
    check(has_own_traits, "an allocator acts with the traits of another");
    check(has_own_blocks, "a block is taken for another allocator's");
    omp_destroy_allocator(handle);
}

/* Each differs from the one before it, from the default allocator, and from one that is dead. */
static void use_one_by_one(size_t count)
{
    int first_serves[2] = { 0 };

    for (size_t age = 0; age < count; age++) {
        const size_t pool = (size_t)ROOMY << age % 2;
        const omp_allocator_handle_t handle = create(pool);
        const int has_served = handle != omp_null_allocator && serves(SIZE, handle);
        const int is_alive = has_served || handle == omp_null_allocator || !first_serves[age % 2];

        if (age < 2)
            first_serves[age] = has_served;
        assume_room(is_alive);
        check(is_alive, "a new allocator refuses what an equal one has served");
        if (handle == omp_null_allocator)
            try_and_destroy(create(0), 0);
        else
            try_and_destroy(handle, pool);
    }
}

static void steps(void)
{
    const size_t count = COUNT(ALLOCATORS_MAX, ALLOCATORS_MAX);
    const omp_allocator_handle_t plain = create(0);

    assume(acts_as(0, plain) && acts_as(16, create(16)) && acts_as(ROOMY, create(ROOMY)),
           "not even the first allocators act as their traits say");
    first_resizes = resizes(plain);

    const omp_allocator_handle_t front = create_in_front_of(plain);
    const int passed_on = passes_on(front);

    use_one_by_one(count);
    for (size_t i = 0; i < count; i++)
        handles[i] = create(pool_at(i));
    for (size_t i = 0; i < count; i += 5) {
        omp_destroy_allocator(handles[i]);
        handles[i] = create(pool_at(i + 1));
    }
    assume_room(!passed_on || passes_on(front));
    check(!passed_on || passes_on(front), "an allocator has lost its fb_data");
    for (size_t i = count; i-- > 0;)
        try_and_destroy(handles[i], pool_at(i % 5 ? i : i + 1));
}
