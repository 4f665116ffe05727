/* A host runtime with one handle and one space of its own. With -DLIBOMP it has libomp's routes. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { ROOM = 4096 };

int live_blocks, live_allocators;
static _Thread_local uintptr_t word;

int omp_get_level(void)
{
    return 0;
}

uintptr_t omp_get_default_allocator(void)
{
    return word;
}

void omp_set_default_allocator(uintptr_t handle)
{
    word = handle;
}

static void *serve(size_t alignment, size_t size, int filling)
{
    void *block = size <= ROOM ? aligned_alloc(alignment < 16 ? 16 : alignment, ROOM) : NULL;

    live_blocks += block != NULL;
    return block ? memset(block, filling, ROOM) : NULL;
}

void *omp_aligned_alloc(size_t alignment, size_t size, uintptr_t handle)
{
    (void)handle;
    return serve(alignment, size, 'h');
}

void *omp_aligned_calloc(size_t alignment, size_t count, size_t size, uintptr_t handle)
{
    (void)handle;
    return serve(alignment, count * size, 0);
}

void omp_free(void *block, uintptr_t handle)
{
    (void)handle;
    live_blocks--;
    free(block);
}

#ifdef LIBOMP
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): libomp's names.
int __kmpc_global_thread_num(void *location)
{
    return location != NULL;
}

#define omp_init_allocator(...) __kmpc_init_allocator(int thread, __VA_ARGS__)
#define omp_destroy_allocator(...) __kmpc_destroy_allocator(int thread, __VA_ARGS__)
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#endif

uintptr_t omp_init_allocator(uintptr_t space, int count, const void *traits)
{
    (void)count, (void)traits;
    return space % 100 == 0 ? (uintptr_t)&live_blocks + (uintptr_t)++live_allocators : 0;
}

void omp_destroy_allocator(uintptr_t handle)
{
    (void)handle;
    live_allocators--;
}
