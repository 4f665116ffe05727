/* The five memory spaces and the eight predefined allocators. */
#include "suites/conformance/common.h"

CASE(each_is_legal, .rule = RULE_SPACE_PREDEFINED, .rows = { TIMES(SPACE_COUNT) },
     .settings = EVERY_SETTING, .vary = VARY_THREAD, .also_expects = WATCH_CREATION)
{
    struct allocator *allocator = try_create(nth_space(row.number), TRAITS(NO_TRAIT));

    if (nth_space(row.number) == SPACE_DEFAULT)
        EXPECT_CREATED(allocator, "the default space cannot be refused");
    if (allocator)
        release(request(allocator, MODEST));
    EXPECT_SURVIVAL();
}

CASE(storage, .rule = RULE_SPACE_STORAGE, .rows = { TIMES(SPACE_COUNT) }, .settings = EVERY_SETTING)
{
    note_source(constant_name(nth_space(row.number)),
                try_create(nth_space(row.number), TRAITS(NULL_FB)));
}

CASE(behind_scoped_allocators, .rule = RULE_PREDEFINED_SCOPED_SPACE, .rows = { TIMES(3) })
{
    const enum constant name = ALLOCATOR_CGROUP + row.number;

    note_source(constant_name(name), case_predefined(name));
}

CASE(predefined_deliver, .rule = RULE_PREDEFINED_USABLE, .routines = EVERY_ROUTINE,
     .rows = { TIMES(PREDEFINED_COUNT) }, .settings = EVERY_SETTING,
     .vary = VARY_HANDLE | VARY_THREAD)
{
    static const size_t sizes[] = { 64, 1, 4097, 70000 };

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        /* Nothing else would speak up if the default allocator itself gave nothing at all. */
        if (sizes[i] > 64)
            REQUIRE_SERVES(DEFAULT_MEM, sizes[i]);
        EXPECT_SERVES(nth_predefined(row.number), sizes[i],
                      "a predefined allocator falls back to default memory, which has room");
    }
}

CASE(predefined_end_in_null, .rule = RULE_PREDEFINED_FAILURE_NULL, .routines = EVERY_ROUTINE,
     .rows = { TIMES(PREDEFINED_COUNT) }, .settings = EVERY_SETTING,
     .vary = VARY_HANDLE | VARY_THREAD)
{
    EXPECT_REFUSES(nth_predefined(row.number), IMPOSSIBLE, "no machine has that much");
}

CASE(null_handle_is_zero, .rule = RULE_PREDEFINED_NULL_HANDLE, .settings = ONLY(SETTING_NO_MEMKIND),
     .reproducer = "null_handle.c")
{
    const uintptr_t handle = case_constant(ALLOCATOR_NULL);

    EXPECT(handle == 0, "omp_null_allocator is 0", "it is %ju", (uintmax_t)handle);
}
