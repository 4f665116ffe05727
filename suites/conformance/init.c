/* omp_init_allocator. */
#include "suites/conformance/common.h"

CASE(default_space_without_traits, .rule = RULE_INIT_DEFAULT_EMPTY, .routines = EVERY_ROUTINE,
     .vary = VARY_THREAD | VARY_HANDLE, .also_expects = WATCH_CREATION)
{
    struct allocator *allocator = try_create(SPACE_DEFAULT, TRAITS(NO_TRAIT));

    EXPECT_CREATED(allocator, "this one creation is guaranteed");
    REQUIRE_SERVES(DEFAULT_MEM, 64);
    EXPECT_SERVES(allocator, 64, "default memory has room");
}

CASE(default_space_many_times, .rule = RULE_INIT_DEFAULT_EMPTY, .also_expects = WATCH_CREATION)
{
    /* With an array that is there but not counted, and after a refusal may have happened. */
    try_create(SPACE_HIGH_BW, TRAITS(PINNED));
    EXPECT_CREATED(case_try_create(SPACE_DEFAULT, TRAITS(DEFAULT_MEM_FB), 1), "ntraits is 0");
    for (int i = 0; i < 40; i++)
        EXPECT_CREATED(try_create(SPACE_DEFAULT, TRAITS(NO_TRAIT)), "this creation is guaranteed");
}

CASE(default_space_again_and_again, .rule = RULE_INIT_DEFAULT_EMPTY, .also_expects = WATCH_CREATION,
     .settings = ONLY(SETTING_NO_MEMKIND))
{
    for (int i = 0; i < (case_under_valgrind() ? 20 : 1020); i++) {
        struct allocator *allocator = try_create(SPACE_DEFAULT, TRAITS(NO_TRAIT));

        EXPECT_CREATED(allocator,
                       "this creation is guaranteed, and the earlier ones are destroyed");
        destroy(allocator);
    }
}

CASE(refusals, .rule = RULE_INIT_MAY_REFUSE, .settings = EVERY_SETTING)
{
    unsigned spaces = 0, traits = 0;

    for (unsigned i = 0; i < SPACE_COUNT; i++)
        spaces += !try_create(nth_space(i), TRAITS(NO_TRAIT));
    case_note("refuses %u of %d spaces", spaces, SPACE_COUNT);
    for (unsigned i = 0; i < SIDE_TRAIT_COUNT; i++) {
        if (!try_create(SPACE_DEFAULT, TRAITS(side_trait(i)))) {
            traits++;
            case_note("refuses %s = %s", constant_name(side_trait(i).key),
                      constant_name((enum constant)side_trait(i).value));
        }
    }
    case_note("refuses %u of %d trait values on the default space", traits, SIDE_TRAIT_COUNT);
}

static const struct omp_trait main_traits[] = {
    ALIGNMENT(1),   ALIGNMENT(2), ALIGNMENT(16),  ALIGNMENT(4096), ALIGNMENT(2 * MIB),
    ALIGNMENT(GIB), POOL(1),      POOL(4097),     POOL(8 * GIB),   POOL(SIZE_MAX / 2),
    NULL_FB,        ABORT_FB,     DEFAULT_MEM_FB, ALLOCATOR_FB,
};

enum { LEGAL_TRAIT_COUNT = SIDE_TRAIT_COUNT + COUNT_OF(main_traits) };

static void add_legal_trait(struct omp_traits *traits, unsigned number)
{
    traits_add(traits, number < SIDE_TRAIT_COUNT ? side_trait(number)
                                                 : main_traits[number - SIDE_TRAIT_COUNT]);
    if (number == LEGAL_TRAIT_COUNT - 1)
        traits_add(traits, (struct omp_trait)FB_DATA(DEFAULT_MEM));
}

CASE(every_pair_of_traits, .rule = RULE_INIT_REFUSE_CLEANLY, .settings = EVERY_SETTING,
     .rows = { TIMES(SPACE_COUNT * LEGAL_TRAIT_COUNT) }, .also_expects = WATCH_CREATION)
{
    for (unsigned second = 0; second < LEGAL_TRAIT_COUNT; second++) {
        const unsigned mark = case_begin_unlogged();
        struct omp_traits traits = { 0 };
        struct allocator *allocator;

        add_legal_trait(&traits, row.number / SPACE_COUNT);
        add_legal_trait(&traits, second);
        allocator = try_create(nth_space(row.number % SPACE_COUNT), traits);
        if (allocator)
            destroy(allocator);
        case_end_unlogged(mark);
    }
    EXPECT_SURVIVAL();
}

/* Other cases leave a death in omp_init_allocator to this one, so it makes all that they make. */
CASE(many_traits_and_chains, .rule = RULE_INIT_REFUSE_CLEANLY, .vary = VARY_ALL & ~VARY_HISTORY,
     .rows = { TIMES(ROUTE_COUNT + PREDEFINED_COUNT) }, .also_expects = WATCH_CREATION)
{
    if (row.number < ROUTE_COUNT)
        route(row.number);
    else
        create(POOL(POOL_BYTES), ALIGNMENT(4096),
               FALLS_TO(nth_predefined(row.number - ROUTE_COUNT)));
    create(POOL(POOL_BYTES), ABORT_FB, FB_DATA(create_pool()));
    EXPECT_SURVIVAL();
}

