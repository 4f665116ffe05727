/* Blocks: their size, alignment and contents, and what a bad free is told. */
#include "suites/self/allocator/fixture.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>

static bool lies_in_last_heap_block(const char *block, size_t size)
{
    return block > machine->last.base && block + size <= machine->last.base + machine->last.size;
}

UNIT_TEST(a_block_fits_and_is_aligned_wherever_the_heap_puts_it)
{
    load_reference();
    for (size_t alignment = 1; alignment <= 64; alignment *= 2) {
        for (machine->skew = 0; machine->skew <= 64; machine->skew++) {
            char *block = ref.omp_aligned_alloc(alignment, 64, DEFAULT_MEM_ALLOC);

            CU_ASSERT(is_aligned(block, alignment) && is_aligned(block, _Alignof(max_align_t)));
            CU_ASSERT_FATAL(lies_in_last_heap_block(block, 64));
            CU_ASSERT(machine->last.size <= 64 + 64 + alignment);
            ref.omp_free(memset(block, 0xff, 64), DEFAULT_MEM_ALLOC);
        }
    }
    CU_ASSERT(machine->memkind_blocks == 0 && machine->libc_blocks == 0);
    CU_ASSERT(machine->mbind_calls == 0 && machine->pages_queried == 0);
    CU_ASSERT(said_nothing());
}

UNIT_TEST(the_stricter_of_argument_and_trait_aligns)
{
    load_reference();
    const allocator_handle aligned = CREATE(DEFAULT_MEM_SPACE, { ATK_ALIGNMENT, 512 });

    CU_ASSERT(is_aligned(ref.omp_alloc(1, aligned), 512));
    CU_ASSERT(is_aligned(ref.omp_calloc(1, 1, aligned), 512));
    CU_ASSERT(is_aligned(ref.omp_aligned_alloc(32, 32, aligned), 512));
    CU_ASSERT(is_aligned(ref.omp_aligned_alloc(2048, 2048, aligned), 2048));
    CU_ASSERT(is_aligned(ref.omp_aligned_calloc(2048, 1, 2048, aligned), 2048));
    CU_ASSERT(is_aligned(ref.omp_aligned_alloc(1 << 24, 1 << 24, aligned), 1 << 24));
}

UNIT_TEST(an_alignment_that_is_no_power_of_two_is_refused)
{
    load_reference();
    CU_ASSERT(ref.omp_aligned_alloc(24, 48, DEFAULT_MEM_ALLOC) == NULL);
    CU_ASSERT(said("its alignment, 24, is no power of two"));
    CU_ASSERT(ref.omp_aligned_calloc(0, 1, 48, DEFAULT_MEM_ALLOC) == NULL);
    CU_ASSERT(said("its alignment, 0, is no power of two"));
}

UNIT_TEST(size_zero_is_null_and_no_failure)
{
    load_reference();
    const allocator_handle strict = CREATE(DEFAULT_MEM_SPACE, ABORT_FB);

    CU_ASSERT(ref.omp_alloc(0, strict) == NULL);
    CU_ASSERT(ref.omp_aligned_alloc(64, 0, strict) == NULL);
    CU_ASSERT(ref.omp_calloc(0, 8, strict) == NULL);
    CU_ASSERT(ref.omp_aligned_calloc(64, 8, 0, strict) == NULL);
    CU_ASSERT(ref.omp_realloc(NULL, 0, strict, strict) == NULL);
    ref.omp_free(NULL, strict);
    CU_ASSERT(serves(strict, 1));
}

UNIT_TEST(sizes_that_overflow_fail)
{
    load_reference();
    for (size_t below = 0; below < 3 * page; below += 7)
        CU_ASSERT(ref.omp_alloc(SIZE_MAX - below, DEFAULT_MEM_ALLOC) == NULL);
    CU_ASSERT(ref.omp_aligned_alloc(SIZE_MAX / 2 + 1, SIZE_MAX / 2 + 1, DEFAULT_MEM_ALLOC) == NULL);
    CU_ASSERT(ref.omp_calloc(SIZE_MAX / 2 + 2, 2, DEFAULT_MEM_ALLOC) == NULL);
    CU_ASSERT(ref.omp_calloc((size_t)1 << 32, (size_t)1 << 32, DEFAULT_MEM_ALLOC) == NULL);
    ASSERT_STOPS(ref.omp_calloc(SIZE_MAX / 2 + 1, 2, CREATE(DEFAULT_MEM_SPACE, ABORT_FB)),
                 "the system has no memory");
}

static void check_calloc(void)
{
    CU_ASSERT(!is_filled(ref.omp_alloc(300, DEFAULT_MEM_ALLOC), 300, 0)); /* The heap is dirty. */
    CU_ASSERT(is_filled(ref.omp_calloc(100, 3, DEFAULT_MEM_ALLOC), 300, 0));
    CU_ASSERT(is_filled(ref.omp_aligned_calloc(64, 3, 128, HIGH_BW_MEM_ALLOC), 384, 0));
}

UNIT_TEST(calloc_zeroes_on_memkind)
{
    load_reference();
    check_calloc();
    CU_ASSERT(machine->memkind_blocks == 3);
}

