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
                EXPECT_INTACT(*slot, "resizing keeps them up to the smaller size");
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

static struct allocator *some_allocator(unsigned point)
{
    return point % 4 == 3 ? create(POOL(4096)) : route(point % 2);
}

CASE(requests_and_frees, .rule = RULE_ALLOC_DISJOINT, .routines = EVERY_ROUTINE, .vary = VARY_ALL,
     .rows = { TIMES(4) }, .vary_one_in = 2, .also_expects = WATCH_OVERLAP)
{
    run_traffic(some_allocator(row.number), false);
}

CASE(with_resizing, .rule = RULE_ALLOC_DISJOINT, REALLOC, .vary = VARY_BUT_HANDLE,
     .rows = { TIMES(12) }, .also_expects = WATCH_OVERLAP)
{
    run_traffic(some_allocator(row.number), true);
}

/* Sub-allocators split, merge and hand back pieces here, so every small change of size is tried. */
CASE(resize_then_request, .rule = RULE_ALLOC_DISJOINT, REALLOC, .vary = VARY_SOURCE,
     .rows = { TIMES(5 * 5) }, .also_expects = WATCH_OVERLAP)
{
    static const size_t sizes[] = { 8, 40, 100, 1000, 5000 };
    struct allocator *allocator = create(NO_TRAIT);
    struct block *block = REQUIRE_SERVED(request(allocator, sizes[row.number % 5]));

    REQUIRE_SERVED(resize(block, sizes[row.number / 5], allocator, allocator));
    fill(block);
    for (size_t i = 0; i < 3; i++)
        fill(request(allocator, sizes[i]));
    EXPECT_INTACT(block, "no other block overlaps it");
    release(block);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        request(allocator, sizes[COUNT_OF(sizes) - 1 - i]);
}
