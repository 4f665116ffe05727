#include <ompact/fault.h>
#include <ompact/region.h>

#include "harness/base/text.h"
#include "suites/self/observe/programs/gpu.h"
#include "suites/self/unit.h"

#include <dlfcn.h>
#include <errno.h>
#include <memkind.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static struct ompact_usage usage(const char *region, const char *source)
{
    struct ompact_usage found = { .calls = UINT64_MAX };

    ompact_region_read(region, source, &found);
    return found;
}

static bool counted(const char *region, const char *source, uint64_t calls, uint64_t allocated,
                    uint64_t freed)
{
    const struct ompact_usage found = usage(region, source);

    return found.calls == calls && found.bytes_allocated == allocated && found.bytes_freed == freed;
}

#define IN_REGION(name, statements) \
    do {                            \
        ompact_region_start(name);  \
        statements;                 \
        ompact_region_stop();       \
    } while (0)

UNIT_TEST(a_region_counts_its_inner_regions_and_nothing_outside)
{
    void *before = malloc(7);
    void *kept;

    IN_REGION("outer", kept = malloc(100); IN_REGION("inner", free(calloc(4, 5)));
              IN_REGION("idle", (void)0); free(before));
    free(kept);
    CU_ASSERT(counted("outer", NULL, 2, 120, 27));
    CU_ASSERT(counted("outer/inner", "malloc", 1, 20, 20));
    CU_ASSERT(counted("idle", "total", 0, 0, 0));
    CU_ASSERT_EQUAL(usage("outer", NULL).peak_bytes, 120);
    CU_ASSERT_EQUAL(usage("outer", NULL).frees, 2);
}

UNIT_TEST(regions_of_one_name_add_up_but_count_nothing_twice)
{
    IN_REGION("a", IN_REGION("step", free(malloc(1)); IN_REGION("step", free(malloc(10)))));
    IN_REGION("b/c", IN_REGION("step", free(malloc(100))));
    CU_ASSERT(counted("step", NULL, 3, 111, 111));
    CU_ASSERT(counted("step/step", NULL, 1, 10, 10));
    CU_ASSERT(counted("b/c/step", NULL, 1, 100, 100));
}

UNIT_TEST(failed_calls_count_no_bytes_and_realloc_counts_both_ways)
{
    volatile size_t too_much = SIZE_MAX / 2;
    void *(*volatile resize)(void *, size_t) = realloc;
    void *block = malloc(10);

    IN_REGION("r", free(malloc(too_much)); resize(block, too_much); free(resize(block, 30)));
    CU_ASSERT(counted("r", NULL, 3, 30, 40));
    CU_ASSERT_EQUAL(usage("r", NULL).failures, 2);
}

UNIT_TEST(a_free_of_a_block_never_seen_is_counted_as_unknown)
{
    void *(*unwrapped)(size_t);

    if (getenv("LD_PRELOAD") != NULL)
        unit_skip("libc's own malloc may not be this process's");
    *(void **)&unwrapped = dlsym(RTLD_DEFAULT, "__libc_malloc");
    IN_REGION("r", free(unwrapped(50)); free(NULL));
    CU_ASSERT(counted("r", NULL, 0, 0, 0));
    CU_ASSERT(usage("r", NULL).unknown_frees == 1 && usage("r", NULL).frees == 1);
}

UNIT_TEST(memkind_is_split_by_kind)
{
    IN_REGION("r", memkind_free(NULL, memkind_malloc(MEMKIND_DEFAULT, 100));
              memkind_free(NULL, memkind_calloc(MEMKIND_REGULAR, 2, 10)));
    CU_ASSERT(counted("r", "memkind/default", 1, 100, 100));
    CU_ASSERT_EQUAL(usage("r", "memkind/regular").calls, 1);
    CU_ASSERT(usage("r", "memkind").calls == 2 && usage("r", NULL).calls == 2);
    CU_ASSERT(counted("r", "malloc", 0, 0, 0));
}

#define USE_GPU(prefix, blocks)                 \
    prefix##Malloc(&(blocks)[0], 1);            \
    prefix##MallocManaged(&(blocks)[1], 10, 1); \
    prefix##MallocHost(&(blocks)[2], 100);      \
    prefix##HostAlloc(&(blocks)[3], 1000, 0);   \
    prefix##Free((blocks)[0]);                  \
    prefix##Free((blocks)[1]);                  \
    prefix##FreeHost((blocks)[2]);              \
    prefix##FreeHost((blocks)[3]);              \
    prefix##Free(NULL)

