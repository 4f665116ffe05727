/* OMP_ALLOCATOR with a list of traits. The control is omp_init_allocator with the same list. */
#include "suites/conformance/environment.h"

#include <ctype.h>
#include <string.h>

static struct variable_value spell(enum constant space, struct omp_traits traits)
{
    struct variable_value value = value_of("%s", constant_name(space));
    char separator = ':';

    for (const struct omp_trait *trait = traits.at; trait < traits.at + TRAITS_MAX; trait++) {
        if (trait->form == TRAIT_ABSENT)
            continue;
        const char *name =
            trait->form == TRAIT_NUMBER ? "" : constant_name((enum constant)trait->value);

        value = value_of("%s%c%s=%s", value.text, separator,
                         constant_name(trait->key) + strlen("omp_atk_"),
                         trait->form == TRAIT_NAMED ? name + strlen("omp_atv_") : name);
        if (trait->form == TRAIT_NUMBER)
            value = value_of("%s%ju", value.text, (uintmax_t)trait->value);
        separator = ',';
    }
    return value;
}

/* What can be seen of the listed traits holds for the null handle, as for a created allocator. */
static void expect_traits_to_act(enum constant space, struct omp_traits traits)
{
    const struct omp_trait *alignment = traits_find(&traits, KEY_ALIGNMENT);
    const struct omp_trait *pool = traits_find(&traits, KEY_POOL_SIZE);
    const struct omp_trait *fallback = traits_find(&traits, KEY_FALLBACK);
    const uintptr_t ending = fallback ? fallback->value : VALUE_DEFAULT_MEM_FB;
    struct allocator *equivalent = HERE(case_create_on(space, traits));

    for (size_t size = 100; size <= 300; size += 100) {
        if (!is_aligned(REQUIRE_SERVED(request(equivalent, size)), case_alignment_of(equivalent)))
            case_skip(
                "the trait does not act even through omp_init_allocator: see alignment.trait");
        struct block *block = EXPECT_SERVED(request(NULL_HANDLE, size),
                                            "a created allocator with those traits serves it");

        if (alignment)
            EXPECT_ALIGNED(block, alignment->value, "OMP_ALLOCATOR lists that alignment");
    }
    if (!pool)
        return;
    if (ending == VALUE_ABORT_FB)
        EXPECT_ABORT(request(NULL_HANDLE, pool->value + 64),
                     "OMP_ALLOCATOR lists a smaller pool and abort_fb");
    if (serves(equivalent, pool->value + 64) != (ending != VALUE_NULL_FB))
        case_skip("the traits do not act even through omp_init_allocator");
    if (ending == VALUE_NULL_FB)
        EXPECT_REFUSES(NULL_HANDLE, pool->value + 64,
                       "OMP_ALLOCATOR lists a smaller pool and null_fb");
    else
        EXPECT_SERVES(NULL_HANDLE, pool->value + 64,
                      "the fallback that OMP_ALLOCATOR lists has room");

    const size_t fraction = pool->value < GIB ? pool->value / 4 : MIB;

    if (serves(equivalent, fraction))
        EXPECT_SERVES(NULL_HANDLE, fraction, "a created allocator with those traits serves it");
}

/* TRAITS_CASE(name, rule, count) { return traits; } makes a case of each list that the body gives.
 */
