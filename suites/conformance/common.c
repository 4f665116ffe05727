/* These use the case API's long names, so that a failure points at the case's own line. */
#include "suites/conformance/common.h"

#include <string.h>

#define STARVATION_IS_FATAL "a refusal by the system is fatal: see fallback.system-failure"

bool serves(struct allocator *allocator, size_t size)
{
    struct block *block = case_request(allocator, size);

    case_release(block);
    return block;
}

void require_serves(struct allocator *allocator, size_t size)
{
    case_release(case_require_served(case_request(allocator, size)));
}

void expect_serves(struct allocator *allocator, size_t size, const char *why)
{
    struct block *block = case_expect_served(case_request(allocator, size), why);

    case_fill(block, 64);
    case_release(block);
}

void expect_refuses(struct allocator *allocator, size_t size, const char *why)
{
    case_expect_refused(case_request(allocator, size), why);
}

void require_working_pools(void)
{
    const unsigned mark =
        case_begin_control("the simplest use of a pool goes wrong: see fallback.null");
    struct allocator *pool = case_create(TRAITS(POOL(POOL_BYTES), NULL_FB));
    struct block *block = case_request(pool, MOST_OF_POOL);

    if (!block)
        case_skip("a new pool of %zu bytes does not serve %zu", POOL_BYTES, MOST_OF_POOL);
    if (case_request(pool, MOST_OF_POOL))
        case_skip("a null_fb pool serves more than its size: see pool.limit and fallback.null");
    case_release(block);
    if (!serves(pool, MOST_OF_POOL))
        case_skip("a pool does not recover: see pool.reclaim and fallback.not-sticky");
    case_destroy(pool);
    case_end_control(mark);
}

void require_sound_resizing(void)
{
    static const size_t sizes[] = { 8, 300, 100 };

    if (!case_is_varied())
        return;

    const unsigned mark = case_begin_control(
        "any resizing goes wrong with these traits: see alloc.disjoint and realloc.contents");
    struct allocator *allocator = case_create(TRAITS(NO_TRAIT));
    struct block *block = case_require_served(case_request(allocator, 100));

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        case_resize(block, sizes[i], allocator, allocator);
        case_request(allocator, 8);
        case_request(allocator, 40);
    }
    case_release_all();
    case_destroy(allocator);
    case_end_control(mark);
}

size_t largest_fit(const struct allocator *pool, size_t pool_size)
{
    const unsigned mark = case_begin_unlogged();
    size_t fits = 0, too_much = pool_size + 64;

    /* Most pools charge little, so the first guess is near the top. */
    for (size_t size = pool_size - 128; too_much - fits > 64; size = (fits + too_much) / 128 * 64) {
        struct allocator *twin = case_create_twin(pool);

        *(serves(twin, size) ? &fits : &too_much) = size;
        case_destroy(twin);
    }
    case_end_unlogged(mark);
    return fits;
}

/* What a block is charged may depend on its address, by up to its alignment. */
size_t nearly_largest_fit(const struct allocator *pool)
{
    const size_t alignment = case_alignment_of(pool);
    const size_t slack = 256 + (alignment > 64 ? alignment : 0);
    const size_t largest = largest_fit(pool, POOL_BYTES);

    if (largest < POOL_BYTES / 4 + slack)
        case_skip("a new pool of %zu bytes serves no more than %zu", POOL_BYTES, largest);
    return largest - slack;
}

size_t expect_exhaustion(struct allocator *allocator, size_t size, size_t limit, const char *why)
{
    size_t held = 0;

    while (held + size <= limit && case_request(allocator, size))
        held += size;
    if (held + size > limit)
        expect_refuses(allocator, size, why);
    else if (held > 0)
        case_expect_refused(NULL, why);
    else
        case_require_served(NULL);
    return held;
}

struct allocator *create_chain(struct allocator *last, unsigned hops)
{
    for (; hops > 0; hops--)
        last = case_create(TRAITS(TINY_POOL, FALLS_TO(last)));
    return last;
}

struct allocator *create_route(unsigned number)
{
    static const unsigned hops[] = { 1, 2, 5 };

    switch (number) {
    case 0:
        return case_create(TRAITS(NO_TRAIT));
    case 1:
        return case_create(TRAITS(POOL(4 * MIB), NULL_FB));
    case 2:
        return case_create(TRAITS(TINY_POOL, DEFAULT_MEM_FB));
    case 3:
        return create_chain(case_create(TRAITS(TINY_POOL, DEFAULT_MEM_FB)), 3);
    case 4:
        return create_chain(DEFAULT_MEM, 1);
    default:
        return create_chain(case_create(TRAITS(POOL(4 * MIB), NULL_FB)), hops[number - 5]);
    }
}

struct survey survey(struct allocator *allocator, block_check *check)
{
    static const size_t sizes[SURVEY_BLOCKS] = {
        32, 33, 40, 100, 192, 255, 1000, 4096, 4097, 9001
    };
    struct survey survey;

    for (size_t i = 0; i < SURVEY_BLOCKS; i++) {
        survey.blocks[i] = case_require_served(case_request(allocator, sizes[i]));
        check(survey.blocks[i]);
    }
    return survey;
}

