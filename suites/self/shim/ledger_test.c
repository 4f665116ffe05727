#include "harness/base/number.h"
#include "harness/base/text.h"
#include "harness/launch/symbols.h"
#include "harness/shared/random.h"
#include "harness/shared/setting.h"
#include "suites/self/shim/above.h"

#include <dlfcn.h>
#include <hbwmalloc.h>
#include <link.h>
#include <memkind.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

ABOVE_THE_SHIM("worker", "hbw")

/* Out of the compiler's sight, which would object to the misuses below. */
static void (*volatile release)(void *) = free;

static bool holds(enum backend backend, size_t blocks, size_t bytes)
{
    const struct holdings held = shim->holdings(backend);

    return held.blocks == blocks && held.bytes == bytes;
}

static bool is_line(const void *caller, int line)
{
    Dl_info info;
    void *found = NULL;
    struct source_frame frame = { 0 };

    if (dladdr1(caller, &info, &found, RTLD_DL_LINKMAP) == 0)
        return false;

    const struct link_map *module = found;
    symbols_look_up("/proc/self/exe", (uintptr_t)caller - module->l_addr, &frame, 1);
    return frame.line == (unsigned)line && ends_with(frame.file, "ledger_test.c");
}

static char *map(size_t length)
{
    char *mapped;

    AS_SUBJECT(mapped = mmap(NULL, length, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    return mapped;
}

UNIT_TEST(a_block_is_recorded_with_its_size_kind_and_line)
{
    struct held_block held;
    char *block;

    AS_SUBJECT(block = memkind_malloc(MEMKIND_HBW, 5000));
    const int line = __LINE__ - 1;

    CU_ASSERT_FATAL(shim->find_block(block + 4999, &held));
    CU_ASSERT_EQUAL(held.address, (uintptr_t)block);
    CU_ASSERT_EQUAL(held.size, 5000);
    CU_ASSERT_STRING_EQUAL(held.kind, "hbw");
    CU_ASSERT(is_line(held.caller, line));
    CU_ASSERT_FALSE(shim->find_block(block + 5000, &held));

    memkind_free(NULL, block);
    CU_ASSERT(holds(BACKEND_MEMKIND, 0, 0));
    CU_ASSERT_EQUAL(shim->misuses(NULL), 0);
}

UNIT_TEST(a_failed_realloc_keeps_its_record)
{
    volatile size_t too_much = SIZE_MAX / 2;
    void *(*volatile resize)(void *, size_t) = realloc;
    void *block;
    void *moved;

    AS_SUBJECT(block = calloc(10, 10));
    AS_SUBJECT(moved = resize(block, too_much));
    CU_ASSERT_PTR_NULL(moved);
    CU_ASSERT(holds(BACKEND_MALLOC, 1, 100));
    AS_SUBJECT(moved = resize(block, MIB));
    CU_ASSERT(holds(BACKEND_MALLOC, 1, MIB));
    AS_SUBJECT(resize(moved, 0));
    CU_ASSERT(holds(BACKEND_MALLOC, 0, 0));
}

UNIT_TEST(hbwmalloc_is_recorded_under_the_kind_of_its_policy)
{
    struct held_block held;
    void *blocks[3];

    CU_ASSERT_EQUAL(hbw_set_policy(HBW_POLICY_BIND), 0);
    AS_SUBJECT(blocks[0] = hbw_realloc(hbw_realloc(NULL, 1), 100));
    AS_SUBJECT(blocks[1] = hbw_calloc(10, 20));
    AS_SUBJECT(hbw_posix_memalign_psize(&blocks[2], 4096, 300, HBW_PAGESIZE_4KB));
    CU_ASSERT(holds(BACKEND_MEMKIND, 3, 600));
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        CU_ASSERT(shim->find_block(blocks[i], &held) && strcmp(held.kind, "hbw") == 0);
        CU_ASSERT_PTR_EQUAL(memkind_detect_kind(blocks[i]), MEMKIND_HBW);
        CU_ASSERT(hbw_malloc_usable_size(blocks[i]) >= 100);
        hbw_free(blocks[i]);
    }
    CU_ASSERT(holds(BACKEND_MEMKIND, 0, 0));
}

UNIT_TEST(a_kind_of_the_programs_own_takes_its_blocks_with_it)
{
    memkind_t kinds[2];
    struct held_block held;
    void *block = NULL;

    if (dlsym(RTLD_DEFAULT, STANDIN_MARK_SYMBOL) != NULL)
        unit_skip("only the real memkind creates kinds");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        void *region = mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

        CU_ASSERT_EQUAL_FATAL(memkind_create_fixed(region, MIB, &kinds[i]), MEMKIND_SUCCESS);
        AS_SUBJECT(block = memkind_realloc(kinds[i], memkind_malloc(kinds[i], 1), 100 + i));
    }
    CU_ASSERT(shim->find_block(block, &held) && strcmp(held.kind, "created") == 0);
    CU_ASSERT_PTR_EQUAL(memkind_detect_kind(block), kinds[1]);
    CU_ASSERT_PTR_NULL(memkind_defrag_reallocate(kinds[1], block));
    CU_ASSERT_EQUAL(memkind_destroy_kind(kinds[0]), MEMKIND_SUCCESS);
    CU_ASSERT(holds(BACKEND_MEMKIND, 1, 101));
}