#define TRAITS_CASE(name, rule_id, count)                                                        \
    static struct omp_traits name##_traits(unsigned point);                                      \
    static struct variable_value name##_value(struct case_row row)                               \
    {                                                                                            \
        return spell(SPACE_DEFAULT, name##_traits(row.number));                                  \
    }                                                                                            \
    CASE(name, .rule = (rule_id), .variable = name##_value, .rows = { TIMES((count)) }, PARSING) \
    {                                                                                            \
        expect_traits_to_act(SPACE_DEFAULT, name##_traits(row.number));                          \
    }                                                                                            \
    static struct omp_traits name##_traits(unsigned point)

TRAITS_CASE(one_trait, RULE_ENV_TRAITS, 4)
{
    const struct omp_traits traits =
        TRAITS(ALIGNMENT(4096), ALIGNMENT(128 * KIB), POOL(POOL_BYTES), NULL_FB);

    return TRAITS(traits.at[point]);
}

TRAITS_CASE(each_fallback, RULE_ENV_TRAITS, 4)
{
    const struct omp_traits traits = TRAITS(NULL_FB, DEFAULT_MEM_FB, ABORT_FB, NULL_FB);

    return TRAITS(POOL(point == 3 ? 4 * GIB + 4096 : POOL_BYTES), traits.at[point]);
}

TRAITS_CASE(every_order, RULE_ENV_TRAITS, 6)
{
    const struct omp_traits three = TRAITS(ALIGNMENT(2048), POOL(POOL_BYTES), NULL_FB);
    const unsigned first = point % 3, step = 1 + point / 3;

    return TRAITS(three.at[first], three.at[(first + step) % 3], three.at[(first + 2 * step) % 3]);
}

/* A trait that shows nothing itself must not hide those that do: it stands first, between or last.
 */
static struct omp_traits beside_visible_traits(unsigned side, unsigned position)
{
    struct omp_traits traits =
        TRAITS(NO_TRAIT, ALIGNMENT(2048), NO_TRAIT, POOL(POOL_BYTES), NULL_FB);

    traits.at[position == 2 ? 5 : 2 * position] = side_trait(side);
    return traits;
}

TRAITS_CASE(sync_hint_anywhere, RULE_ENV_TRAITS, 4 * 3)
{
    return beside_visible_traits(point / 3, point % 3);
}

TRAITS_CASE(access_anywhere, RULE_ENV_TRAITS, 4 * 3)
{
    return beside_visible_traits(4 + point / 3, point % 3);
}

TRAITS_CASE(pinned_anywhere, RULE_ENV_TRAITS, 2 * 3)
{
    return beside_visible_traits(8 + point / 3, point % 3);
}

TRAITS_CASE(partition_anywhere, RULE_ENV_TRAITS, 4 * 3)
{
    return beside_visible_traits(10 + point / 3, point % 3);
}

TRAITS_CASE(every_trait_at_once, RULE_ENV_TRAITS, 2)
{
    const struct omp_traits sides =
        TRAITS(side_trait(1), side_trait(4), side_trait(8), side_trait(10));

    if (point == 0)
        return TRAITS(sides.at[0], sides.at[1], sides.at[2], sides.at[3], ALIGNMENT(2048),
                      POOL(POOL_BYTES), NULL_FB);
    return TRAITS(NULL_FB, POOL(POOL_BYTES), sides.at[3], sides.at[2], sides.at[1], sides.at[0],
                  ALIGNMENT(2048));
}

static const struct omp_traits visible = { { ALIGNMENT(2048), POOL(POOL_BYTES), NULL_FB } };

static struct variable_value traits_on_a_space(struct case_row row)
{
    return spell(nth_space(1 + row.number), visible);
}

CASE(traits_on_other_spaces, .rule = RULE_ENV_TRAITS, .variable = traits_on_a_space,
     .rows = { TIMES(SPACE_COUNT - 1) }, WITH_HBW)
{
    expect_traits_to_act(nth_space(1 + row.number), visible);
}

static struct variable_value respelt_traits(unsigned point, bool upper)
{
    struct variable_value value = spell(SPACE_DEFAULT, visible);

    for (char *letter = value.text; point > 0 && upper && *letter; letter++)
        *letter = (char)toupper(*letter);
    return point > 0 && !upper ? value_of(" \t%s\t ", value.text) : value;
}

static void expect_traits_if_plain_spelling_works(unsigned point)
{
    if (point > 0)
        expect_traits_to_act(SPACE_DEFAULT, visible);
    else if (serves(NULL_HANDLE, POOL_BYTES + 64))
        case_skip_all("traits do not work even as they stand: see env.traits");
}

static struct variable_value upper_case_traits(struct case_row row)
{
    return respelt_traits(row.number, true);
}

CASE(letter_case_of_traits, .rule = RULE_ENV_CASE, .since = SPEC_5_1, .variable = upper_case_traits,
     .rows = { TIMES(2) }, PARSING)
{
    expect_traits_if_plain_spelling_works(row.number);
}

static struct variable_value padded_traits(struct case_row row)
{
    return respelt_traits(row.number, false);
}

CASE(blanks_around_traits, .rule = RULE_ENV_WHITESPACE, .since = SPEC_5_1,
     .variable = padded_traits, .rows = { TIMES(2) }, PARSING)
{
    expect_traits_if_plain_spelling_works(row.number);
}

static struct omp_traits fb_data_traits(unsigned point)
{
    const struct omp_trait data = { TRAIT_ALLOCATOR, KEY_FB_DATA, ALLOCATOR_DEFAULT + point };

    if (point % 3 == 0)
        return TRAITS(POOL(POOL_BYTES), ALLOCATOR_FB, data);
    return point % 3 == 1 ? TRAITS(data, ALLOCATOR_FB, POOL(POOL_BYTES))
                          : TRAITS(ALLOCATOR_FB, data, POOL(POOL_BYTES));
}

static struct variable_value fb_data_value(struct case_row row)
{
    return spell(SPACE_DEFAULT, fb_data_traits(row.number));
}

CASE(fb_data, .rule = RULE_ENV_FB_DATA, .variable = fb_data_value,
     .rows = { TIMES(PREDEFINED_COUNT) }, WITH_HBW)
{
    struct allocator *equivalent = HERE(case_create_on(SPACE_DEFAULT, fb_data_traits(row.number)));

    if (case_handle(get_default()) == case_handle(DEFAULT_MEM))
        case_skip("the subject does not take fb_data from the variable");
    REQUIRE_SERVES(equivalent, POOL_BYTES + 64);
    EXPECT_SERVES(NULL_HANDLE, POOL_BYTES + 64, "the predefined allocator in fb_data has room");
    if (ALLOCATOR_DEFAULT + row.number == ALLOCATOR_HIGH_BW)
        expect_source_like(equivalent, POOL_BYTES + 64);
}

static const struct {
    enum constant space;
    struct omp_traits traits;
} refusable[] = {
    { SPACE_HIGH_BW, { { NULL_FB } } },
    { SPACE_HIGH_BW, { { NO_TRAIT } } },
    { SPACE_LARGE_CAP, { { ALIGNMENT(64) } } },
    { SPACE_DEFAULT, { { PINNED } } },
    { SPACE_LOW_LAT, { { POOL(POOL_BYTES), NAMED(KEY_PARTITION, VALUE_INTERLEAVED) } } },
};

static struct variable_value refusable_value(struct case_row row)
{
    return spell(refusable[row.number].space, refusable[row.number].traits);
}

CASE(cannot_be_created, .rule = RULE_ENV_CANNOT_CREATE, .variable = refusable_value,
     .rows = { TIMES(COUNT_OF(refusable)) },
     .settings = ONLY(SETTING_NO_MEMKIND) | ONLY(SETTING_NO_HBW))
{
    struct allocator *first = get_default();

    if (try_create(refusable[row.number].space, refusable[row.number].traits))
        case_skip("omp_init_allocator refuses none of the values that were tried");
    /* For a bare space, its predefined allocator behaves as the one that is asked for. */
    if (row.number == 1 && case_handle(first) == case_constant(ALLOCATOR_HIGH_BW))
        case_skip("a bare space gives its predefined allocator");
    EXPECT_DEFAULT(DEFAULT_MEM,
                   "omp_init_allocator refuses the allocator that the variable describes");
    EXPECT_SERVES(NULL_HANDLE, MODEST, "the default allocator is omp_default_mem_alloc");
}