UNIT_TEST(all_twelve_gpu_calls_are_counted_once)
{
    void *blocks[4];

    IN_REGION("r", USE_GPU(cuda, blocks); USE_GPU(hip, blocks));
    CU_ASSERT(counted("r", "gpu/device", 2, 2, 2));
    CU_ASSERT(counted("r", "gpu/managed", 2, 20, 20));
    CU_ASSERT(counted("r", "gpu/host", 4, 2200, 2200));
    CU_ASSERT(counted("r", "gpu", 8, 2222, 2222) && counted("r", NULL, 8, 2222, 2222));
}

UNIT_TEST(gpu_calls_that_fail_count_no_bytes)
{
    void *block;
    int statuses[3];

    IN_REGION("r", statuses[0] = cudaMalloc(&block, GPU_CAPACITY + 1); cudaMalloc(&block, 5);
              statuses[1] = cudaFreeHost(block));
    CU_ASSERT(counted("r", "gpu", 2, 5, 0));
    IN_REGION("r", statuses[2] = cudaFree(block));
    CU_ASSERT(counted("r", "gpu", 2, 5, 5));
    CU_ASSERT(statuses[0] == GPU_OUT_OF_MEMORY && statuses[1] == GPU_INVALID_VALUE && !statuses[2]);
}

UNIT_TEST(gpu_calls_are_fault_points)
{
    void *block = &block;

    CU_ASSERT(ompact_fail("gpu/devise") == -1 && errno == EINVAL);
    CU_ASSERT_EQUAL(ompact_fail("gpu/device:2+"), 0);
    CU_ASSERT_EQUAL(cudaMalloc(&block, 1), 0);
    CU_ASSERT(hipMalloc(&block, 1) == GPU_OUT_OF_MEMORY && block == NULL);
    CU_ASSERT_EQUAL(cudaMallocHost(&block, 1), 0);
    ompact_heal();
    CU_ASSERT_EQUAL(cudaMalloc(&block, 1), 0);
}

enum { THREADS = 4, ROUNDS = 10000 };

static void *work(void *unused)
{
    for (int round = 0; round < ROUNDS; round++)
        IN_REGION("work", free(malloc(8)));
    return unused;
}

UNIT_TEST(threads_have_their_own_regions_and_common_totals)
{
    pthread_t threads[THREADS];

    ompact_region_start("main");
    for (size_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    ompact_region_stop();
    CU_ASSERT(counted("work", NULL, THREADS * ROUNDS, THREADS * ROUNDS * 8, THREADS * ROUNDS * 8));
    CU_ASSERT(usage("work", NULL).peak_bytes <= THREADS * 8);
    CU_ASSERT(usage("main", NULL).calls < 100);
}

UNIT_TEST(mistakes_are_errors_and_never_zeros)
{
    struct ompact_usage found;

    CU_ASSERT(ompact_region_stop() == -1 && errno == EINVAL);
    CU_ASSERT(ompact_region_read("loop", NULL, &found) == -1 && errno == ENOENT);
    IN_REGION("loop", IN_REGION("", IN_REGION("lost", (void)0)); free(malloc(1)));
    CU_ASSERT(counted("loop", NULL, 1, 1, 1));
    CU_ASSERT(ompact_region_read("oop", NULL, &found) == -1 && errno == ENOENT);
    CU_ASSERT(ompact_region_read("loop", "maloc", &found) == -1 && errno == EINVAL);
    CU_ASSERT_EQUAL(ompact_region_stop(), -1);
}

UNIT_TEST(the_report_is_a_tree)
{
    char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);

    IN_REGION("solve", IN_REGION("step", (void)0); IN_REGION("step", free(malloc(8))));
    IN_REGION("write", (void)0);
    ompact_region_report(stream);
    fclose(stream);
    CU_ASSERT(
        starts_with(text, "solve (1 visit)\n  - total: 1 calls, 0 failed, 8 bytes allocated"));
    CU_ASSERT_PTR_NOT_NULL(strstr(text, "\n  step (2 visits)\n    - total: 1 calls"));
    CU_ASSERT_PTR_NOT_NULL(strstr(text, "\nwrite (1 visit)\n"));
}
