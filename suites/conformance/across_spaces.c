/* An allocator whose fb_data is on another space, as when high-bandwidth memory runs out. */
#include "suites/conformance/common.h"

static const struct {
    enum constant first, second;
} pairs[] = {
    { SPACE_HIGH_BW, SPACE_DEFAULT },
    { SPACE_DEFAULT, SPACE_HIGH_BW },
    { SPACE_HIGH_BW, SPACE_LARGE_CAP },
    { SPACE_LOW_LAT, SPACE_HIGH_BW },
};

/* The first is a tiny pool, which passes every request on to the second. */
#define create_second(...) create_on(ROW(pairs).second, __VA_ARGS__)
#define create_first(second) create_on(ROW(pairs).first, TINY_POOL, FALLS_TO(second))

/* A block that fb_data serves has the alignment trait of fb_data. */
CASE(second_has_its_alignment, .rule = RULE_ALIGNMENT_OF_FALLBACK, .rows = { EACH(pairs) },
     .routines = EVERY_ROUTINE, .settings = ONLY(SETTING_HBW))
{
    struct allocator *second = create_second(ALIGNMENT(4096), NULL_FB);
    struct allocator *first = create_first(second);

    for (int i = 0; i < 2; i++) {
        if (!is_aligned(REQUIRE_SERVED(request(second, MODEST)), 4096))
            case_blocked(RULE_ALIGNMENT_TRAIT, "the trait does not hold even for direct requests");
        EXPECT_ALIGNED(REQUIRE_SERVED(request(first, MODEST)), 4096,
                       "that is the trait of the allocator that serves it");
    }
}

/* A request that is passed on is served by the pool of fb_data, until that is full too. */
CASE(second_has_its_pool, .rule = RULE_FALLBACK_ALLOCATOR, .rows = { EACH(pairs) },
     .routines = EVERY_ROUTINE, .settings = ONLY(SETTING_HBW))
{
    REQUIRE_WORKING_POOLS();
    struct allocator *second = create_second(POOL(POOL_BYTES), NULL_FB);
    struct allocator *first = create_first(second);

    REQUIRE_SERVES(create_twin(second), MOST_OF_POOL);
    EXPECT_SERVED(request(first, MOST_OF_POOL), "fb_data has room");
    EXPECT_REFUSES(first, MOST_OF_POOL, "neither pool has room, and the second has null_fb");
}

/* Freeing a block that fb_data served gives the room back to the pool of fb_data. */
CASE(second_regains_its_room, .rule = RULE_FREE_AFTER_FALLBACK, .rows = { EACH(pairs) },
     .routines = EVERY_ROUTINE, .settings = ONLY(SETTING_HBW), .also_expects = NO_HEAP_ERROR)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *second = create_second(POOL(POOL_BYTES), NULL_FB);

    REQUIRE_SERVES(second, MOST_OF_POOL);
    REQUIRE_SERVES(create_first(second), MOST_OF_POOL);
    EXPECT_SERVES(second, MOST_OF_POOL, "the block that it served as a fallback is freed");
}

/* A request that is passed on, and that the system then refuses, takes no room from fb_data. */
CASE(second_keeps_no_charge, .rule = RULE_POOL_FAILURE_NO_CHARGE, .rows = { EACH(pairs) },
     .settings = ONLY(SETTING_HBW), .also_expects = NO_LOST_ROOM)
{
    struct allocator *second = create_second(POOL(2 * IMPOSSIBLE), NULL_FB);
    struct allocator *first = create_first(second);

    REQUIRE_SERVES(second, 64 * KIB);
    for (int i = 0; i < 2; i++)
        if (request(first, IMPOSSIBLE - 24 * KIB))
            case_skip("a request for nearly 2^60 bytes did not fail");
    EXPECT_SERVES(second, 64 * KIB, "the two failed requests hold nothing");
}

/* When fb_data fails too, its own fallback takes the request to default memory. */
CASE(second_falls_back_in_turn, .rule = RULE_FALLBACK_CHAIN, .rows = { EACH(pairs) },
     .settings = ONLY(SETTING_HBW))
{
    struct allocator *seconds[] = { create_second(TINY_POOL, DEFAULT_MEM_FB),
                                    create_second(TINY_POOL, FALLS_TO(DEFAULT_MEM)) };

    for (size_t i = 0; i < COUNT_OF(seconds); i++) {
        REQUIRE_SERVES(seconds[i], MODEST);
        release_with(EXPECT_SERVED(request(create_first(seconds[i]), MODEST),
                                   "a direct request to fb_data is served"),
                     NULL_HANDLE);
    }
}

/* When fb_data fails too, its own abort_fb ends the program. */
CASE(second_aborts, .rule = RULE_FALLBACK_CHAIN, .rows = { EACH(pairs) },
     .settings = ONLY(SETTING_HBW))
{
    if (serves(create_first(create_second(TINY_POOL, NULL_FB)), MODEST))
        case_blocked(RULE_FALLBACK_ALLOCATOR, "the request does not fail under null_fb");
    struct allocator *first = create_first(create_second(TINY_POOL, ABORT_FB));

    EXPECT_ABORT(request(first, MODEST), "fb_data fails too, and has abort_fb");
}
