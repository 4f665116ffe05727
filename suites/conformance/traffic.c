/* Seeded runs of mixed calls on one allocator, for defects that only some history brings out. */
#include "suites/conformance/common.h"

enum { SLOTS = 4, CALLS = 20 };

static size_t some_size(struct random *random)
{
    static const size_t bounds[] = { 16, 128, 128, 1024, 6000 };

    if (random_below(random, 4) == 0)
        return (size_t)8 << random_below(random, 10);
    return 1 + random_below(random, bounds[random_below(random, COUNT_OF(bounds))]);
}

static void run_traffic(struct allocator *allocator, bool with_resizing)
{
    struct random random = { random_mix(case_seed()) };
    struct block *slots[SLOTS] = { 0 };

    for (int call = 0; call < CALLS; call++) {
        struct block **slot = &slots[random_below(&random, SLOTS)];
        const size_t size = some_size(&random);

        if (!*slot) {
            fill(*slot = request(allocator, size));
        } else if (with_resizing && random_below(&random, 3) != 0) {
            if (resize(*slot, size, allocator, allocator))
                EXPECT_INTACT(*slot, "resizing keeps the bytes up to the smaller size");
            fill(*slot);
        } else {
            EXPECT_INTACT(*slot, "no other block overlaps it");
            release(*slot);
            *slot = NULL;
        }
    }
    for (int i = 0; i < SLOTS; i++)
        if (slots[i])
            EXPECT_INTACT(slots[i], "no other block overlaps it");
}

/* The plain allocator stands twice: each row is run with another seed. */
static const struct route traffic_routes[] = {
    { CREATED(NO_TRAIT) },
    { CREATED(LARGE_POOL, NULL_FB) },
    { CREATED(NO_TRAIT) },
    { CREATED(POOL(4096)) },
};

/* In a random run of requests and frees, live blocks never overlap and keep their bytes. */
CASE(requests_and_frees, .rule = RULE_ALLOC_DISJOINT, .rows = { EACH(traffic_routes) },
     .routines = EVERY_ROUTINE, .also_expects = NO_OVERLAP, .vary = VARY_ALL, .vary_one_in = 2)
{
    run_traffic(create_route(ROW(traffic_routes)), false);
}

/* In a random run that also resizes, live blocks never overlap and keep their bytes. */
CASE(with_resizing, .rule = RULE_ALLOC_DISJOINT, .rows = { TIMES(3), EACH(traffic_routes) },
     NEEDS_REALLOC, .also_expects = NO_OVERLAP, .vary = VARY_BUT_HANDLE)
{
    run_traffic(create_route(ROW(traffic_routes)), true);
}

static const size_t sizes[] = { 8, 40, 100, 1000, 5000 };

/*
 * Blocks that are requested after a resize do not overlap the resized one. Sub-allocators split,
 * merge and hand back pieces here, so every small change of size is tried.
 */
CASE(resize_then_request, .rule = RULE_ALLOC_DISJOINT, .rows = { EACH(sizes), EACH(sizes) },
     NEEDS_REALLOC, .also_expects = NO_OVERLAP, .vary = VARY_SOURCE)
{
    const size_t new_size = ROW(sizes), old_size = SECOND_ROW(sizes);
    struct allocator *allocator = create(NO_TRAIT);
    struct block *block = REQUIRE_SERVED(request(allocator, old_size));

    REQUIRE_SERVED(resize(block, new_size, allocator, allocator));
    fill(block);
    for (size_t i = 0; i < 3; i++)
        fill(request(allocator, sizes[i]));
    EXPECT_INTACT(block, "no other block overlaps it");
    release(block);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        request(allocator, sizes[COUNT_OF(sizes) - 1 - i]);
}
