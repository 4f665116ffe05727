/* OMP_ALLOCATOR as a name. Each row has a process of its own, started with the variable set. */
#include "suites/conformance/environment.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct variable_value value_of(const char *format, ...)
{
    struct variable_value value = { 0 };
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(value.text, sizeof value.text, format, arguments);
    va_end(arguments);
    return value;
}

static struct variable_value predefined_name(struct case_row row)
{
    return value_of("%s", constant_name(ROW(predefined_allocators)));
}

static void expect_named(void *allocator)
{
    EXPECT_DEFAULT(allocator, "OMP_ALLOCATOR names it");
}

/* The predefined allocator that OMP_ALLOCATOR names is the default on every thread. */
CASE(names_a_predefined_allocator, .rule = RULE_ENV_PREDEFINED,
     .rows = { EACH(predefined_allocators) }, .variable = predefined_name)
{
    expect_named(case_predefined(ROW(predefined_allocators)));
    release(request(NULL_HANDLE, MODEST));
    if (case_has_real_teams())
        case_on_second_thread(expect_named, case_predefined(ROW(predefined_allocators)));
}

/* The first row of such a case is its control: the name as the specification spells it. */
static void expect_high_bw_if_plain_name_works(const char *spelling, const char *why)
{
    struct allocator *named = case_predefined(ALLOCATOR_HIGH_BW);

    if (strcmp(spelling, constant_name(ALLOCATOR_HIGH_BW)) != 0)
        EXPECT_DEFAULT(named, why);
    else if (case_handle(get_default()) != case_handle(named))
        case_blocked_all(RULE_ENV_PREDEFINED, "the name does not work even as it stands");
}

static const char *const letter_cases[] = {
    "omp_high_bw_mem_alloc",
    "OMP_HIGH_BW_MEM_ALLOC",
    "Omp_High_bW_mem_alloC",
};

static struct variable_value other_letter_case(struct case_row row)
{
    return value_of("%s", ROW(letter_cases));
}

/* The name in OMP_ALLOCATOR may be written in any mix of small and capital letters. */
CASE(letter_case, .rule = RULE_ENV_CASE, .rows = { EACH(letter_cases) },
     .variable = other_letter_case, WITH_HBW)
{
    expect_high_bw_if_plain_name_works(ROW(letter_cases), "letter case does not matter");
}

static const char *const padded_names[] = {
    "omp_high_bw_mem_alloc",
    "  omp_high_bw_mem_alloc",
    "omp_high_bw_mem_alloc  ",
    "\t omp_high_bw_mem_alloc \t",
};

static struct variable_value padded_name(struct case_row row)
{
    return value_of("%s", ROW(padded_names));
}

/* The name in OMP_ALLOCATOR may have blanks before and after it. */
CASE(outer_blanks, .rule = RULE_ENV_WHITESPACE, .rows = { EACH(padded_names) },
     .variable = padded_name, WITH_HBW)
{
    expect_high_bw_if_plain_name_works(ROW(padded_names), "blanks around the value do not matter");
}

static struct variable_value high_bw_name(struct case_row row)
{
    (void)row;
    return value_of("omp_high_bw_mem_alloc");
}

static void expect_unchanged(void *allocator)
{
    EXPECT_DEFAULT(allocator, "the variable was changed only after the start");
}

/* A change to OMP_ALLOCATOR after the program has started has no effect. */
CASE(late_change, .rule = RULE_ENV_LATE_CHANGE, .variable = high_bw_name, WITH_HBW,
     .reproducer = "late_change.c")
{
    release(request(DEFAULT_MEM, MODEST));
    struct allocator *first = get_default();

    setenv("OMP_ALLOCATOR", "omp_large_cap_mem_alloc", 1);
    case_given("then set to omp_large_cap_mem_alloc by the program");
    release(request(NULL_HANDLE, MODEST));
    expect_unchanged(first);
    if (case_has_real_teams())
        case_on_second_thread(expect_unchanged, first);
}

static void expect_chosen(void *allocator)
{
    EXPECT_DEFAULT(allocator, "the setter replaces what the variable gave");
}

static const bool getter_comes_first[] = { false, true };

/* omp_set_default_allocator replaces what OMP_ALLOCATOR gave, even as the very first call. */
CASE(setter_overrides, .rule = RULE_ENV_OVERRIDDEN, .rows = { EACH(getter_comes_first) },
     .variable = high_bw_name, WITH_HBW)
{
    if (ROW(getter_comes_first))
        get_default();
    set_default(DEFAULT_MEM);
    expect_chosen(DEFAULT_MEM);
    struct allocator *tiny = create(TINY_POOL, NULL_FB);

    set_default(tiny);
    expect_chosen(tiny);
    if (!serves(tiny, MODEST) && serves(create(NULL_FB), MODEST))
        EXPECT_REFUSES(NULL_HANDLE, MODEST, "the setter has made a tiny pool the default");
}

static struct variable_value space_name(struct case_row row)
{
    return value_of("%s", constant_name(ROW(memory_spaces)));
}

/* The name of a space in OMP_ALLOCATOR gives a default allocator with default traits. */
CASE(names_a_space, .rule = RULE_ENV_MEMSPACE, .rows = { EACH(memory_spaces) },
     .variable = space_name)
{
    REQUIRE_SERVES(DEFAULT_MEM, MODEST);
    EXPECT_SERVES(NULL_HANDLE, MODEST, "with default traits it falls back to default memory");
    EXPECT_REFUSES(NULL_HANDLE, IMPOSSIBLE, "with default traits it ends in NULL");
}

void expect_source_like(struct allocator *equivalent, size_t size)
{
    struct held_block wanted, found;

    if (!case_source_of(REQUIRE_SERVED(request(equivalent, size)), &wanted) || !wanted.kind ||
        !case_source_of(REQUIRE_SERVED(request(NULL_HANDLE, size)), &found))
        case_skip("not observable: that space does not come from memkind");
    /* A subject may answer with its predefined allocator, wherever that takes its memory from. */
    if (case_handle(get_default()) == case_constant(ALLOCATOR_HIGH_BW))
        found = wanted;
    EXPECT(
        found.kind && strncmp(found.kind, wanted.kind, 3) == 0,
        "the null handle gives the kind of memory that the same allocator gives when it is created",
        "it came from %s, not from memkind's %s", found.kind ? found.kind : "outside memkind",
        wanted.kind);
}

static const struct {
    const char *text;
    struct omp_trait trait;
} spellings[] = {
    { "omp_high_bw_mem_space", NO_TRAIT },
    { "omp_high_bw_mem_space:alignment=64", ALIGNMENT(64) },
};

static struct variable_value high_bw_space(struct case_row row)
{
    return value_of("%s", ROW(spellings).text);
}

/* The default allocator takes its memory from the space that OMP_ALLOCATOR names. */
CASE(space_is_used, .rule = RULE_ENV_MEMSPACE, .rows = { EACH(spellings) },
     .variable = high_bw_space, WITH_HBW)
{
    expect_source_like(create_on(SPACE_HIGH_BW, ROW(spellings).trait), 8 * KIB);
}
