/* OMP_ALLOCATOR as a name. Each point has a process of its own, started with the variable set. */
#include "suites/conformance/environment.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct variable_value value_of(const char *format, ...)
{
    struct variable_value value;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(value.text, sizeof value.text, format, arguments);
    va_end(arguments);
    return value;
}

static struct variable_value predefined_name(struct case_row row)
{
    return value_of("%s", constant_name(ALLOCATOR_DEFAULT + row.number));
}

static void expect_named(void *allocator)
{
    EXPECT_DEFAULT(allocator, "OMP_ALLOCATOR names it");
}

CASE(names_a_predefined_allocator, .rule = RULE_ENV_PREDEFINED, .variable = predefined_name,
     .rows = { TIMES(PREDEFINED_COUNT) })
{
    expect_named(nth_predefined(row.number));
    release(request(NULL_HANDLE, MODEST));
    if (case_has_real_teams())
        case_on_second_thread(expect_named, nth_predefined(row.number));
}

/* Point 0 of such a case is its control: the same name as the specification spells it. */
static void expect_high_bw_if_plain_name_works(unsigned point, const char *why)
{
    struct allocator *named = case_predefined(ALLOCATOR_HIGH_BW);

    if (point > 0)
        EXPECT_DEFAULT(named, why);
    else if (case_handle(get_default()) != case_handle(named))
        case_skip_all("the name does not work even as it stands: see env.predefined");
}

static struct variable_value other_letter_case(struct case_row row)
{
    static const char *const values[] = { "omp_high_bw_mem_alloc", "OMP_HIGH_BW_MEM_ALLOC",
                                          "Omp_High_bW_mem_alloC" };

    return value_of("%s", values[row.number]);
}

CASE(letter_case, .rule = RULE_ENV_CASE, .variable = other_letter_case, .rows = { TIMES(3) },
     WITH_HBW)
{
    expect_high_bw_if_plain_name_works(row.number, "letter case does not matter");
}

static struct variable_value padded_name(struct case_row row)
{
    static const char *const pads[][2] = {
        { "", "" }, { "  ", "" }, { "", "  " }, { "\t ", " \t" }
    };

    return value_of("%somp_high_bw_mem_alloc%s", pads[row.number][0], pads[row.number][1]);
}

CASE(outer_blanks, .rule = RULE_ENV_WHITESPACE, .variable = padded_name, .rows = { TIMES(4) },
     WITH_HBW)
{
    expect_high_bw_if_plain_name_works(row.number, "blanks around the value do not matter");
}

static struct variable_value high_bw_name(struct case_row row)
{
    (void)row.number;
    return value_of("omp_high_bw_mem_alloc");
}

static void expect_unchanged(void *allocator)
{
    EXPECT_DEFAULT(allocator, "the variable was changed only after the start");
}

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

CASE(setter_overrides, .rule = RULE_ENV_OVERRIDDEN, .variable = high_bw_name, .rows = { TIMES(2) },
     WITH_HBW)
{
    if (row.number == 1)
        get_default();
    set_default(DEFAULT_MEM);
    expect_chosen(DEFAULT_MEM);
    struct allocator *tiny = create(TINY_POOL, NULL_FB);

    set_default(tiny);
    expect_chosen(tiny);
    if (!serves(tiny, MODEST))
        EXPECT_REFUSES(NULL_HANDLE, MODEST, "the setter has made a tiny pool the default");
}

static struct variable_value space_name(struct case_row row)
{
    return value_of("%s", constant_name(nth_space(row.number)));
}

CASE(names_a_space, .rule = RULE_ENV_MEMSPACE, .variable = space_name,
     .rows = { TIMES(SPACE_COUNT) })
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

static struct variable_value high_bw_space(struct case_row row)
{
    return value_of("omp_high_bw_mem_space%s", row.number == 0 ? "" : ":alignment=64");
}

CASE(space_is_used, .rule = RULE_ENV_MEMSPACE, .variable = high_bw_space, .rows = { TIMES(2) },
     WITH_HBW)
{
    expect_source_like(create_on(SPACE_HIGH_BW, row.number == 0 ? (struct omp_trait)NO_TRAIT
                                                                : (struct omp_trait)ALIGNMENT(64)),
                       8 * KIB);
}
