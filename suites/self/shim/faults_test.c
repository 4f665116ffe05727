#include "harness/base/number.h"
#include "harness/launch/fault_text.h"
#include "suites/self/shim/above.h"

#include <dlfcn.h>
#include <errno.h>
#include <hbwmalloc.h>
#include <malloc.h>
#include <memkind.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

ABOVE_THE_SHIM("worker", "hbw")

extern int fiu_fail(const char *name) __attribute__((weak));

static void arm(const char *text)
{
    struct fault fault;
    char *error = NULL;

    CU_ASSERT_FATAL(fault_parse(text, 0, &fault, &error));
    CU_ASSERT_FATAL(shim->arm(&fault));
}

static bool malloc_fails(void)
{
    void *block;

    AS_SUBJECT(block = malloc(8));
    free(block);
    return block == NULL;
}

/* A bit for each of 64 calls that failed, from the lowest. */
static uint64_t failing_mallocs(const char *fault)
{
    uint64_t failed = 0;

    arm(fault);
    for (unsigned call = 0; call < 64; call++)
        failed |= (uint64_t)malloc_fails() << call;
    shim->disarm_all();
    return failed;
}

static bool kind_fails(memkind_t kind, size_t size)
{
    void *block;

    AS_SUBJECT(block = memkind_malloc(kind, size));
    memkind_free(kind, block);
    return block == NULL;
}

UNIT_TEST(a_fault_fires_when_it_was_told_to)
{
    CU_ASSERT_EQUAL(failing_mallocs("malloc:once"), 1);
    CU_ASSERT_EQUAL(failing_mallocs("malloc:3"), 4);
    CU_ASSERT_EQUAL(failing_mallocs("malloc:3+"), ~UINT64_C(3));
    CU_ASSERT_EQUAL(failing_mallocs("mmap"), 0);
    CU_ASSERT_EQUAL(shim->calls("malloc"), 4 * 64);
    CU_ASSERT_EQUAL(shim->failures("*"), 1 + 1 + 62);
    CU_ASSERT_FALSE(malloc_fails());
}

UNIT_TEST(chance_repeats_with_its_seed)
{
    const uint64_t failed = failing_mallocs("malloc:50%@7");

    CU_ASSERT(__builtin_popcountll(failed) > 16 && __builtin_popcountll(failed) < 48);
    CU_ASSERT_EQUAL(failing_mallocs("malloc:50%@7"), failed);
    CU_ASSERT_NOT_EQUAL(failing_mallocs("malloc:50%@8"), failed);
    CU_ASSERT_EQUAL(failing_mallocs("malloc:0%"), 0);
    CU_ASSERT_EQUAL(failing_mallocs("malloc:100%"), UINT64_MAX);
}

UNIT_TEST(each_fault_counts_the_calls_of_its_own_pattern)
{
    arm("memory:2");
    arm("malloc:3");
    CU_ASSERT_FALSE(malloc_fails());
    CU_ASSERT(kind_fails(MEMKIND_HBW, 8));
    CU_ASSERT_FALSE(malloc_fails());
    CU_ASSERT(malloc_fails());
}

UNIT_TEST(only_the_subject_is_failed)
{
    arm("*");
    void *block = malloc(8);
    CU_ASSERT_PTR_NOT_NULL(block);
    free(block);
    CU_ASSERT_EQUAL(shim->calls("*"), 0);
}

UNIT_TEST(every_variant_of_malloc_fails)
{
    void *kept = malloc(8);
    void *blocks[8] = { NULL };
    int error;

    arm("malloc");
    shim->enter();
    blocks[0] = calloc(2, 8);
    blocks[1] = realloc(kept, 64);
    blocks[2] = reallocarray(NULL, 2, 8);
    blocks[3] = aligned_alloc(64, 64);
    blocks[4] = memalign(64, 64);
    blocks[5] = valloc(8);
    blocks[6] = pvalloc(8);
    error = posix_memalign(&blocks[7], 64, 64);
    shim->leave();

    CU_ASSERT_EQUAL(errno, ENOMEM);
    CU_ASSERT_EQUAL(error, ENOMEM);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        CU_ASSERT_PTR_NULL(blocks[i]);
    CU_ASSERT_EQUAL(shim->failures("malloc"), COUNT_OF(blocks));
}

UNIT_TEST(kinds_fail_one_by_one)
{
    void *preferred;

    arm("memkind/hbw");
    CU_ASSERT(kind_fails(MEMKIND_HBW, 8));
    CU_ASSERT_FALSE(kind_fails(MEMKIND_HBW_PREFERRED, 8));
    arm("memkind/hbw_*");
    AS_SUBJECT(preferred = hbw_malloc(8));
    CU_ASSERT_PTR_NULL(preferred);
    CU_ASSERT_FALSE(kind_fails(MEMKIND_DEFAULT, 8));
    CU_ASSERT_EQUAL(shim->failures("memkind/hbw_preferred"), 1);
}

