/* omp_init_allocator. */
#include "suites/conformance/common.h"

/* An allocator on the default space with no traits can always be created, and works. */
CASE(default_space_without_traits, .rule = RULE_INIT_DEFAULT_EMPTY, .routines = EVERY_ROUTINE,
     .also_expects = NO_CRASH_IN_CREATION, .vary = VARY_THREAD | VARY_HANDLE)
{
    struct allocator *allocator = try_create(SPACE_DEFAULT, TRAITS(NO_TRAIT));

    EXPECT_CREATED(allocator, "this one creation is guaranteed");
    REQUIRE_SERVES(DEFAULT_MEM, 64);
    EXPECT_SERVES(allocator, 64, "default memory has room");
}

/* Forty allocators without traits can exist at once, even after a creation was refused. */
CASE(default_space_many_times, .rule = RULE_INIT_DEFAULT_EMPTY,
     .also_expects = NO_CRASH_IN_CREATION)
{
    /* With an array that is there but not counted, and after a refusal may have happened. */
    try_create(SPACE_HIGH_BW, TRAITS(PINNED));
    EXPECT_CREATED(try_create_hiding(SPACE_DEFAULT, TRAITS(DEFAULT_MEM_FB), 1), "ntraits is 0");
    for (int i = 0; i < 40; i++)
        EXPECT_CREATED(try_create(SPACE_DEFAULT, TRAITS(NO_TRAIT)), "this creation is guaranteed");
}

/* An allocator without traits can be created and destroyed a thousand times. */
CASE(default_space_again_and_again, .rule = RULE_INIT_DEFAULT_EMPTY,
     .settings = ONLY(SETTING_NO_MEMKIND), .also_expects = NO_CRASH_IN_CREATION)
{
    for (int i = 0; i < (case_under_valgrind() ? 20 : 1020); i++) {
        struct allocator *allocator = try_create(SPACE_DEFAULT, TRAITS(NO_TRAIT));

        EXPECT_CREATED(allocator,
                       "this creation is guaranteed, and the earlier ones are destroyed");
        destroy(allocator);
    }
}

/* Records which spaces and which values of traits the subject refuses. */
CASE(refusals, .rule = RULE_INIT_MAY_REFUSE, .settings = EVERY_SETTING)
{
    unsigned spaces = 0, traits = 0;

    for (size_t i = 0; i < COUNT_OF(memory_spaces); i++)
        spaces += !try_create(memory_spaces[i], TRAITS(NO_TRAIT));
    case_note("refuses %u of %zu spaces", spaces, COUNT_OF(memory_spaces));
    for (size_t i = 0; i < COUNT_OF(secondary_traits); i++) {
        if (!try_create(SPACE_DEFAULT, TRAITS(secondary_traits[i]))) {
            traits++;
            case_note("refuses %s = %s", constant_name(secondary_traits[i].key),
                      constant_name((enum constant)secondary_traits[i].value));
        }
    }
    case_note("refuses %u of %zu trait values on the default space", traits,
              COUNT_OF(secondary_traits));
}

static const struct omp_trait legal_traits[] = {
    SECONDARY_TRAITS,   ALIGNMENT(1),   ALIGNMENT(2), ALIGNMENT(16),  ALIGNMENT(4096),
    ALIGNMENT(2 * MIB), ALIGNMENT(GIB), POOL(1),      POOL(4097),     POOL(8 * GIB),
    POOL(SIZE_MAX / 2), NULL_FB,        ABORT_FB,     DEFAULT_MEM_FB, ALLOCATOR_FB,
};

static void add_legal_trait(struct omp_traits *traits, struct omp_trait trait)
{
    traits_add(traits, trait);
    if (trait.key == KEY_FALLBACK && trait.value == VALUE_ALLOCATOR_FB)
        traits_add(traits, (struct omp_trait)FB_DATA(DEFAULT_MEM));
}

/* With any two legal traits on any space, omp_init_allocator returns a handle or refuses. */
CASE(every_pair_of_traits, .rule = RULE_INIT_REFUSE_CLEANLY,
     .rows = { EACH(legal_traits), EACH(memory_spaces) }, .settings = EVERY_SETTING,
     .also_expects = NO_CRASH_IN_CREATION)
{
    for (size_t second = 0; second < COUNT_OF(legal_traits); second++) {
        const unsigned mark = case_begin_unlogged();
        struct omp_traits traits = { 0 };
        struct allocator *allocator;

        add_legal_trait(&traits, ROW(legal_traits));
        add_legal_trait(&traits, legal_traits[second]);
        allocator = try_create(ROW(memory_spaces), traits);
        if (allocator)
            destroy(allocator);
        case_end_unlogged(mark);
    }
    EXPECT_SURVIVAL();
}

