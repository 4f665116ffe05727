#include <ompact/hooks.h>

#include "harness/base/number.h"
#include "harness/base/status.h"
#include "suites/self/unit.h"

#include <errno.h>
#include <malloc.h>
#include <memkind.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define BLOCKS OMPACT_HOOKS_BLOCKS
#define SYSTEM OMPACT_HOOKS_SYSTEM

enum { MARK = 42 };

/* Counts the callbacks that cover one byte. Its mark shows that the byte was still there. */
struct spy {
    volatile char *volatile byte;
    atomic_int obtained;
    atomic_int released;
};

static void spy_obtained(void *address, size_t length, void *data)
{
    struct spy *spy = data;

    spy->obtained += (uintptr_t)spy->byte - (uintptr_t)address < length;
}

static void spy_released(void *address, size_t length, void *data)
{
    struct spy *spy = data;

    if ((uintptr_t)spy->byte - (uintptr_t)address < length && *spy->byte == MARK) {
        spy->released++;
        spy->byte = NULL;
    }
}

static void aim(struct spy *spy, char *byte)
{
    *byte = MARK;
    spy->byte = byte;
}

static void need(enum ompact_hooks_level level)
{
    if ((ompact_hooks_support() & (int)level) == 0)
        unit_skip("this level of hooks does not work here");
}

static void need_glibcs_heap(void)
{
    if (getenv("LD_PRELOAD") != NULL)
        unit_skip("it counts on when glibc gives memory back");
}

static void spy_on(enum ompact_hooks_level level, struct spy *spy)
{
    need(level);
    CU_ASSERT_EQUAL_FATAL(ompact_hooks_register(level, spy_obtained, spy_released, spy), 0);
}

