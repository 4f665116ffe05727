/* A runtime may give a special space a capacity of its own, which no fault can stand in for. */
#include "probes.h"

enum { BLOCKS = 96, ROUNDS = 8 };

static void *blocks[BLOCKS];
static int has_run_out;

/* Sixteen each of 256 bytes, 2 KiB and so on, up to 8 MiB. That makes 146 MiB, all untouched. */
static size_t size_of(size_t block)
{
    return (size_t)256 << block / 16 * 3;
}

/* The number of blocks that it gets before the first refusal. */
static size_t use_up(omp_allocator_handle_t allocator)
{
    size_t count = 0;

    while (count < BLOCKS && (blocks[count] = omp_alloc(size_of(count), allocator)))
        count++;
    return count;
}

/* Some blocks are freed as they are, some after shrinking, and some after moving out. */
static void drain(omp_allocator_handle_t allocator, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const omp_allocator_handle_t to = i % 3 == 1 ? omp_default_mem_alloc : allocator;
        void *resized = HAS_5_1 && i % 3 > 0 ? omp_realloc(blocks[i], 100, to, allocator) : NULL;

        omp_free(resized ? resized : blocks[i], resized ? to : allocator);
    }
}

static size_t bytes_of(size_t count)
{
    size_t bytes = 0;

    while (count > 0)
        bytes += size_of(--count);
    return bytes;
}

static void exhaust(omp_memspace_handle_t space, omp_allocator_handle_t predefined)
{
    omp_alloctrait_t traits[] = { { omp_atk_fallback, omp_atv_null_fb } };
    const omp_allocator_handle_t strict = omp_init_allocator(space, 1, traits);
    const omp_allocator_handle_t lenient = omp_init_allocator(space, 0, NULL);
    const size_t at_first = strict == omp_null_allocator ? 0 : use_up(strict);
    const int runs_out = at_first > 0 && at_first < BLOCKS;
    size_t count = at_first;

    has_run_out |= runs_out;
    if (runs_out && serves(size_of(count), omp_default_mem_alloc)) {
        check(serves(size_of(count), predefined), "a predefined allocator gives NULL");
        check(lenient == omp_null_allocator || serves(size_of(count), lenient),
              "an allocator without traits gives NULL");
    }
    drain(strict, count);
    for (size_t round = 0; runs_out && round < ROUNDS; round++) {
        count = use_up(strict);
        drain(strict, count);
    }
    check_rule("free.returns-storage", bytes_of(count) >= bytes_of(at_first) / 4,
               "the space has lost most of its room, though every block was freed");
}

static void steps(void)
{
    exhaust(omp_high_bw_mem_space, omp_high_bw_mem_alloc);
    exhaust(omp_low_lat_mem_space, omp_low_lat_mem_alloc);
    exhaust(omp_large_cap_mem_space, omp_large_cap_mem_alloc);
    assume(has_run_out, "not observable: no space has a capacity of its own below 146 MiB");
}