CASE(default_fallback_value, .rule = RULE_INIT_TRAIT_DEFAULT, .vary = VARY_ALL,
     .also_expects = WATCH_CREATION)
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

CASE(default_alignment_value, .rule = RULE_INIT_TRAIT_DEFAULT, .also_expects = WATCH_CREATION)
{
    expect_as_if_left_out(KEY_ALIGNMENT);
}

CASE(default_pool_size_value, .rule = RULE_INIT_TRAIT_DEFAULT, .also_expects = WATCH_CREATION)
{
    expect_as_if_left_out(KEY_POOL_SIZE);
}

CASE(other_default_values, .rule = RULE_INIT_TRAIT_DEFAULT, .rows = { TIMES(4) },
     .also_expects = WATCH_CREATION)
{
    static const enum constant keys[] = { KEY_SYNC_HINT, KEY_ACCESS, KEY_PINNED, KEY_PARTITION };

    expect_as_if_left_out(keys[row.number]);
    REQUIRE_WORKING_POOLS();
    EXPECT_REFUSES(create(POOL(POOL_BYTES), NAMED(keys[row.number], VALUE_DEFAULT), NULL_FB),
                   POOL_BYTES + 64, "omp_atv_default does not touch the traits beside it");
}

/* Legal, and of no effect on what one thread sees. */
static const struct omp_trait padding[] = {
    NAMED(KEY_SYNC_HINT, VALUE_CONTENDED),
    NAMED(KEY_ACCESS, VALUE_ALL),
    NAMED(KEY_PINNED, VALUE_FALSE),
    NAMED(KEY_PARTITION, VALUE_ENVIRONMENT),
    ALIGNMENT(16),
};

CASE(only_counted_traits, .rule = RULE_INIT_NTRAITS, .rows = { TIMES(3 * (COUNT_OF(padding) + 1)) })
{
    const struct omp_trait pool = TINY_POOL, null_fb = NULL_FB;
    const bool pool_first = row.number % 3 != 1;
    struct omp_traits traits = { 0 };
    struct allocator *allocator;

    for (unsigned i = 0; i < row.number / 3; i++)
        traits_add(&traits, padding[i]);
    traits_add(&traits, pool_first ? pool : null_fb);
    traits_add(&traits, pool_first ? null_fb : pool);
    REQUIRE_SERVES(create(TINY_POOL), MODEST);
    allocator = case_try_create(SPACE_DEFAULT, traits, row.number % 3 == 2 ? 2 : 1);
    if (!allocator)
        case_skip("allocator refused");
    EXPECT_SERVES(allocator, MODEST, "the trait that would stop it lies past ntraits");
    REQUIRE_WORKING_POOLS();
    EXPECT_REFUSES(HERE(case_create_on(SPACE_DEFAULT, traits)), MODEST,
                   "every trait up to ntraits counts");
}

/* The permutation with that number of the first four, then all of them rotated. */
static struct omp_traits reordered(struct omp_traits traits, unsigned count, unsigned number)
{
    struct omp_traits rotated = { 0 };

    for (unsigned left = 4; left > 1; number /= left--) {
        const struct omp_trait chosen = traits.at[number % left];

        traits.at[number % left] = traits.at[left - 1];
        traits.at[left - 1] = chosen;
    }
    for (unsigned i = 0; i < count; i++)
        rotated.at[(i + number) % count] = traits.at[i];
    return rotated;
}