UNIT_TEST(availability_fails_apart_from_memory)
{
    int status;

    arm("memory");
    AS_SUBJECT(status = memkind_check_available(MEMKIND_HBW));
    CU_ASSERT_EQUAL(status, MEMKIND_SUCCESS);
    arm("available/hbw");
    AS_SUBJECT(status = memkind_check_available(MEMKIND_HBW));
    CU_ASSERT_EQUAL(status, MEMKIND_ERROR_MEMTYPE_NOT_AVAILABLE);
}

UNIT_TEST(what_memkind_does_for_itself_is_not_the_subjects)
{
    arm("mmap");
    arm("malloc");
    CU_ASSERT_FALSE(kind_fails(MEMKIND_REGULAR, 64 * MIB));
    CU_ASSERT_EQUAL(shim->calls("*"), 1);
    CU_ASSERT_EQUAL(shim->holdings(BACKEND_MMAP).blocks, 0);
}

UNIT_TEST(mmap_mlock_and_the_pool_fail)
{
    static char page[4096];
    void *mapped;
    int status;

    arm("memory");
    AS_SUBJECT(mapped = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    CU_ASSERT_PTR_EQUAL(mapped, MAP_FAILED);
    AS_SUBJECT(status = mlock(page, sizeof(page)));
    CU_ASSERT_EQUAL(status, -1);
    AS_SUBJECT(status = mlock2(page, sizeof(page), 0));
    CU_ASSERT_EQUAL(shim->failures("mlock"), 2);
    AS_SUBJECT(status = fiu_fail("pool"));
    CU_ASSERT_EQUAL(status, 0);
    arm("pool");
    AS_SUBJECT(status = fiu_fail("pool"));
    CU_ASSERT_EQUAL(status, 1);
    AS_SUBJECT(status = fiu_fail("a/point/of/its/own"));
    CU_ASSERT_EQUAL(status, 0);
    CU_ASSERT_EQUAL(shim->calls("pool"), 2);
}

UNIT_TEST(an_unknown_pattern_is_refused)
{
    CU_ASSERT_FALSE(shim->arm(&(struct fault){ .pattern = "memkind/hbm", .call = 1 }));
    CU_ASSERT_FALSE(kind_fails(MEMKIND_HBW, 8));
}

UNIT_TEST(libfiu_cannot_arm_a_point_of_ours)
{
    int (*enable)(const char *, int, void *, unsigned);

    *(void **)&enable = dlsym(RTLD_DEFAULT, "fiu_enable");
    CU_ASSERT_EQUAL(enable("memkind/hbw", 1, NULL, 0), 0);
    CU_ASSERT_FALSE(kind_fails(MEMKIND_HBW, 8));
    CU_ASSERT_EQUAL(enable("its/own", 1, NULL, 0), 0);
    CU_ASSERT_EQUAL(fiu_fail("its/own"), 1);
}

UNIT_TEST(a_limit_on_hbw_counts_live_bytes)
{
    void *held;

    AS_SUBJECT(held = memkind_malloc(MEMKIND_HBW, 600));
    shim->limit_hbw(1000);
    CU_ASSERT(kind_fails(MEMKIND_HBW_PREFERRED, 401));
    CU_ASSERT_FALSE(kind_fails(MEMKIND_HBW_PREFERRED, 400));
    CU_ASSERT_FALSE(kind_fails(MEMKIND_DEFAULT, 2000));
    AS_SUBJECT(held = memkind_realloc(MEMKIND_HBW, held, 1000));
    CU_ASSERT_PTR_NOT_NULL(held);
    memkind_free(MEMKIND_HBW, held);
    CU_ASSERT_FALSE(kind_fails(MEMKIND_HBW, 1000));
    shim->limit_hbw(SIZE_MAX);
    CU_ASSERT_FALSE(kind_fails(MEMKIND_HBW, 2000));
    CU_ASSERT_EQUAL(shim->failures("memkind/*"), 1);
}

static atomic_bool stop;

static void *allocate_until_stopped(void *unused)
{
    while (!stop)
        malloc_fails();
    return unused;
}

UNIT_TEST(a_child_forked_among_busy_threads_can_allocate)
{
    pthread_t threads[2];

    arm("malloc:1%");
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_create(&threads[i], NULL, allocate_until_stopped, NULL);
    for (int round = 0; round < 20; round++) {
        int status = -1;

        if (fork() == 0) {
            alarm(30);
            shim->disarm_all();
            _exit(malloc_fails() || shim->holdings(BACKEND_MALLOC).blocks > COUNT_OF(threads));
        }
        wait(&status);
        CU_ASSERT_EQUAL(status, 0);
    }
    stop = true;
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
}
