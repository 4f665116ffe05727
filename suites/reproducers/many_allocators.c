#include "probes.h"

#include <sys/mman.h>

enum { ALLOCATORS_MAX = 70000, SIZE = 300 };

static omp_allocator_handle_t handles[ALLOCATORS_MAX];

/* Which are tiny pools differs between any two places that are a power of two apart. */
static int is_tiny(size_t index, size_t age)
{
    return (index + age) % 3 == 0;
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
static omp_allocator_handle_t create(int tiny)
{
    omp_alloctrait_t traits[] = { { omp_atk_pool_size, 16 },
                                  { omp_atk_fallback, omp_atv_null_fb } };
    const omp_allocator_handle_t handle =
        omp_init_allocator(omp_default_mem_space, tiny ? 2 : 0, traits);

    assume_room(tiny || handle != omp_null_allocator);
    check_rule("init.default-empty", tiny || handle != omp_null_allocator,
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

static int first_resizes;

static void try(omp_allocator_handle_t handle, int tiny)
{
    const int has_own_traits = handle == omp_null_allocator || serves(SIZE, handle) != tiny;
    const int has_own_blocks = tiny || !first_resizes || resizes(handle);

    assume_room(has_own_traits && has_own_blocks);
    check(has_own_traits, "an allocator acts with the traits of another");
    check(has_own_blocks, "a block is taken for another allocator's");
}

static void steps(void)
{
    const size_t count = COUNT(ALLOCATORS_MAX, ALLOCATORS_MAX);
    const omp_allocator_handle_t plain = create(0), tiny = create(1);

    assume(serves(SIZE, plain) && (tiny == omp_null_allocator || !serves(SIZE, tiny)),
           "not even the first two allocators act as their traits say");
    first_resizes = resizes(plain);

    const omp_allocator_handle_t front = create_in_front_of(plain);
    const int passed_on = passes_on(front);

    for (size_t age = 0; age < count; age++) {
        const omp_allocator_handle_t handle = create(is_tiny(0, age));

        if (age % 64 < 3 || age + 64 > count)
            try(handle, is_tiny(0, age));
        omp_destroy_allocator(handle);
    }
    for (size_t i = 0; i < count; i++)
        handles[i] = create(is_tiny(i, 0));
    for (size_t i = 0; i < count; i += 5) {
        omp_destroy_allocator(handles[i]);
        handles[i] = create(is_tiny(i, 1));
    }
    assume_room(!passed_on || passes_on(front));
    check(!passed_on || passes_on(front), "an allocator has lost its fb_data");
    for (size_t i = count; i-- > 0;) {
        if (i < 5000 || i % 16 < 3 || i > 65000)
            try(handles[i], is_tiny(i, i % 5 == 0));
        omp_destroy_allocator(handles[i]);
    }
}
