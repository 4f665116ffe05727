#include "suites/conformance/common.h"

#include <string.h>

/* A failure in one of these is to point at the line of the case that called it. */
#undef HERE
#define HERE(step) (step)

#define FAULTS_ARE_FATAL RULE_FALLBACK_SYSTEM_FAILURE, "a refusal by the system is fatal"

bool serves(struct allocator *allocator, size_t size)
{
    struct block *block = request(allocator, size);

    release(block);
    return block;
}

void require_serves(struct allocator *allocator, size_t size)
{
    release(REQUIRE_SERVED(request(allocator, size)));
}

void expect_serves(struct allocator *allocator, size_t size, const char *why)
{
    struct block *block = EXPECT_SERVED(request(allocator, size), why);

    fill_edges(block, 64);
    release(block);
}

void expect_refuses(struct allocator *allocator, size_t size, const char *why)
{
    EXPECT_REFUSED(request(allocator, size), why);
}

void require_working_pools(void)
{
    const unsigned mark =
        case_begin_control(RULE_FALLBACK_NULL, "the simplest use of a pool goes wrong");
    struct allocator *pool = create(POOL(POOL_BYTES), NULL_FB);
    struct block *block = request(pool, MOST_OF_POOL);

    if (!block)
        case_blocked(RULE_POOL_USABLE, "a new pool of 64 KiB does not serve 40 KiB");
    if (request(pool, MOST_OF_POOL))
        case_blocked(RULE_POOL_LIMIT, "a null_fb pool serves more than its size");
    release(block);
    if (!serves(pool, MOST_OF_POOL))
        case_blocked(RULE_POOL_RECLAIM, "a pool does not recover");
    destroy(pool);
    case_end_control(mark);
}

void require_sound_resizing(void)
{
    static const size_t sizes[] = { 8, 300, 100 };

    if (!case_is_varied())
        return;

    const unsigned mark =
        case_begin_control(RULE_ALLOC_DISJOINT, "any resizing goes wrong with these traits");
    struct allocator *allocator = create(NO_TRAIT);
    struct block *block = REQUIRE_SERVED(request(allocator, 100));

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        resize(block, sizes[i], allocator, allocator);
        request(allocator, 8);
        request(allocator, 40);
    }
    release_all();
    destroy(allocator);
    case_end_control(mark);
}

size_t largest_fit(const struct allocator *pool, size_t pool_size)
{
    const unsigned mark = case_begin_unlogged();
    size_t fits = 0, too_much = pool_size + 64;

    /* Most pools charge little, so the first guess is near the top. */
    for (size_t size = pool_size - 128; too_much - fits > 64; size = (fits + too_much) / 128 * 64) {
        struct allocator *twin = create_twin(pool);

        *(serves(twin, size) ? &fits : &too_much) = size;
        destroy(twin);
    }
    case_end_unlogged(mark);
    return fits;
}

/* What a block is charged may depend on its address, by up to its alignment. */
size_t find_nearly_largest_fit(const struct allocator *pool)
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

    while (held + size <= limit && request(allocator, size))
        held += size;
    if (held + size > limit)
        expect_refuses(allocator, size, why);
    else if (held > 0)
        EXPECT_REFUSED(NULL, why);
    else
        REQUIRE_SERVED(NULL);
    return held;
}

struct allocator *create_chain(struct allocator *last, unsigned hops)
{
    for (; hops > 0; hops--)
        last = create(TINY_POOL, FALLS_TO(last));
    return last;
}

struct allocator *build_route(struct route route)
{
    struct allocator *last = route.is_predefined      ? case_predefined(route.name)
                             : route.on_high_bw_space ? create_on_from(SPACE_HIGH_BW, route.traits)
                                                      : create_from(route.traits);

    return chain_to(last, route.hops);
}

struct mixed_blocks request_mixed_sizes(struct allocator *allocator, block_check *check)
{
    static const size_t sizes[MIXED_SIZE_COUNT] = { 32,  33,   40,   100,  192,
                                                    255, 1000, 4096, 4097, 9001 };
    struct mixed_blocks live;

    for (size_t i = 0; i < MIXED_SIZE_COUNT; i++) {
        live.blocks[i] = REQUIRE_SERVED(request(allocator, sizes[i]));
        check(live.blocks[i]);
    }
    return live;
}

struct allocator *create_with_pair_from(enum constant space, struct omp_trait first,
                                        struct omp_trait second, struct omp_traits more)
{
    struct omp_traits traits = TRAITS(second);

    traits_add(&traits, first);
    for (size_t i = 0; i < TRAITS_MAX; i++)
        traits_add(&traits, more.at[i]);
    return create_on_from(space, traits);
}

void require_survivable_faults(void)
{
    if (!case_is_varied())
        return;

    const unsigned mark = case_begin_control(FAULTS_ARE_FATAL);
    struct allocator *allocator = create(NULL_FB);

    serves(allocator, 16 * KIB);
    fail_always("memory");
    serves(allocator, 8 * KIB);
    case_fault_fired();
    destroy(allocator);
    case_end_control(mark);
}

size_t find_size_refused_under_fault(const struct allocator *allocator, const char *pattern)
{
    /* A subject with a heap of its own goes to its back end only for the larger one. */
    static const size_t sizes[] = { 8 * KIB, 1088 * KIB };
    const size_t tries = strcmp(pattern, "memory") == 0 ? COUNT_OF(sizes) : 1;
    const unsigned mark = case_begin_control(FAULTS_ARE_FATAL);

    for (size_t i = 0; i < tries; i++) {
        struct allocator *twin = create_twin(allocator);
        bool refused;

        require_serves(twin, 64); /* Setting a source up is not what the fault is meant for. */
        fail_always(pattern);
        refused = !serves(twin, sizes[i]);
        if (case_fault_fired() && refused) {
            destroy(twin);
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
    struct block *block = allocator ? request(allocator, MODEST) : NULL;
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

        if (!is_aligned(REQUIRE_SERVED(request_by(allocator, call)), alignment))
            case_blocked(alignment > MALLOC_ALIGNMENT ? RULE_ALIGNMENT_TRAIT
                                                      : RULE_ALLOC_MALLOC_ALIGNMENT,
                         "omp_alloc is misaligned too");
    }
}
