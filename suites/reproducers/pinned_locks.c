#include <errno.h>
#include <sys/mman.h>

enum { NEIGHBOURS = 3 };

/* POSIX has msync refuse to invalidate a locked page. */
static int is_page_locked(const char *byte)
{
    const uintptr_t page = (uintptr_t)byte - (uintptr_t)byte % (uintptr_t)getpagesize();

    return msync((void *)page, 1, MS_ASYNC | MS_INVALIDATE) != 0 && errno == EBUSY;
}

static int is_locked(const char *block, size_t size)
{
    return is_page_locked(block) && is_page_locked(block + size / 2) &&
           is_page_locked(block + size - 1);
}

/* A runtime may go on without a lock that the system refused. */
static void check_lock(const char *block, size_t size, const char *otherwise)
{
    const int holds = !block || is_locked(block, size);

    assume(holds || mlock(block, size) == 0, "the system locks no more memory: see ulimit -l");
    check(holds, otherwise);
}

static void obtain_all(char *blocks[], size_t size, omp_allocator_handle_t allocator)
{
    for (size_t i = 0; i < NEIGHBOURS; i++)
        blocks[i] = omp_alloc(size, allocator);
}

static void release_all(char *blocks[], omp_allocator_handle_t allocator)
{
    for (size_t i = 0; i < NEIGHBOURS; i++)
        if (blocks[i])
            omp_free(blocks[i], allocator);
}

/* Within the pinned allocator, and into it from another. */
static void try_resizing(size_t from, size_t size, omp_allocator_handle_t pinned)
{
    const omp_allocator_handle_t owners[] = { pinned, omp_default_mem_alloc };

    for (size_t i = 0; i < 2 && HAS_5_1; i++) {
        char *block = omp_alloc(from, owners[i]);
        char *resized = block ? omp_realloc(block, size, pinned, owners[i]) : NULL;

        check_lock(resized, size, "a block that was resized to that size is not locked");
        if (block)
            omp_free(resized ? resized : block, resized ? pinned : owners[i]);
    }
}

/* False if new blocks of this size are not locked, which is the runtime's choice. */
static int try_size(size_t size, omp_allocator_handle_t pinned)
{
    char *blocks[NEIGHBOURS];
    int locks = 1;

    obtain_all(blocks, size, pinned);
    for (size_t i = 0; i < NEIGHBOURS; i++)
        locks = locks && blocks[i] && is_locked(blocks[i], size);
    if (locks) {
        omp_free(blocks[1], pinned);
        blocks[1] = NULL;
        for (size_t i = 0; i < NEIGHBOURS; i++)
            check_lock(blocks[i], size, "freeing its neighbour has unlocked a page of it");
    }
    release_all(blocks, pinned);

    /* First the memory of pinned blocks comes round again, and then that of others. */
    for (int round = 0; locks && round < 2; round++) {
        obtain_all(blocks, size, pinned);
        for (size_t i = 0; i < NEIGHBOURS; i++)
            check_lock(blocks[i], size, "a block from memory that was used before is not locked");
        release_all(blocks, pinned);
        obtain_all(blocks, size, omp_default_mem_alloc);
        release_all(blocks, omp_default_mem_alloc);
    }
    if (locks) {
        try_resizing(size / 2, size, pinned);
        try_resizing(size, size, pinned);
    }
    return locks;
}

static void steps(void)
{
    omp_alloctrait_t traits[] = { { omp_atk_pinned, omp_atv_true },
                                  { omp_atk_fallback, omp_atv_null_fb } };
    const omp_allocator_handle_t pinned = omp_init_allocator(omp_default_mem_space, 2, traits);
    int locks = 0;

    assume(pinned != omp_null_allocator, "the allocator was refused");
    for (size_t size = 100; size < 1 << 20; size *= 5)
        locks |= try_size(size, pinned);
    assume(locks, "the subject does not pin by locking pages");
}
