/* Uses the handle and the space of vendor_host.c. With an argument, a variable does not fit. */
#include "expect.h"

#include <omp.h>
#include <stdint.h>

#ifdef LIBOMP
#define NUMBER 100
#else
#define NUMBER 200
#endif
#define PINNED ((omp_allocator_handle_t)NUMBER)
#define DEVICE_SPACE ((omp_memspace_handle_t)NUMBER)

extern int live_blocks, live_allocators;
void *GOMP_alloc(size_t alignment, size_t size, omp_allocator_handle_t handle);

/* The next call but `spared` fails. */
static int spared = -1;
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's name.
void *__libc_malloc(size_t size);

void *malloc(size_t size)
{
    return spared >= 0 && spared-- == 0 ? NULL : __libc_malloc(size);
}

static void use_blocks(void)
{
    char *ours = omp_alloc(100, omp_default_mem_alloc);
    char *block = omp_aligned_alloc(512, 100, PINNED);
    char *zeroed = omp_calloc(10, 10, PINNED);

    EXPECT(live_blocks == 2 && block[99] == 'h' && (uintptr_t)block % 512 == 0 && zeroed[99] == 0);
    EXPECT(omp_alloc(5000, PINNED) == NULL);
    block[0] = ours[0] = 'x';
    block = omp_realloc(block, 200, omp_null_allocator, omp_null_allocator);
    EXPECT(live_blocks == 2 && block[0] == 'x' && block[199] == 'h');
    block = omp_realloc(block, 5000, omp_default_mem_alloc, omp_null_allocator);
    EXPECT(live_blocks == 1 && block[0] == 'x');
    ours = omp_realloc(ours, 50, PINNED, omp_null_allocator);
    EXPECT(live_blocks == 2 && ours[0] == 'x');
    omp_free(ours, omp_null_allocator);
    omp_free(zeroed, PINNED);
    omp_free(block, omp_null_allocator);
    EXPECT(live_blocks == 0);
}

static void use_a_space(void)
{
    const omp_allocator_handle_t ours = omp_init_allocator(omp_default_mem_space, 0, NULL);
    omp_alloctrait_t traits[] = { { omp_atk_fallback, omp_atv_allocator_fb },
                                  { omp_atk_fb_data, ours } };

    EXPECT(omp_init_allocator(DEVICE_SPACE, 2, traits) == omp_null_allocator);
    EXPECT(omp_init_allocator(DEVICE_SPACE + 1, 0, NULL) == omp_null_allocator);
    EXPECT(omp_init_allocator(300 - NUMBER, 0, NULL) == omp_null_allocator);
    traits[1].value = PINNED;

    const omp_allocator_handle_t created = omp_init_allocator(DEVICE_SPACE, 2, traits);
    omp_set_default_allocator(created);
    EXPECT(live_allocators == 1 && omp_get_default_allocator() == created);

    void *volatile block = GOMP_alloc(8, 8, omp_null_allocator);
    EXPECT(live_blocks == 1);
    omp_free(block, created);
    omp_destroy_allocator(created);
    omp_destroy_allocator(PINNED);
    EXPECT(live_blocks == 0 && live_allocators == 0);
}

/* A record takes two calls of malloc. */
static void run_out_of_memory(void)
{
    for (int call = 0; call < 2; call++) {
        spared = call;
        EXPECT(omp_alloc(8, PINNED) == NULL && live_blocks == 0);
        spared = call;
        EXPECT(omp_init_allocator(DEVICE_SPACE, 0, NULL) == omp_null_allocator);
        EXPECT(live_allocators == 0);
    }
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1)
        GOMP_alloc(8, 5000, PINNED);
    use_blocks();
    use_a_space();
    run_out_of_memory();
    return 0;
}