struct omp_trait side_trait(unsigned number)
{
    static const struct omp_trait traits[SIDE_TRAIT_COUNT] = {
        NAMED(KEY_SYNC_HINT, VALUE_CONTENDED),
        NAMED(KEY_SYNC_HINT, VALUE_UNCONTENDED),
        NAMED(KEY_SYNC_HINT, VALUE_SERIALIZED),
        NAMED(KEY_SYNC_HINT, VALUE_PRIVATE),
        NAMED(KEY_ACCESS, VALUE_ALL),
        NAMED(KEY_ACCESS, VALUE_CGROUP),
        NAMED(KEY_ACCESS, VALUE_PTEAM),
        NAMED(KEY_ACCESS, VALUE_THREAD),
        NAMED(KEY_PINNED, VALUE_FALSE),
        NAMED(KEY_PINNED, VALUE_TRUE),
        NAMED(KEY_PARTITION, VALUE_ENVIRONMENT),
        NAMED(KEY_PARTITION, VALUE_NEAREST),
        NAMED(KEY_PARTITION, VALUE_BLOCKED),
        NAMED(KEY_PARTITION, VALUE_INTERLEAVED),
    };

    return traits[number];
}

struct allocator *create_nth_combination(unsigned number, struct omp_traits more)
{
    unsigned first = number / SPACE_COUNT, second = 1;
    struct omp_traits traits = { 0 };

    for (; first >= second; second++)
        first -= second;
    /* Of two values for one key only the first is taken, which makes the single traits. */
    traits_add(&traits, side_trait(second));
    traits_add(&traits, side_trait(first));
    for (size_t i = 0; i < TRAITS_MAX; i++)
        traits_add(&traits, more.at[i]);
    return case_create_on(nth_space(number % SPACE_COUNT), traits);
}

const char *source_pattern(unsigned number)
{
    static const char *const patterns[SOURCE_COUNT] = {
        "memkind/hbw*", "memkind/dax*", "memkind/interleave", "memkind/*", "mmap", "mlock", "numa",
    };

    return patterns[number];
}

void require_survivable_starvation(void)
{
    if (!case_is_varied())
        return;

    const unsigned mark = case_begin_control(STARVATION_IS_FATAL);
    struct allocator *allocator = case_create(TRAITS(NULL_FB));

    serves(allocator, 16 * KIB);
    starve("memory");
    serves(allocator, 8 * KIB);
    case_fault_fired();
    case_destroy(allocator);
    case_end_control(mark);
}

size_t find_starvable_size(const struct allocator *allocator, const char *pattern)
{
    /* A subject with a heap of its own goes to its back end only for the larger one. */
    static const size_t sizes[] = { 8 * KIB, 1088 * KIB };
    const size_t tries = strcmp(pattern, "memory") == 0 ? COUNT_OF(sizes) : 1;
    const unsigned mark = case_begin_control(STARVATION_IS_FATAL);

    for (size_t i = 0; i < tries; i++) {
        struct allocator *twin = case_create_twin(allocator);
        bool refused;

        require_serves(twin, 64); /* Setting a source up is not what the fault is meant for. */
        starve(pattern);
        refused = !serves(twin, sizes[i]);
        if (case_fault_fired() && refused) {
            case_destroy(twin);
            case_end_control(mark);
            return sizes[i];
        }
    }
    case_skip("not injectable: no request fails when %s does", pattern);
}

/* Brent's method: remembering the values numbered by powers of two finds a cycle of any length. */
bool recurs(struct recurrence *recurrence, uintptr_t value)
{
    if (value == recurrence->remembered)
        return true;
    recurrence->count++;
    if ((recurrence->count & (recurrence->count - 1)) == 0)
        recurrence->remembered = value;
    return false;
}

void note_source(const char *name, struct allocator *allocator)
{
    static const char *const backends[BACKEND_COUNT] = { "malloc", "memkind ", "mmap", "libnuma" };
    struct block *block = allocator ? case_request(allocator, MODEST) : NULL;
    struct held_block source;

    if (!block)
        case_note("%s: %s", name, allocator ? "NULL" : "refused");
    else if (case_source_of(block, &source))
        case_note("%s: %s%s", name, backends[source.backend], source.kind ? source.kind : "");
    else
        case_note("%s: the subject's own memory", name);
}

const char *name_of_allocator(uintptr_t handle)
{
    for (enum constant known = ALLOCATOR_NULL; known <= ALLOCATOR_THREAD; known++)
        if (handle == case_constant(known))
            return constant_name(known);
    return "an allocator that is not predefined";
}

void require_alloc_alignment(struct allocator *allocator, size_t alignment)
{
    for (size_t size = 32; size < 96; size += 8) {
        const struct omp_request call = { .routine = ROUTINE_ALLOC, .size = size };

        if (!is_aligned(case_require_served(case_request_by(allocator, call)), alignment))
            case_skip("omp_alloc is misaligned too: see %s",
                      alignment > MALLOC_ALIGNMENT ? "alignment.trait" : "alloc.malloc-alignment");
    }
}
