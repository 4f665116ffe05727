/* Runs high-bandwidth memory, which must be one node of under 100 MiB, dry under each fallback. */
#include "expect.h"

#include <linux/mempolicy.h>
#include <omp.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MIB = 1 << 20, BLOCKS = 100, PAGE = 4096, PAGES = MIB / PAGE };

static char *blocks[BLOCKS];
static int fast_node;

static omp_allocator_handle_t fast(omp_uintptr_t fallback, omp_uintptr_t partition,
                                   omp_allocator_handle_t other)
{
    omp_alloctrait_t traits[] = { { omp_atk_fallback, fallback },
                                  { omp_atk_partition, partition },
                                  { omp_atk_fb_data, other } };
    const omp_allocator_handle_t allocator = omp_init_allocator(omp_high_bw_mem_space, 3, traits);

    EXPECT(allocator != omp_null_allocator);
    return allocator;
}

static int find_fast_node(void)
{
    void *block = omp_alloc(1, omp_high_bw_mem_alloc);
    unsigned long mask[16] = { 0 };

    EXPECT(syscall(SYS_get_mempolicy, NULL, mask, 1024L, block, (long)MPOL_F_ADDR) == 0);
    EXPECT(mask[0] > 1);
    omp_free(block, omp_high_bw_mem_alloc);
    return __builtin_ctzl(mask[0]);
}

static size_t count_fast_pages(char *block, size_t count)
{
    void *pages[PAGES];
    int nodes[PAGES];
    size_t on_node = 0;

    for (size_t i = 0; i < count; i++) {
        block[i * PAGE] = 1;
        pages[i] = block + i * PAGE;
    }
    EXPECT(syscall(SYS_move_pages, 0L, count, pages, NULL, nodes, 0L) == 0);
    for (size_t i = 0; i < count; i++)
        on_node += nodes[i] == fast_node;
    return on_node;
}

/* Returns how many MiB were served, and how many of those were fast. No block may be half so. */
static size_t fill(omp_allocator_handle_t allocator, size_t *fast_blocks)
{
    size_t served = 0;

    *fast_blocks = 0;
    for (size_t i = 0; i < BLOCKS && served < *fast_blocks + 3; i++) {
        blocks[served] = omp_alloc(MIB, allocator);
        if (blocks[served] == NULL)
            break;
        const size_t pages = count_fast_pages(blocks[served++], PAGES);
        EXPECT(pages == 0 || pages == PAGES);
        *fast_blocks += pages == PAGES;
    }
    return served;
}

static void empty(size_t count)
{
    while (count > 0)
        omp_free(blocks[--count], omp_null_allocator);
}

/* Small blocks share pages. They are linked through their first bytes. */
static void fill_the_rest(omp_allocator_handle_t allocator)
{
    void **last = NULL;

    for (void **next; (next = omp_alloc(1500, allocator)) != NULL; last = next) {
        EXPECT(count_fast_pages((char *)next, 1) == 1);
        *next = last;
    }
    for (void **next; last != NULL; last = next) {
        next = *last;
        omp_free(last, allocator);
    }
}

static size_t ends_in_null(omp_uintptr_t partition)
{
    const omp_allocator_handle_t allocator = fast(omp_atv_null_fb, partition, omp_null_allocator);
    size_t fast_blocks = 0;
    const size_t served = fill(allocator, &fast_blocks);

    EXPECT(served == fast_blocks && served > 0 && served < BLOCKS);
    fill_the_rest(allocator);
    empty(served);
    return served;
}

static void falls_back(omp_allocator_handle_t allocator, size_t capacity, size_t beyond)
{
    size_t fast_blocks = 0;
    const size_t served = fill(allocator, &fast_blocks);

    EXPECT(served == fast_blocks + beyond && fast_blocks >= capacity / 2);
    empty(served);
}

static void aborts(void)
{
    int status = 0;

    if (fork() == 0) {
        omp_alloc(BLOCKS * MIB, fast(omp_atv_abort_fb, omp_atv_environment, omp_null_allocator));
        _exit(0);
    }
    EXPECT(wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}

int main(void)
{
    omp_alloctrait_t traits[] = { { omp_atk_pool_size, 2 * MIB },
                                  { omp_atk_fallback, omp_atv_null_fb } };
    const omp_allocator_handle_t spare = omp_init_allocator(omp_default_mem_space, 2, traits);

    fast_node = find_fast_node();
    aborts();
    const size_t capacity = ends_in_null(omp_atv_environment);
    falls_back(omp_high_bw_mem_alloc, capacity, 3);
    falls_back(fast(omp_atv_allocator_fb, omp_atv_environment, spare), capacity, 2);
    EXPECT(ends_in_null(omp_atv_interleaved) >= capacity / 2);
    printf("NULL after %zu MiB\n", capacity);
    return 0;
}