CASE(any_order_of_traits, .rule = RULE_INIT_TRAIT_ORDER, .rows = { TIMES(24 * 8) })
{
    struct allocator *next = create(POOL(POOL_BYTES), NULL_FB);
    struct omp_traits traits = TRAITS(POOL(POOL_BYTES / 4), ALIGNMENT(1024), FALLS_TO(next));
    const unsigned count = row.number < 24 ? 4 : 8;

    for (unsigned i = 4; i < count; i++)
        traits.at[i] = padding[i - 4];
    REQUIRE_SERVES(next, MOST_OF_POOL);
    struct allocator *allocator = create_from(reordered(traits, count, row.number));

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

CASE(fallback_before_or_after_pool, .rule = RULE_INIT_TRAIT_ORDER, .rows = { TIMES(24) })
{
    const struct omp_traits traits = TRAITS(TINY_POOL, NULL_FB, padding[0], padding[1]);
    struct allocator *one = create(TINY_POOL, NULL_FB), *other = create(NULL_FB, TINY_POOL);

    if (serves(one, MODEST) && serves(other, MODEST))
        case_skip("a null_fb pool serves more than its size: see pool.oversize and fallback.null");
    EXPECT_REFUSES(create_from(reordered(traits, 4, row.number)), MODEST,
                   "the same traits in another order refuse it");
}

CASE(twins_have_own_pools, .rule = RULE_INIT_INDEPENDENT, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL, .vary_one_in = 2)
{
    struct allocator *one = create_pool();

    REQUIRE_SERVES(one, MOST_OF_POOL);
    struct allocator *other = create_twin(one);

    REQUIRE_SERVED(request(one, MOST_OF_POOL));
    EXPECT_SERVED(request(other, MOST_OF_POOL), "what its twin holds is not in its pool");
    EXPECT_SERVES(create_twin(one), MOST_OF_POOL, "a new allocator starts with an empty pool");
}

CASE(many_have_own_pools, .rule = RULE_INIT_INDEPENDENT)
{
    struct allocator *pools[300];

    REQUIRE_SERVES(create(POOL(16 * KIB), NULL_FB), 9 * KIB);
    for (size_t i = 0; i < (case_under_valgrind() ? 20 : COUNT_OF(pools)); i++) {
        pools[i] = create(POOL(16 * KIB), NULL_FB);
        EXPECT_SERVED(request(pools[i], 9 * KIB), "a new allocator starts with an empty pool");
    }
}

CASE(nothing_carries_over, .rule = RULE_INIT_INDEPENDENT, .vary = VARY_ALL & ~VARY_HISTORY,
     .vary_one_in = 2)
{
    struct allocator *earlier = create(NO_TRAIT), *doomed = create(TINY_POOL, NULL_FB);

    REQUIRE_SERVES(earlier, MODEST);
    release(request(doomed, MODEST));
    destroy(doomed);
    EXPECT_SERVES(create_twin(earlier), MODEST, "its twin does, and the tiny pool is destroyed");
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

CASE(handle_outlives_its_thread, .rule = RULE_INIT_ANY_THREAD, .routines = EVERY_ROUTINE,
     .rows = { TIMES(3) }, .also_expects = WATCH_CREATION | WATCH_BLOCKS)
{
    struct allocator *allocator;

    REQUIRE_WORKING_POOLS();
    create_for_later(&allocator);
    if (!is_aligned(REQUIRE_SERVED(request(allocator, MOST_OF_POOL)), 1024))
        case_skip("the alignment trait does not hold even on one thread: see alignment.trait");
    if (row.number == 0) {
        create_for_later(&allocator);
        case_on_second_thread(expect_made_elsewhere_to_work, allocator);
        case_on_second_thread(destroy_here, allocator);
        return;
    }
    (row.number == 1 ? case_on_second_thread : case_on_passing_thread)(create_for_later,
                                                                       &allocator);
    create(TINY_POOL, NULL_FB); /* It takes the place of a record that went with the thread. */
    expect_made_elsewhere_to_work(allocator);
    destroy(allocator);
}

CASE(trait_array_can_be_reused, .rule = RULE_INIT_TRAITS_COPIED, .vary = VARY_ALL & ~VARY_HISTORY,
     .reproducer = "traits_copied.c")
{
    struct allocator *control = create(POOL(POOL_BYTES), NULL_FB, ALIGNMENT(4096));
    struct allocator *allocator = create_twin(control);

    REQUIRE_WORKING_POOLS();
    case_overwrite_traits(allocator, TRAITS(POOL(64 * MIB), DEFAULT_MEM_FB, ALIGNMENT(1)));
    case_given("its trait array overwritten after the call");
    EXPECT_REFUSES(allocator, POOL_BYTES + 64, "the traits at the time of the call count");
    for (int i = 0; i < 3; i++) {
        if (!is_aligned(REQUIRE_SERVED(request(control, MODEST)), 4096))
            case_skip("the alignment trait does not hold anyway: see alignment.trait");
        EXPECT_ALIGNED(REQUIRE_SERVED(request(allocator, MODEST)), 4096,
                       "the traits at the time of the call count");
    }
}

CASE(no_memory_for_the_record, .rule = RULE_INIT_OUT_OF_MEMORY, .rows = { TIMES(2 * 3) },
     .vary = VARY_SCOPE | VARY_SOURCE, .also_expects = WATCH_CREATION | WATCH_GROWTH)
{
    struct allocator *control = create_pool();
    struct omp_traits traits = case_traits_of(control);

    case_fail_at("memory", row.number % 2 ? FAULT_FROM_CALL : FAULT_AT_CALL, 1 + row.number / 2);
    struct allocator *allocator = try_create(case_space_of(control), traits);

    if (!case_fault_fired())
        case_skip("not injectable: the creation does not use a back end that often");
    if (allocator)
        fill_ends(request(allocator, MODEST));
    EXPECT_SURVIVAL();
}

CASE(null_space_is_default_space, .rule = RULE_INIT_NULL_MEMSPACE, .also_expects = WATCH_CREATION)
{
    struct allocator *allocator = try_create(SPACE_NULL, TRAITS(NO_TRAIT));

    EXPECT_CREATED(allocator, "omp_null_mem_space stands for the default space");
    REQUIRE_SERVES(DEFAULT_MEM, MODEST);
    EXPECT_SERVES(allocator, MODEST, "default memory has room");
    REQUIRE_SERVES(create(NULL_FB), MODEST);
    EXPECT_SERVES(create_on(SPACE_NULL, NULL_FB), MODEST, "the default space serves it");
}