UNIT_TEST(mappings_are_released_in_parts)
{
    const size_t page = (size_t)getpagesize();
    char *mapped = map(8 * page);

    munmap(mapped + 2 * page, page);
    CU_ASSERT(holds(BACKEND_MMAP, 2, 7 * page));
    munmap(mapped + page, 3 * page);
    CU_ASSERT(holds(BACKEND_MMAP, 2, 5 * page));
    munmap(mapped, 8 * page);
    CU_ASSERT(holds(BACKEND_MMAP, 0, 0));

    mapped = map(100);
    AS_SUBJECT(mapped = mremap(mapped, 100, MIB, MREMAP_MAYMOVE));
    CU_ASSERT(holds(BACKEND_MMAP, 1, MIB));
    AS_SUBJECT(munmap(mapped, MIB); munmap(mapped, MIB));
    CU_ASSERT(holds(BACKEND_MMAP, 0, 0));
    CU_ASSERT_EQUAL(shim->misuses(NULL), 0);
}

UNIT_TEST(libnuma_is_seen_through_dlopen)
{
    void *library = dlopen("libnuma.so.1", RTLD_LAZY);
    void *(*obtain)(size_t);
    void *(*resize)(void *, size_t, size_t);
    void (*give_back)(void *, size_t);
    struct held_block held;
    void *block;

    *(void **)&obtain = dlsym(library, "numa_alloc_local");
    *(void **)&resize = dlsym(library, "numa_realloc");
    *(void **)&give_back = dlsym(library, "numa_free");
    AS_SUBJECT(block = obtain(100));
    CU_ASSERT(shim->find_block(block, &held) && is_line(held.caller, __LINE__ - 1));
    AS_SUBJECT(block = resize(block, 100, MIB));
    CU_ASSERT(holds(BACKEND_NUMA, 1, MIB));
    give_back(block, MIB);
    CU_ASSERT(holds(BACKEND_NUMA, 0, 0));

    shim->arm(&(struct fault){ .pattern = "numa", .call = 1 });
    AS_SUBJECT(block = obtain(100));
    CU_ASSERT_PTR_NULL(block);
    CU_ASSERT_EQUAL(shim->calls("mmap"), 0);
}

UNIT_TEST(a_double_free_is_named_with_its_sites)
{
    const int line = __LINE__ + 4;
    struct misuse misuse;
    void *block;

    AS_SUBJECT(block = memkind_malloc(MEMKIND_HBW, 8));
    AS_SUBJECT(memkind_free(MEMKIND_HBW, block));
    AS_SUBJECT(memkind_free(MEMKIND_HBW, block));
    CU_ASSERT_EQUAL_FATAL(shim->misuses(&misuse), 1);
    CU_ASSERT_EQUAL(misuse.kind, MISUSE_DOUBLE_FREE);
    CU_ASSERT(is_line(misuse.obtained_by, line));
    CU_ASSERT(is_line(misuse.released_by, line + 2));

    /* Passed on, it would have had memkind hand the block out twice. */
    CU_ASSERT_PTR_NOT_EQUAL(memkind_malloc(MEMKIND_HBW, 8), memkind_malloc(MEMKIND_HBW, 8));
}