UNIT_TEST(calloc_zeroes_on_libc)
{
    load_reference_without_memkind();
    check_calloc();
    CU_ASSERT(machine->libc_blocks == 3);
    CU_ASSERT(serves(DEFAULT_MEM_ALLOC, 10) && machine->libc_blocks == 3);
    CU_ASSERT(dlerror() == NULL);
}

UNIT_TEST(realloc_keeps_the_bytes_and_moves_the_charge)
{
    load_reference();
    const allocator_handle first = pool_of(1000);
    const allocator_handle second = pool_of(500);
    char *block = memset(ref.omp_realloc(NULL, 100, first, second), 7, 100);

    block[99] = 8;
    block = ref.omp_realloc(block, 300, NULL_ALLOCATOR, NULL_ALLOCATOR);
    CU_ASSERT(is_filled(block, 99, 7) && block[99] == 8 && has_room(first, 700));
    block = ref.omp_realloc(block, 16, second, first);
    CU_ASSERT(is_filled(block, 16, 7) && block[16] != 7);
    CU_ASSERT(has_room(first, 1000) && has_room(second, 484));

    CU_ASSERT(ref.omp_realloc(block, 501, second, second) == NULL);
    CU_ASSERT(is_filled(block, 16, 7) && has_room(second, 484));
    CU_ASSERT(ref.omp_realloc(block, 0, second, second) == NULL);
    CU_ASSERT(has_room(second, 500) && machine->memkind_blocks == 0);
}

UNIT_TEST(realloc_asks_the_allocator_that_was_asked_before)
{
    load_reference();
    const allocator_handle tiny =
        CREATE(DEFAULT_MEM_SPACE, { ATK_POOL_SIZE, 64 }, { ATK_ALIGNMENT, 1024 });

    ref.omp_set_default_allocator(tiny);
    void *block = ref.omp_alloc(100, NULL_ALLOCATOR);
    ref.omp_set_default_allocator(DEFAULT_MEM_ALLOC);
    CU_ASSERT(is_aligned(ref.omp_realloc(block, 200, NULL_ALLOCATOR, NULL_ALLOCATOR), 1024));
}

UNIT_TEST(an_old_errno_does_not_make_a_block_look_foreign)
{
    load_reference();
    errno = ENOMEM;
    CU_ASSERT(serves(DEFAULT_MEM_ALLOC, 1 << 20));
}

UNIT_TEST(a_second_free_is_named)
{
    load_reference();
    void *small = ref.omp_alloc(100, DEFAULT_MEM_ALLOC);
    void *large = ref.omp_alloc(64 * 1024, DEFAULT_MEM_ALLOC);

    ref.omp_free(small, DEFAULT_MEM_ALLOC);
    ref.omp_free(large, DEFAULT_MEM_ALLOC);
    ASSERT_STOPS(ref.omp_free(small, DEFAULT_MEM_ALLOC), "double free: 0x");
    ASSERT_STOPS(ref.omp_realloc(small, 1, NULL_ALLOCATOR, NULL_ALLOCATOR), "double free: 0x");
    ASSERT_STOPS(ref.omp_free(large, DEFAULT_MEM_ALLOC), "double free or foreign pointer");
}

UNIT_TEST(a_foreign_pointer_is_named)
{
    load_reference();
    char *ours = ref.omp_calloc(1, 200, DEFAULT_MEM_ALLOC);
    char *pages = mmap(NULL, 3 * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    munmap(pages, page);
    ASSERT_STOPS(ref.omp_free(ours + 64, NULL_ALLOCATOR), "foreign pointer: 0x");
    ASSERT_STOPS(ref.omp_free(pages + page + 1, NULL_ALLOCATOR), "foreign pointer: 0x");
    ASSERT_STOPS(ref.omp_free(pages + page + 16, NULL_ALLOCATOR), "foreign pointer: 0x");
    ASSERT_STOPS(ref.omp_free(pages + page, NULL_ALLOCATOR), "no memory is mapped before 0x");
    ASSERT_STOPS(ref.omp_free(pages + 2 * page, NULL_ALLOCATOR), "is not a block of this library");
}

UNIT_TEST(a_change_to_any_byte_of_the_descriptor_is_named)
{
    enum { DESCRIPTOR_SIZE = 48, STATE_SIZE = 2 };

    load_reference();
    char *block = ref.omp_alloc(100, pool_of(100));
    for (int before = 1; before <= DESCRIPTOR_SIZE; before++) {
        block[-before] ^= 4;
        ASSERT_STOPS(ref.omp_free(block, NULL_ALLOCATOR),
                     before > STATE_SIZE ? "corruption" : "foreign pointer");
        block[-before] ^= 4;
    }

    char *copy = ref.omp_alloc(100, DEFAULT_MEM_ALLOC);
    memcpy(copy - DESCRIPTOR_SIZE, block - DESCRIPTOR_SIZE, DESCRIPTOR_SIZE);
    ASSERT_STOPS(ref.omp_free(copy, NULL_ALLOCATOR), "corruption");
}