static char *map(size_t length)
{
    return mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

UNIT_TEST(every_release_of_a_block_is_told_beforehand)
{
    static struct spy spy;
    char *block;

    spy_on(BLOCKS, &spy);
    aim(&spy, block = malloc(100));
    block = realloc(block, MIB);
    aim(&spy, block + MIB - 1);
    free(block);
    aim(&spy, block = memkind_malloc(MEMKIND_DEFAULT, 100));
    memkind_free(MEMKIND_DEFAULT, block);
    CU_ASSERT_EQUAL(spy.released, 3);

    CU_ASSERT_EQUAL(ompact_hooks_unregister(BLOCKS, spy_obtained, spy_released, &spy), 0);
    aim(&spy, block = malloc(100));
    free(block);
    CU_ASSERT_EQUAL(spy.released, 3);
}

static void count_call(void *address, size_t length, void *data)
{
    (void)address;
    (void)length;
    ++*(atomic_int *)data;
}

UNIT_TEST(a_failed_realloc_is_a_release_and_an_obtaining)
{
    static atomic_int calls;
    volatile size_t too_much = SIZE_MAX / 2;
    void *block = malloc(8);

    need(BLOCKS);
    ompact_hooks_register(BLOCKS, count_call, count_call, &calls);
    block = realloc(block, too_much);
    const int seen = calls;
    CU_ASSERT(block == NULL && seen == 2);
}

UNIT_TEST(every_way_of_giving_pages_back_is_told_beforehand)
{
    static struct spy spy;
    char *pages = map(4 * MIB);

    spy_on(SYSTEM, &spy);
    aim(&spy, pages);
    madvise(pages, MIB, MADV_WILLNEED);
    munmap(pages + 1, MIB);
    CU_ASSERT_EQUAL(spy.released, 0);
    madvise(pages, MIB, MADV_DONTNEED);
    aim(&spy, pages);
    pages =
        mmap(pages, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    aim(&spy, pages + 3 * MIB);
    pages = mremap(pages, 4 * MIB, MIB, 0);
    aim(&spy, pages);
    munmap(pages, MIB);
    CU_ASSERT_EQUAL(spy.released, 4);

    spy.byte = pages;
    CU_ASSERT_PTR_EQUAL(mmap(pages, MIB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), pages);
    CU_ASSERT_EQUAL(spy.obtained, 1);
}

/* In the first thread the heap is trimmed with brk, and in others with madvise. */
static void *grow_and_trim(void *context)
{
    char *blocks[64];

    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = malloc(64 * KIB);
    if (context != NULL)
        aim(context, blocks[COUNT_OF(blocks) / 2] + 32 * KIB);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
    return NULL;
}

UNIT_TEST(glibcs_own_calls_are_told)
{
    static struct spy spy;
    pthread_t thread;
    char *block;

    need_glibcs_heap();
    spy_on(SYSTEM, &spy);
    aim(&spy, block = malloc(100));
    free(block);
    CU_ASSERT_EQUAL(spy.released, 0);

    aim(&spy, block = malloc(40 * MIB));
    free(block);
    CU_ASSERT_EQUAL(spy.released, 1);
    grow_and_trim(&spy);
    CU_ASSERT_EQUAL(spy.released, 2);
    pthread_create(&thread, NULL, grow_and_trim, &spy);
    pthread_join(thread, NULL);
    CU_ASSERT_EQUAL(spy.released, 3);
}

static char *_Atomic handed_over;
static atomic_int faults;

/* Uses every kind of call, and frees blocks that the program made, as it frees ours. */
static void allocate_busily(void *address, size_t length, void *data)
{
    char *text = realloc(strdup("kept"), 10000);
    char *zeros = calloc(1, 100);
    void *aligned = NULL;

    posix_memalign(&aligned, 256, 10);
    faults += strcmp(text, "kept") != 0 || zeros[99] != 0 || (uintptr_t)aligned % 256 != 0 ||
              malloc_usable_size(zeros) < 100;
    zeros[99] = 1;
    free(zeros);
    free(aligned);
    free(realloc(atomic_exchange(&handed_over, text), 20));
    count_call(address, length, data);
}

static void *churn(void *unused)
{
    for (int round = 0; round < 10; round++) {
        grow_and_trim(NULL);
        munmap(map(MIB), MIB);
        free(realloc(atomic_exchange(&handed_over, malloc(5000)), 6000));
    }
    return unused;
}

UNIT_TEST(callbacks_may_allocate_while_the_heap_is_locked)
{
    static atomic_int calls[2];
    pthread_t threads[3];

    need(SYSTEM);
    ompact_hooks_register(SYSTEM, allocate_busily, allocate_busily, &calls[0]);
    ompact_hooks_register(BLOCKS, allocate_busily, allocate_busily, &calls[1]);
    churn(NULL);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_create(&threads[i], NULL, churn, NULL);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    CU_ASSERT(calls[0] >= 80 && calls[1] > 4000);
    CU_ASSERT_EQUAL(faults, 0);
}

static atomic_bool stop;

static void *allocate_until_stopped(void *unused)
{
    while (!stop)
        free(malloc(8));
    return unused;
}

enum { REGISTERED, CALLED, UNREGISTERED };

static void check_still_registered(void *address, size_t length, void *data)
{
    int expected = REGISTERED;

    (void)address;
    (void)length;
    atomic_compare_exchange_strong((atomic_int *)data, &expected, CALLED);
    usleep(100);
    faults += *(atomic_int *)data == UNREGISTERED;
}

UNIT_TEST(no_callback_runs_once_unregistering_has_returned)
{
    static atomic_int phases[100];
    pthread_t thread;

    need(BLOCKS);
    pthread_create(&thread, NULL, allocate_until_stopped, NULL);
    for (atomic_int *phase = phases; phase < phases + COUNT_OF(phases); phase++) {
        int status = 0;

        ompact_hooks_register(BLOCKS, NULL, check_still_registered, phase);
        while (*phase != CALLED)
            usleep(10);
        if (phase < phases + 5 && fork() == 0) /* The child must not wait for a thread it lacks. */
            _exit(ompact_hooks_unregister(BLOCKS, NULL, check_still_registered, phase));
        wait(&status);
        faults +=
            status != 0 || ompact_hooks_unregister(BLOCKS, NULL, check_still_registered, phase);
        *phase = UNREGISTERED;
    }
    stop = true;
    pthread_join(thread, NULL);
    CU_ASSERT_EQUAL(faults, 0);
}

static void unregister_self(void *address, size_t length, void *data)
{
    count_call(address, length, data);
    ompact_hooks_unregister(BLOCKS, unregister_self, NULL, data);
}

UNIT_TEST(a_callback_may_unregister_itself)
{
    static atomic_int calls;

    need(BLOCKS);
    for (int round = 0; round < 100; round++) {
        ompact_hooks_register(BLOCKS, unregister_self, NULL, &calls);
        free(malloc(1));
        free(malloc(1));
    }
    CU_ASSERT_EQUAL(calls, 100);
}

UNIT_TEST(bad_registrations_are_refused)
{
    static atomic_int calls;
    int registered = 0;

    need(BLOCKS);
    CU_ASSERT(ompact_hooks_register(BLOCKS, NULL, NULL, NULL) == -1 && errno == EINVAL);
    CU_ASSERT(ompact_hooks_register(BLOCKS | SYSTEM, count_call, NULL, &calls) == -1);
    CU_ASSERT(ompact_hooks_unregister(BLOCKS, count_call, NULL, &calls) == -1 && errno == ENOENT);
    while (ompact_hooks_register(BLOCKS, count_call, NULL, &calls) == 0)
        registered++;
    CU_ASSERT(errno == ENOSPC && registered == 64);
}
