/* Pools: exact, counted for each access group, and safe in a race. */
#include "suites/self/allocator/fixture.h"

#include <pthread.h>

static allocator_handle pool;

static void create_pool(enum trait_value access, enum trait_value hint)
{
    pool = CREATE(DEFAULT_MEM_SPACE, { ATK_POOL_SIZE, 100 }, NULL_FB, { ATK_ACCESS, access },
                  { ATK_SYNC_HINT, hint });
    CU_ASSERT_FATAL(pool != NULL_ALLOCATOR);
}

static void *take_60(void *block)
{
    *(void **)block = ref.omp_alloc(60, pool);
    return NULL;
}

static void *taken_by_other_thread(void)
{
    void *block = NULL;

    on_other_thread(take_60, &block);
    return block;
}

UNIT_TEST(a_pool_charges_exactly_the_bytes_asked_for)
{
    load_reference();
    pool = CREATE(DEFAULT_MEM_SPACE, { ATK_POOL_SIZE, 1000 }, NULL_FB, { ATK_ALIGNMENT, 4096 });
    CU_ASSERT(has_room(pool, 1000));

    void *first = ref.omp_alloc(333, pool);
    void *second = ref.omp_calloc(23, 29, pool);
    CU_ASSERT(has_room(pool, 0) && !serves(pool, SIZE_MAX - 999));
    ref.omp_free(first, NULL_ALLOCATOR);
    CU_ASSERT(has_room(pool, 333));
    ref.omp_free(second, pool);
    CU_ASSERT(has_room(pool, 1000));
}

UNIT_TEST(a_request_that_the_system_refuses_is_not_charged)
{
    load_reference();
    pool = pool_of(1000);
    machine->memkind_fails = true;
    CU_ASSERT(!serves(pool, 600));
    machine->memkind_fails = false;
    CU_ASSERT(has_room(pool, 1000));
}

UNIT_TEST(the_fault_point_fills_pools_and_nothing_else)
{
    load_reference();
    pool = pool_of(1000);
    machine->pool_fault = true;
    CU_ASSERT(!serves(pool, 1) && serves(CREATE(DEFAULT_MEM_SPACE, NULL_FB), 1));
    machine->pool_fault = false;
    CU_ASSERT(has_room(pool, 1000));
}

UNIT_TEST(the_wide_kinds_of_access_share_one_count)
{
    static const enum trait_value wide[] = { ATV_ALL, ATV_MEMSPACE, ATV_DEVICE };

    load_reference_with_host();
    for (size_t i = 0; i < COUNT(wide); i++) {
        create_pool(wide[i], ATV_CONTENDED);
        CU_ASSERT(taken_by_other_thread() != NULL);
        host->team++;
        CU_ASSERT(has_room(pool, 40));
    }
}

UNIT_TEST(each_thread_has_its_own_count_under_every_hint)
{
    load_reference();
    for (enum trait_value hint = ATV_CONTENDED; hint <= ATV_SERIALIZED; hint++) {
        create_pool(ATV_THREAD, hint);
        void *mine = ref.omp_alloc(30, pool);
        void *others[] = { taken_by_other_thread(), taken_by_other_thread() };

        CU_ASSERT(others[0] != NULL && others[1] != NULL && has_room(pool, 70));
        ref.omp_free(others[0], pool);
        ref.omp_free(others[1], pool);
        CU_ASSERT(has_room(pool, 70));
        ref.omp_free(mine, pool);
        machine->mutex_calls = 0;
        CU_ASSERT(has_room(pool, 100));
        CU_ASSERT((machine->mutex_calls == 0) == (hint == ATV_SERIALIZED));
        ref.omp_destroy_allocator(pool);
        CU_ASSERT(machine->libc_blocks == 0);
    }
}

UNIT_TEST(threads_that_come_and_go_reuse_one_account)
{
    load_reference();
    create_pool(ATV_THREAD, ATV_CONTENDED);
    for (int i = 0; i < 5; i++)
        ref.omp_free(taken_by_other_thread(), pool);
    CU_ASSERT(machine->libc_blocks == 1);
}

UNIT_TEST(a_group_that_cannot_get_an_account_fails_cleanly)
{
    load_reference();
    create_pool(ATV_THREAD, ATV_CONTENDED);
    CU_ASSERT(taken_by_other_thread() != NULL);
    machine->libc_fails = true;
    CU_ASSERT(!serves(pool, 1));
    machine->libc_fails = false;
    CU_ASSERT(has_room(pool, 100));
}

UNIT_TEST(each_contention_group_has_its_own_count)
{
    load_reference_with_host();
    create_pool(ATV_CGROUP, ATV_CONTENDED);
    CU_ASSERT(taken_by_other_thread() != NULL && has_room(pool, 40));
    *host = (struct host){ .level = 2, .ancestors = { 0, 1, 1 } };
    CU_ASSERT(has_room(pool, 40));
    host->team = 1;
    CU_ASSERT(has_room(pool, 100));
}

UNIT_TEST(each_team_has_its_own_count)
{
    static const struct host teams[] = {
        { .level = 1 },
        { .level = 1, .team = 1 },
        { .level = 2, .ancestors = { 0, 0 } },
        { .level = 2, .ancestors = { 0, 1 } },
        { .level = 3, .ancestors = { 0, 0, 1 } },
        { .level = 3, .ancestors = { 0, 1, 0 } },
    };

    load_reference_with_host();
    create_pool(ATV_PTEAM, ATV_CONTENDED);
    CU_ASSERT(ref.omp_alloc(70, pool) != NULL && taken_by_other_thread() != NULL);
    for (size_t i = 0; i < COUNT(teams); i++) {
        *host = teams[i];
        CU_ASSERT(taken_by_other_thread() != NULL);
        host->ancestors[host->level] = 3;
        CU_ASSERT(has_room(pool, 40));
    }
}

UNIT_TEST(without_a_host_a_thread_is_a_team_and_all_are_one_contention_group)
{
    load_reference();
    create_pool(ATV_PTEAM, ATV_CONTENDED);
    CU_ASSERT(taken_by_other_thread() != NULL && has_room(pool, 100));
    create_pool(ATV_CGROUP, ATV_CONTENDED);
    CU_ASSERT(taken_by_other_thread() != NULL && has_room(pool, 40));
}

enum { RACERS = 4, LAPS = 4000 };

/* No racer ever holds more than its share, so the others' doomed requests must not refuse it. */
static void *race(void *refusals)
{
    for (int lap = 0; lap < LAPS; lap++) {
        void *share = ref.omp_alloc(100 / RACERS, pool);
        const allocator_handle own = pool_of(7);

        *(int *)refusals += share == NULL || serves(pool, 100) || !has_room(own, 7);
        ref.omp_destroy_allocator(own);
        ref.omp_free(share, pool);
    }
    return NULL;
}

UNIT_TEST(a_race_neither_overdraws_nor_refuses_wrongly)
{
    static const enum trait_value scopes[] = { ATV_ALL, ATV_THREAD };

    load_reference_without_memkind();
    for (size_t scope = 0; scope < COUNT(scopes); scope++) {
        pthread_t racers[RACERS];
        int wrong[RACERS] = { 0 };

        create_pool(scopes[scope], ATV_UNCONTENDED);
        for (size_t i = 0; i < RACERS; i++)
            CU_ASSERT_FATAL(pthread_create(&racers[i], NULL, race, &wrong[i]) == 0);
        for (size_t i = 0; i < RACERS; i++) {
            pthread_join(racers[i], NULL);
            CU_ASSERT(wrong[i] == 0);
        }
        CU_ASSERT(has_room(pool, 100));
    }
}