#define ALIGNED_POOL_BEFORE(name) \
    POOL(POOL_BYTES), ALIGNMENT(4096), ALLOCATOR_FB, PREDEFINED_FB_DATA(name)

static const struct route elaborate_routes[] = {
    EVERY_ROUTE,
    { CREATED(ALIGNED_POOL_BEFORE(ALLOCATOR_DEFAULT)) },
    { CREATED(ALIGNED_POOL_BEFORE(ALLOCATOR_LARGE_CAP)) },
    { CREATED(ALIGNED_POOL_BEFORE(ALLOCATOR_CONST)) },
    { CREATED(ALIGNED_POOL_BEFORE(ALLOCATOR_HIGH_BW)) },
    { CREATED(ALIGNED_POOL_BEFORE(ALLOCATOR_LOW_LAT)) },
    { CREATED(ALIGNED_POOL_BEFORE(ALLOCATOR_CGROUP)) },
    { CREATED(ALIGNED_POOL_BEFORE(ALLOCATOR_PTEAM)) },
    { CREATED(ALIGNED_POOL_BEFORE(ALLOCATOR_THREAD)) },
};

/*
 * omp_init_allocator returns for many traits at once, and for chains of fallbacks. Other cases
 * leave a crash in that call to this one, so it makes all that they make.
 */
CASE(many_traits_and_chains, .rule = RULE_INIT_REFUSE_CLEANLY, .rows = { EACH(elaborate_routes) },
     .also_expects = NO_CRASH_IN_CREATION, .vary = VARY_ALL & ~VARY_HISTORY)
{
    create_route(ROW(elaborate_routes));
    create(POOL(POOL_BYTES), ABORT_FB, FB_DATA(create_pool()));
    EXPECT_SURVIVAL();
}

/* omp_atv_default as the fallback stands for default_mem_fb. */
CASE(default_fallback_value, .rule = RULE_INIT_TRAIT_DEFAULT, .also_expects = NO_CRASH_IN_CREATION,
     .vary = VARY_ALL)
{
    REQUIRE_SERVES(create(TINY_POOL), MODEST);
    EXPECT_SERVES(create(TINY_POOL, NAMED(KEY_FALLBACK, VALUE_DEFAULT)), MODEST,
                  "omp_atv_default stands for default_mem_fb");
}

static void expect_as_if_left_out(enum constant key)
{
    const size_t size = key == KEY_POOL_SIZE ? 100 * KIB : MODEST;

    if (case_constant(VALUE_DEFAULT) != UINTPTR_MAX &&
        (key == KEY_ALIGNMENT || key == KEY_POOL_SIZE))
        case_skip("this subject's omp_atv_default is also a legal number of bytes");
    REQUIRE_SERVES(create(NULL_FB), size);
    EXPECT_SERVES(create(NAMED(key, VALUE_DEFAULT), NULL_FB), size,
                  "the same allocator without that trait serves it");
}

/* omp_atv_default as the alignment is as if the trait were left out. */
CASE(default_alignment_value, .rule = RULE_INIT_TRAIT_DEFAULT, .also_expects = NO_CRASH_IN_CREATION)
{
    expect_as_if_left_out(KEY_ALIGNMENT);
}

/* omp_atv_default as the pool size is as if the trait were left out. */
CASE(default_pool_size_value, .rule = RULE_INIT_TRAIT_DEFAULT, .also_expects = NO_CRASH_IN_CREATION)
{
    expect_as_if_left_out(KEY_POOL_SIZE);
}

static const enum constant other_keys[] = { KEY_SYNC_HINT, KEY_ACCESS, KEY_PINNED, KEY_PARTITION };

/* omp_atv_default for any other key is as if that trait were left out, and changes no other. */
CASE(other_default_values, .rule = RULE_INIT_TRAIT_DEFAULT, .rows = { EACH(other_keys) },
     .also_expects = NO_CRASH_IN_CREATION)
{
    expect_as_if_left_out(ROW(other_keys));
    REQUIRE_WORKING_POOLS();
    EXPECT_REFUSES(create(POOL(POOL_BYTES), NAMED(ROW(other_keys), VALUE_DEFAULT), NULL_FB),
                   POOL_BYTES + 64, "omp_atv_default does not touch the traits beside it");
}

