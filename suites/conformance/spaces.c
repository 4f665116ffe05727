/* The five memory spaces and the eight predefined allocators. */
#include "suites/conformance/common.h"

/* Each predefined space is legal in omp_init_allocator, and the default one is never refused. */
CASE(each_is_legal, .rule = RULE_SPACE_PREDEFINED, .rows = { EACH(memory_spaces) },
     .settings = EVERY_SETTING, .also_expects = NO_CRASH_IN_CREATION, .vary = VARY_THREAD)
{
    struct allocator *allocator = try_create(ROW(memory_spaces), TRAITS(NO_TRAIT));

    if (ROW(memory_spaces) == SPACE_DEFAULT)
        EXPECT_CREATED(allocator, "the default space cannot be refused");
    if (allocator)
        release(request(allocator, MODEST));
    EXPECT_SURVIVAL();
}

/* Records which back end serves each space. */
CASE(storage, .rule = RULE_SPACE_STORAGE, .rows = { EACH(memory_spaces) },
     .settings = EVERY_SETTING)
{
    note_source(constant_name(ROW(memory_spaces)), try_create(ROW(memory_spaces), TRAITS(NULL_FB)));
}

static const enum constant scoped_allocators[] = { ALLOCATOR_CGROUP, ALLOCATOR_PTEAM,
                                                   ALLOCATOR_THREAD };

/* Records which back end serves the predefined allocators that have an access scope. */
CASE(behind_scoped_allocators, .rule = RULE_PREDEFINED_SCOPED_SPACE,
     .rows = { EACH(scoped_allocators) })
{
    const enum constant name = ROW(scoped_allocators);

    note_source(constant_name(name), case_predefined(name));
}

/* Every predefined allocator serves ordinary requests, even if the machine lacks its space. */
CASE(predefined_deliver, .rule = RULE_PREDEFINED_USABLE, .rows = { EACH(predefined_allocators) },
     .routines = EVERY_ROUTINE, .settings = EVERY_SETTING, .vary = VARY_HANDLE | VARY_THREAD)
{
    static const size_t sizes[] = { 64, 1, 4097, 70000 };

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        /* Nothing else would speak up if the default allocator itself gave nothing at all. */
        if (sizes[i] > 64)
            REQUIRE_SERVES(DEFAULT_MEM, sizes[i]);
        EXPECT_SERVES(case_predefined(ROW(predefined_allocators)), sizes[i],
                      "a predefined allocator falls back to default memory, which has room");
    }
}

/* Every predefined allocator gives NULL for a request that no memory can serve. */
CASE(predefined_end_in_null, .rule = RULE_PREDEFINED_FAILURE_NULL,
     .rows = { EACH(predefined_allocators) }, .routines = EVERY_ROUTINE, .settings = EVERY_SETTING,
     .vary = VARY_HANDLE | VARY_THREAD)
{
    EXPECT_REFUSES(case_predefined(ROW(predefined_allocators)), IMPOSSIBLE,
                   "no machine has that much");
}

/* omp_null_allocator is 0. */
CASE(null_handle_is_zero, .rule = RULE_PREDEFINED_NULL_HANDLE, .settings = ONLY(SETTING_NO_MEMKIND),
     .reproducer = "null_handle.c")
{
    const uintptr_t handle = case_constant(ALLOCATOR_NULL);

    EXPECT(handle == 0, "omp_null_allocator is 0", "it is %ju", (uintmax_t)handle);
}

static const size_t array_sizes[] = { 20 * KIB, 200 * KIB, 2 * MIB };

/* Default memory serves more than small blocks. Most other cases would skip without it. */
CASE(default_memory_holds_arrays, .rule = RULE_PREDEFINED_CAPACITY, .rows = { EACH(array_sizes) },
     .settings = ONLY(SETTING_NO_MEMKIND))
{
    EXPECT_SERVES(DEFAULT_MEM, ROW(array_sizes), "the system has that much, and refused nothing");
}
