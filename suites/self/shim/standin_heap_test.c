/* The heap of the stand-in's own kinds, which is linked in. No shim is above it. */
#include "harness/shared/random.h"
#include "harness/shim/standin/include/hbwmalloc.h"
#include "harness/shim/standin/include/memkind.h"
#include "suites/self/unit.h"

#include <errno.h>
#include <numa.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGE = 3 << 20, SLOTS = 64, STEPS = 2000, THREADS = 3 };

static bool is_filled(const unsigned char *block, size_t size, unsigned char byte)
{
    return block[0] == byte && memcmp(block, block + 1, size - 1) == 0;
}

static void let_every_node_be_hbw(void)
{
    if (numa_available() != 0 || numa_max_node() != 0)
        unit_skip("it needs the NUMA calls, and a single node");
    setenv("MEMKIND_HBW_NODES", "0", 1);
}

UNIT_TEST(blocks_of_every_size_and_alignment_are_apart)
{
    for (size_t alignment = 8; alignment <= 8 << 20; alignment *= 4) {
        for (size_t size = 1; size < 1 << 18; size += size / 2 + 1) {
            void *blocks[2] = { NULL, NULL };

            for (int i = 0; i < 2; i++) {
                CU_ASSERT_FATAL(
                    memkind_posix_memalign(MEMKIND_DEFAULT, &blocks[i], alignment, size) == 0);
                CU_ASSERT((uintptr_t)blocks[i] % alignment == 0);
                CU_ASSERT(memkind_malloc_usable_size(NULL, blocks[i]) >= size);
                memset(blocks[i], i + 1, memkind_malloc_usable_size(NULL, blocks[i]));
            }
            CU_ASSERT(is_filled(blocks[0], size, 1) && is_filled(blocks[1], size, 2));
            CU_ASSERT(memkind_detect_kind(blocks[0]) == MEMKIND_DEFAULT);
            memkind_free(NULL, blocks[0]);
            memkind_free(MEMKIND_DEFAULT, blocks[1]);
        }
    }
}

UNIT_TEST(a_full_segment_is_followed_by_another)
{
    enum { SIZE = 100000, COUNT = 50 };
    unsigned char *blocks[COUNT];

    for (int i = 0; i < COUNT; i++)
        blocks[i] = memset(memkind_malloc(MEMKIND_DEFAULT, SIZE), i, SIZE);
    for (int i = 0; i < COUNT; i++)
        CU_ASSERT(is_filled(blocks[i], SIZE, (unsigned char)i) &&
                  memkind_detect_kind(blocks[i]) == MEMKIND_DEFAULT);
}

UNIT_TEST(a_freed_block_is_used_again_and_zeroed_on_request)
{
    void *dirty = memset(memkind_malloc(MEMKIND_DEFAULT, 100), 1, 100);

    memkind_free(NULL, dirty);
    CU_ASSERT_FATAL(memkind_calloc(MEMKIND_DEFAULT, 10, 10) == dirty);
    CU_ASSERT(is_filled(dirty, 100, 0));
}

UNIT_TEST(requests_that_cannot_be_served_are_refused)
{
    void *block = NULL;

    CU_ASSERT(memkind_malloc(MEMKIND_DEFAULT, 0) == NULL);
    CU_ASSERT(memkind_malloc(MEMKIND_DEFAULT, SIZE_MAX) == NULL && errno == ENOMEM);
    CU_ASSERT(memkind_malloc(MEMKIND_DEFAULT, (size_t)1 << 60) == NULL);
    CU_ASSERT(memkind_calloc(MEMKIND_DEFAULT, SIZE_MAX / 2 + 2, 2) == NULL);
    CU_ASSERT(memkind_posix_memalign(MEMKIND_DEFAULT, &block, 24, 1) == EINVAL);
    CU_ASSERT(memkind_posix_memalign(MEMKIND_DEFAULT, &block, (size_t)1 << 63, 1) == ENOMEM);
    CU_ASSERT(memkind_realloc(NULL, NULL, 1) == NULL && errno == EINVAL);

    setenv("MEMKIND_HBW_NODES", "none", 1);
    CU_ASSERT(memkind_malloc(MEMKIND_HBW_PREFERRED, 1) == NULL && errno == ENOMEM);
    CU_ASSERT(memkind_detect_kind(hbw_malloc(1)) == MEMKIND_DEFAULT);
}

UNIT_TEST(a_resized_block_keeps_its_bytes_and_its_kind)
{
    let_every_node_be_hbw();
    unsigned char *block = memset(memkind_realloc(MEMKIND_HBW, NULL, 100), 7, 100);

    block = memkind_realloc(NULL, block, LARGE);
    CU_ASSERT(is_filled(block, 100, 7) && memkind_detect_kind(block) == MEMKIND_HBW);
    CU_ASSERT(memkind_realloc(NULL, block, SIZE_MAX) == NULL);
    block = memkind_realloc(NULL, block, 50);
    CU_ASSERT(is_filled(block, 50, 7) && memkind_detect_kind(block) == MEMKIND_HBW);
    CU_ASSERT(memkind_realloc(NULL, block, 0) == NULL);
    CU_ASSERT(memkind_malloc(MEMKIND_HBW, 50) == block);
}

UNIT_TEST(hbwmalloc_follows_the_policy_that_was_set_first)
{
    let_every_node_be_hbw();
    void *block = NULL;

    CU_ASSERT(hbw_set_policy(0) == EINVAL && hbw_set_policy(HBW_POLICY_INTERLEAVE) == 0);
    CU_ASSERT(hbw_set_policy(HBW_POLICY_BIND) == EPERM);
    CU_ASSERT(hbw_posix_memalign_psize(&block, 64, 1, HBW_PAGESIZE_2MB) == EINVAL);
    CU_ASSERT_FATAL(hbw_posix_memalign(&block, 64, LARGE) == 0);
    CU_ASSERT(memkind_detect_kind(block) == MEMKIND_HBW_INTERLEAVE);
    CU_ASSERT(hbw_verify_memory_region(block, LARGE, 0) != 0);
    CU_ASSERT(hbw_verify_memory_region(block, LARGE, HBW_TOUCH_PAGES) != -1);
    hbw_free(block);
    CU_ASSERT(hbw_malloc_usable_size(hbw_realloc(hbw_calloc(1, 1), 200)) >= 200);
    CU_ASSERT(memkind_get_capacity(MEMKIND_HBW) == numa_node_size64(0, NULL));
    CU_ASSERT(memkind_get_capacity(MEMKIND_HBW_PREFERRED) == -1);
}

static size_t *_Atomic slots[SLOTS];
static atomic_int overwritten;

static void *trade_blocks(void *seed)
{
    struct random random = { (uintptr_t)seed };

    for (int step = 0; step < STEPS; step++) {
        size_t *block = memkind_malloc(MEMKIND_DEFAULT, 8 + random_below(&random, 64));

        *block = (uintptr_t)block;
        block = atomic_exchange(&slots[random_below(&random, SLOTS)], block);
        overwritten += block != NULL && *block != (uintptr_t)block;
        memkind_free(NULL, block);
    }
    return NULL;
}

UNIT_TEST(threads_and_forked_children_share_the_heap)
{
    pthread_t threads[THREADS];
    int status = -1;

    for (uintptr_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, trade_blocks, (void *)i);
    if (fork() == 0)
        _exit(memkind_malloc(MEMKIND_DEFAULT, 8) == NULL);
    CU_ASSERT(wait(&status) > 0 && status == 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    CU_ASSERT(overwritten == 0);
}