UNIT_TEST(a_pointer_into_a_block_is_unknown)
{
    struct misuse misuse;
    char *block;

    AS_SUBJECT(block = malloc(100); release(block + 1));
    CU_ASSERT_EQUAL_FATAL(shim->misuses(&misuse), 1);
    CU_ASSERT_EQUAL(misuse.kind, MISUSE_UNKNOWN_POINTER);
    CU_ASSERT(holds(BACKEND_MALLOC, 1, 100));
}

UNIT_TEST(a_free_to_the_wrong_kind_is_named)
{
    struct misuse misuse;

    AS_SUBJECT(memkind_free(MEMKIND_DEFAULT, memkind_malloc(MEMKIND_HBW, 8)));
    CU_ASSERT_EQUAL_FATAL(shim->misuses(&misuse), 1);
    CU_ASSERT_EQUAL(misuse.kind, MISUSE_WRONG_KIND);
    CU_ASSERT_STRING_EQUAL(misuse.obtained_as, "hbw");
    CU_ASSERT_STRING_EQUAL(misuse.released_as, "default");
}

UNIT_TEST(a_free_to_the_wrong_back_end_is_named)
{
    struct misuse misuse;

    AS_SUBJECT(memkind_free(NULL, malloc(8)));
    AS_SUBJECT(release(memkind_malloc(MEMKIND_DEFAULT, 8)));
    AS_SUBJECT(release(map(8)));
    CU_ASSERT_EQUAL_FATAL(shim->misuses(&misuse), 3);
    CU_ASSERT_EQUAL(misuse.kind, MISUSE_WRONG_KIND);
    CU_ASSERT_STRING_EQUAL(misuse.obtained_as, "malloc");
}

UNIT_TEST(a_block_from_outside_is_neither_held_nor_a_misuse)
{
    void *plain = malloc(8);
    void *of_kind = memkind_malloc(MEMKIND_HBW, 8);
    char *from_libc = strdup("text");

    CU_ASSERT(holds(BACKEND_MALLOC, 0, 0) && holds(BACKEND_MEMKIND, 0, 0));
    AS_SUBJECT(free(plain); memkind_free(MEMKIND_HBW, of_kind); free(from_libc));
    CU_ASSERT_EQUAL(shim->misuses(NULL), 0);
}

UNIT_TEST(a_watched_range_is_missed_even_if_glibc_gives_it_back)
{
    char *blocks[] = { malloc(40 * MIB), malloc(40 * MIB), map(2 * MIB) };

    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        CU_ASSERT(shim->watch(blocks[i], MIB));
    free(blocks[0]);
    mremap(blocks[2], 2 * MIB, MIB, 0);
    CU_ASSERT_EQUAL(shim->unwatch_all(), 1);
    free(blocks[1]);
    CU_ASSERT_EQUAL(shim->unwatch_all(), 0);
}

enum { THREADS = 4, SLOTS = 20000, STEPS = 100000 };

static void *_Atomic slots[SLOTS];

/* Most blocks are released by another thread than obtained them. */
static void *trade_blocks(void *seed)
{
    struct random random = { (uintptr_t)seed };

    shim->enter();
    for (int step = 0; step < STEPS; step++)
        free(atomic_exchange(&slots[random_below(&random, SLOTS)], malloc(24)));
    shim->leave();
    return NULL;
}

UNIT_TEST(threads_keep_the_ledger_exact)
{
    pthread_t threads[THREADS];
    size_t live = 0;
    size_t listed = 0;

    for (uintptr_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, trade_blocks, (void *)i);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    for (size_t i = 0; i < SLOTS; i++) {
        struct held_block held;

        live += slots[i] != NULL;
        listed += slots[i] != NULL && shim->find_block(slots[i], &held);
    }
    CU_ASSERT(holds(BACKEND_MALLOC, live, live * 24));
    CU_ASSERT_EQUAL(listed, live);
    CU_ASSERT_EQUAL(shim->calls("malloc"), THREADS * STEPS);
    CU_ASSERT_EQUAL(shim->misuses(NULL), 0);
}