/* Legal, and of no effect on what one thread sees. */
static const struct omp_trait padding[] = {
    SYNC_HINT(VALUE_CONTENDED),   ACCESS(VALUE_ALL), NOT_PINNED,
    PARTITION(VALUE_ENVIRONMENT), ALIGNMENT(16),
};

static const unsigned padding_counts[] = { 0, 1, 2, 3, 4, 5 };

/* Together the two traits refuse every request. `hidden` of them lie past ntraits. */
static const struct {
    struct omp_trait first, second;
    size_t hidden;
} list_endings[] = {
    { TINY_POOL, NULL_FB, 1 },
    { NULL_FB, TINY_POOL, 1 },
    { TINY_POOL, NULL_FB, 2 },
};

/* Exactly the first ntraits entries of the array count. */
CASE(only_counted_traits, .rule = RULE_INIT_NTRAITS,
     .rows = { EACH(padding_counts), EACH(list_endings) })
{
    struct omp_traits traits = { 0 };
    struct allocator *allocator;

    for (unsigned i = 0; i < ROW(padding_counts); i++)
        traits_add(&traits, padding[i]);
    traits_add(&traits, ROW(list_endings).first);
    traits_add(&traits, ROW(list_endings).second);
    REQUIRE_SERVES(create(TINY_POOL), MODEST);
    REQUIRE_SERVES(create(NULL_FB), MODEST);
    allocator = try_create_hiding(SPACE_DEFAULT, traits, ROW(list_endings).hidden);
    if (!allocator)
        case_skip("allocator refused");
    EXPECT_SERVES(allocator, MODEST, "the trait that would stop it lies past ntraits");
    REQUIRE_WORKING_POOLS();
    EXPECT_REFUSES(create_on_from(SPACE_DEFAULT, traits), MODEST,
                   "every trait up to ntraits counts");
}

/* Every order of the first four traits of a list. */
static const unsigned orders[][4] = {
    { 1, 2, 3, 0 }, { 3, 2, 0, 1 }, { 1, 3, 0, 2 }, { 1, 2, 0, 3 }, { 2, 3, 1, 0 }, { 2, 0, 3, 1 },
    { 3, 0, 1, 2 }, { 2, 0, 1, 3 }, { 1, 3, 2, 0 }, { 3, 0, 2, 1 }, { 1, 0, 3, 2 }, { 1, 0, 2, 3 },
    { 2, 1, 3, 0 }, { 2, 3, 0, 1 }, { 3, 1, 0, 2 }, { 2, 1, 0, 3 }, { 3, 2, 1, 0 }, { 0, 2, 3, 1 },
    { 0, 3, 1, 2 }, { 0, 2, 1, 3 }, { 3, 1, 2, 0 }, { 0, 3, 2, 1 }, { 0, 1, 3, 2 }, { 0, 1, 2, 3 },
};

/* Puts the first four in that order, and then rotates all `count` of them to the right. */
static struct omp_traits reordered(struct omp_traits traits, const unsigned order[4],
                                   unsigned count, unsigned rotation)
{
    struct omp_traits result = { 0 };

    for (unsigned i = 0; i < count; i++)
        result.at[(i + rotation) % count] = traits.at[i < 4 ? order[i] : i];
    return result;
}

/* Those four alone, and then at each place among four others. */
static const struct {
    unsigned count, rotation;
} layouts[] = {
    { 4, 0 }, { 8, 1 }, { 8, 2 }, { 8, 3 }, { 8, 4 }, { 8, 5 }, { 8, 6 }, { 8, 7 },
};

/* The pool, the alignment, the fallback and fb_data all act wherever they stand in the array. */
CASE(any_order_of_traits, .rule = RULE_INIT_TRAIT_ORDER, .rows = { EACH(layouts), EACH(orders) })
{
    struct allocator *next = create(POOL(POOL_BYTES), NULL_FB);
    struct omp_traits traits = TRAITS(POOL(POOL_BYTES / 4), ALIGNMENT(1024), FALLS_TO(next));
    const unsigned count = ROW(layouts).count;

    for (unsigned i = 4; i < count; i++)
        traits.at[i] = padding[i - 4];
    REQUIRE_SERVES(next, MOST_OF_POOL);
    struct allocator *allocator =
        create_from(reordered(traits, ROW(orders), count, ROW(layouts).rotation));

    EXPECT_SERVED(request(allocator, MOST_OF_POOL), "fb_data has room, wherever it is listed");
    EXPECT_REFUSES(allocator, MOST_OF_POOL, "both pools are too full, wherever they are listed");
    /* With no room left behind it, the allocator itself serves whatever is served. */
    EXPECT_EXHAUSTION(next, 4 * KIB, POOL_BYTES - MOST_OF_POOL, "its pool is full");
    for (int i = 0; i < 2; i++) {
        struct block *block = request(allocator, 4 * KIB + 64);

        if (block)
            EXPECT_ALIGNED(block, 1024, "the alignment trait holds wherever it is listed");
    }
}

