/* Uses memory correctly. With an argument it then makes one mistake of each kind, for Valgrind. */
#include <omp.h>
#include <stdio.h>
#include <string.h>

static volatile char sink;

static void use_correctly(omp_allocator_handle_t allocator)
{
    for (size_t size = 1; size < 200000; size *= 7) {
        char *block = omp_calloc(1, size, allocator);

        if (block[size - 1] != 0)
            puts("not zeroed");
        block = omp_realloc(block, size + 16, allocator, allocator);
        omp_free(memset(block, 1, size + 16), allocator);
    }
}

/* Neighbours in the heap, which then takes their bytes back and deals them out differently. */
static void reuse_freed_memory(void)
{
    for (size_t size = 16; size <= 64; size++) {
        char *blocks[] = { omp_alloc(size, omp_default_mem_alloc),
                           omp_alloc(size, omp_default_mem_alloc),
                           omp_aligned_alloc(32, 32, omp_default_mem_alloc) };

        for (size_t i = 0; i < 3; i++)
            omp_free(memset(blocks[i], 1, i < 2 ? size : 32), omp_default_mem_alloc);
    }
}

/* At a size that leaves the heap no slack, and with neighbours that have come and gone. */
static void overrun(void)
{
    char *block = omp_alloc(129, omp_high_bw_mem_alloc);

    omp_free(omp_alloc(129, omp_high_bw_mem_alloc), omp_high_bw_mem_alloc);
    block[129 + 15] = 1;
    omp_free(block, omp_high_bw_mem_alloc);
}

/* After a failed resize, since that has had to read the descriptor. */
static void read_descriptor(void)
{
    char *block = omp_alloc(100, omp_default_mem_alloc);

    sink = block[-40];
    if (omp_realloc(block, (size_t)1 << 60, omp_null_allocator, omp_null_allocator) == NULL)
        sink = block[-30];
    omp_free(block, omp_default_mem_alloc);
}

static void read_unwritten(void)
{
    char *block = omp_alloc(100, omp_default_mem_alloc);

    if (block[50] == 42)
        puts("by chance");
    omp_free(block, omp_default_mem_alloc);
}

static void leak(void)
{
    memset(omp_alloc(1234, omp_high_bw_mem_alloc), 1, 1234);
}

int main(int argc, char **argv)
{
    omp_alloctrait_t traits[] = { { omp_atk_pinned, omp_atv_true }, { omp_atk_pool_size, 9000 } };
    const omp_allocator_handle_t pinned = omp_init_allocator(omp_default_mem_space, 2, traits);

    (void)argv;
    if (argc > 1) {
        leak();
        overrun();
        read_descriptor();
        read_unwritten();
    }
    reuse_freed_memory();
    use_correctly(omp_default_mem_alloc);
    use_correctly(omp_high_bw_mem_alloc);
    use_correctly(pinned);
    omp_destroy_allocator(pinned);
    return 0;
}