/* A pool with null_fb refuses a request that exceeds it, whichever of the two is listed first. */
CASE(fallback_before_or_after_pool, .rule = RULE_INIT_TRAIT_ORDER, .rows = { EACH(orders) })
{
    const struct omp_traits traits = TRAITS(TINY_POOL, NULL_FB, padding[0], padding[1]);
    struct allocator *one = create(TINY_POOL, NULL_FB), *other = create(NULL_FB, TINY_POOL);

    if (serves(one, MODEST) && serves(other, MODEST))
        case_blocked(RULE_POOL_OVERSIZE, "a null_fb pool serves more than its size");
    EXPECT_REFUSES(create_from(reordered(traits, ROW(orders), 4, 0)), MODEST,
                   "the same traits in another order refuse it");
}

/* Allocators that are created from the same traits have separate pools. */
CASE(twins_have_own_pools, .rule = RULE_INIT_INDEPENDENT, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL, .vary_one_in = 2)
{
    struct allocator *one = create_pool();

    REQUIRE_SERVES(one, MOST_OF_POOL);
    struct allocator *other = create_twin(one);

    REQUIRE_SERVED(request(one, MOST_OF_POOL));
    EXPECT_SERVED(request(other, MOST_OF_POOL), "what an equal allocator holds is not in its pool");
    EXPECT_SERVES(create_twin(one), MOST_OF_POOL, "a new allocator starts with an empty pool");
}

/* Three hundred allocators with the same traits have a pool each. */
CASE(many_have_own_pools, .rule = RULE_INIT_INDEPENDENT)
{
    struct allocator *pools[300];

    REQUIRE_SERVES(create(POOL(16 * KIB), NULL_FB), 9 * KIB);
    for (size_t i = 0; i < (case_under_valgrind() ? 20 : COUNT_OF(pools)); i++) {
        pools[i] = create(POOL(16 * KIB), NULL_FB);
        EXPECT_SERVED(request(pools[i], 9 * KIB), "a new allocator starts with an empty pool");
    }
}

/* A new allocator takes over nothing from one that was destroyed before it. */
CASE(nothing_carries_over, .rule = RULE_INIT_INDEPENDENT, .vary = VARY_ALL & ~VARY_HISTORY,
     .vary_one_in = 2)
{
    struct allocator *earlier = create(NO_TRAIT), *to_destroy = create(TINY_POOL, NULL_FB);

    REQUIRE_SERVES(earlier, MODEST);
    release(request(to_destroy, MODEST));
    destroy(to_destroy);
    EXPECT_SERVES(create_twin(earlier), MODEST,
                  "an equal allocator does, and the tiny pool is destroyed");
}

/* Neither does it take over a fallback. That shows even where no allocator with null_fb serves. */
CASE(abort_fb_does_not_carry_over, .rule = RULE_INIT_INDEPENDENT)
{
    struct allocator *earlier = create(NO_TRAIT);

    REQUIRE_SERVES(earlier, MODEST);
    destroy(create(TINY_POOL, ABORT_FB));
    EXPECT_SERVES(create_twin(earlier), MODEST,
                  "an equal allocator does, and the one with abort_fb is destroyed");
}

static void create_for_later(void *allocator)
{
    *(struct allocator **)allocator = create(POOL(POOL_BYTES), NULL_FB, ALIGNMENT(1024));
}

static void expect_made_elsewhere_to_work(void *allocator)
{
    struct block *block = request(allocator, MOST_OF_POOL);

    EXPECT_SERVED(block, "a handle holds on every thread");
    EXPECT_ALIGNED(block, 1024, "the traits hold on every thread");
    fill_ends(block);
    release(block);
    EXPECT_REFUSES(allocator, POOL_BYTES + 64, "the pool holds on every thread");
}

static void destroy_here(void *allocator)
{
    destroy(allocator);
}

enum creator { INITIAL_THREAD, TEAM_THREAD, POSIX_THREAD };
static const enum creator creators[] = { INITIAL_THREAD, TEAM_THREAD, POSIX_THREAD };

/* An allocator works on another thread than its creator, even after the creator has exited. */
CASE(handle_outlives_its_thread, .rule = RULE_INIT_ANY_THREAD, .rows = { EACH(creators) },
     .routines = EVERY_ROUTINE, .also_expects = NO_CRASH_IN_CREATION | NO_HEAP_ERROR)
{
    struct allocator *allocator;

    REQUIRE_WORKING_POOLS();
    create_for_later(&allocator);
    if (!is_aligned(REQUIRE_SERVED(request(allocator, MOST_OF_POOL)), 1024))
        case_blocked(RULE_ALIGNMENT_TRAIT, "the alignment trait does not hold even on one thread");
    if (ROW(creators) == INITIAL_THREAD) {
        create_for_later(&allocator);
        case_on_second_thread(expect_made_elsewhere_to_work, allocator);
        case_on_second_thread(destroy_here, allocator);
        return;
    }
    if (ROW(creators) == TEAM_THREAD)
        case_on_second_thread(create_for_later, &allocator);
    else
        case_on_posix_thread(create_for_later, &allocator);
    create(TINY_POOL, NULL_FB); /* It takes the place of a record that went with the thread. */
    expect_made_elsewhere_to_work(allocator);
    destroy(allocator);
}

/* Changing the array of traits after the call does not change the allocator. */
CASE(trait_array_can_be_reused, .rule = RULE_INIT_TRAITS_COPIED, .reproducer = "traits_copied.c",
     .vary = VARY_ALL & ~VARY_HISTORY)
{
    struct allocator *control = create(POOL(POOL_BYTES), NULL_FB, ALIGNMENT(4096));
    struct allocator *allocator = create_twin(control);

    REQUIRE_WORKING_POOLS();
    case_overwrite_traits(allocator, TRAITS(POOL(64 * MIB), DEFAULT_MEM_FB, ALIGNMENT(1)));
    case_given("its trait array overwritten after the call");
    EXPECT_REFUSES(allocator, POOL_BYTES + 64, "the traits at the time of the call count");
    for (int i = 0; i < 3; i++) {
        if (!is_aligned(REQUIRE_SERVED(request(control, MODEST)), 4096))
            case_blocked(RULE_ALIGNMENT_TRAIT, "the alignment trait does not hold anyway");
        EXPECT_ALIGNED(REQUIRE_SERVED(request(allocator, MODEST)), 4096,
                       "the traits at the time of the call count");
    }
}

static const unsigned failing_calls[] = { 1, 2, 3 };

static const bool later_calls_fail_too[] = { false, true };

/* When the system refuses memory to omp_init_allocator, it still returns, and leaks nothing. */
CASE(no_memory_for_the_record, .rule = RULE_INIT_OUT_OF_MEMORY,
     .rows = { EACH(failing_calls), EACH(later_calls_fail_too) },
     .also_expects = NO_CRASH_IN_CREATION | NO_LEAK, .vary = VARY_SCOPE | VARY_SOURCE)
{
    struct allocator *control = create_pool();
    struct omp_traits traits = case_traits_of(control);

    if (ROW(later_calls_fail_too))
        fail_from("memory", ROW(failing_calls));
    else
        fail_at("memory", ROW(failing_calls));
    struct allocator *allocator = try_create(case_space_of(control), traits);

    if (!case_fault_fired())
        case_skip("not injectable: the creation does not use a back end that often");
    if (allocator)
        fill_ends(request(allocator, MODEST));
    EXPECT_SURVIVAL();
}

/* An allocator on omp_null_mem_space is one on the default space. */
CASE(null_space_is_default_space, .rule = RULE_INIT_NULL_MEMSPACE,
     .also_expects = NO_CRASH_IN_CREATION)
{
    struct allocator *allocator = try_create(SPACE_NULL, TRAITS(NO_TRAIT));

    EXPECT_CREATED(allocator, "omp_null_mem_space stands for the default space");
    REQUIRE_SERVES(DEFAULT_MEM, MODEST);
    EXPECT_SERVES(allocator, MODEST, "default memory has room");
    REQUIRE_SERVES(create(NULL_FB), MODEST);
    EXPECT_SERVES(create_on(SPACE_NULL, NULL_FB), MODEST, "the default space serves it");
}
