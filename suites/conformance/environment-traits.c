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
    struct allocator *equivalent = create_on_from(space, traits);

    for (size_t size = 100; size <= 300; size += 100) {
        case_begin_control(RULE_FALLBACK_ONLY_ON_FAILURE,
                           "a created allocator with those traits does not serve");
        struct block *control = REQUIRE_SERVED(request(equivalent, size));

        case_end_control(case_begin_unlogged()); /* The block stays, and so does its step. */
        if (!is_aligned(control, case_alignment_of(equivalent)))
            case_blocked(RULE_ALIGNMENT_TRAIT,
                         "the trait does not act even through omp_init_allocator");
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

static const struct omp_trait single_traits[] = { ALIGNMENT(4096), ALIGNMENT(128 * KIB),
                                                  POOL(POOL_BYTES), NULL_FB };

static struct variable_value one_trait_value(struct case_row row)
{
    return spell(SPACE_DEFAULT, TRAITS(ROW(single_traits)));
}

/* A single trait in OMP_ALLOCATOR acts on the default allocator. */
CASE(one_trait, .rule = RULE_ENV_TRAITS, .rows = { EACH(single_traits) },
     .variable = one_trait_value, PARSING)
{
    expect_traits_to_act(SPACE_DEFAULT, TRAITS(ROW(single_traits)));
}

static const struct omp_traits pools_with_fallbacks[] = {
    { { POOL(POOL_BYTES), NULL_FB } },
    { { POOL(POOL_BYTES), DEFAULT_MEM_FB } },
    { { POOL(POOL_BYTES), ABORT_FB } },
    { { POOL(4 * GIB + 4096), NULL_FB } },
};

static struct variable_value each_fallback_value(struct case_row row)
{
    return spell(SPACE_DEFAULT, ROW(pools_with_fallbacks));
}

/* The fallback in OMP_ALLOCATOR decides what happens to a request that exceeds the listed pool. */
CASE(each_fallback, .rule = RULE_ENV_TRAITS, .rows = { EACH(pools_with_fallbacks) },
     .variable = each_fallback_value, PARSING)
{
    expect_traits_to_act(SPACE_DEFAULT, ROW(pools_with_fallbacks));
}

static const struct omp_traits orders[] = {
    { { ALIGNMENT(2048), POOL(POOL_BYTES), NULL_FB } },
    { { POOL(POOL_BYTES), NULL_FB, ALIGNMENT(2048) } },
    { { NULL_FB, ALIGNMENT(2048), POOL(POOL_BYTES) } },
    { { ALIGNMENT(2048), NULL_FB, POOL(POOL_BYTES) } },
    { { POOL(POOL_BYTES), ALIGNMENT(2048), NULL_FB } },
    { { NULL_FB, POOL(POOL_BYTES), ALIGNMENT(2048) } },
};

static struct variable_value every_order_value(struct case_row row)
{
    return spell(SPACE_DEFAULT, ROW(orders));
}

/* The traits in OMP_ALLOCATOR act in whatever order they are listed. */
CASE(every_order, .rule = RULE_ENV_TRAITS, .rows = { EACH(orders) }, .variable = every_order_value,
     PARSING)
{
    expect_traits_to_act(SPACE_DEFAULT, ROW(orders));
}

enum position { FIRST, BETWEEN, LAST };
/* A trait that shows nothing itself must not hide those that do, wherever it stands. */
static const enum position positions[] = { FIRST, BETWEEN, LAST };

static struct omp_traits among_visible_traits(struct omp_trait trait, enum position position)
{
    if (position == FIRST)
        return TRAITS(trait, ALIGNMENT(2048), POOL(POOL_BYTES), NULL_FB);
    if (position == BETWEEN)
        return TRAITS(ALIGNMENT(2048), trait, POOL(POOL_BYTES), NULL_FB);
    return TRAITS(ALIGNMENT(2048), POOL(POOL_BYTES), NULL_FB, trait);
}

static const struct omp_trait sync_hints[] = { EVERY_SYNC_HINT };

static struct variable_value sync_hint_anywhere_value(struct case_row row)
{
    return spell(SPACE_DEFAULT, among_visible_traits(ROW(sync_hints), ROW(positions)));
}

/* The other traits in OMP_ALLOCATOR act beside any value of sync_hint. */
CASE(sync_hint_anywhere, .rule = RULE_ENV_TRAITS, .rows = { EACH(sync_hints), EACH(positions) },
     .variable = sync_hint_anywhere_value, PARSING)
{
    expect_traits_to_act(SPACE_DEFAULT, among_visible_traits(ROW(sync_hints), ROW(positions)));
}

static const struct omp_trait accesses[] = { EVERY_ACCESS };

static struct variable_value access_anywhere_value(struct case_row row)
{
    return spell(SPACE_DEFAULT, among_visible_traits(ROW(accesses), ROW(positions)));
}

/* The other traits in OMP_ALLOCATOR act beside any value of access. */
CASE(access_anywhere, .rule = RULE_ENV_TRAITS, .rows = { EACH(accesses), EACH(positions) },
     .variable = access_anywhere_value, PARSING)
{
    expect_traits_to_act(SPACE_DEFAULT, among_visible_traits(ROW(accesses), ROW(positions)));
}

static const struct omp_trait pinnings[] = { EVERY_PINNING };

static struct variable_value pinned_anywhere_value(struct case_row row)
{
    return spell(SPACE_DEFAULT, among_visible_traits(ROW(pinnings), ROW(positions)));
}

/* The other traits in OMP_ALLOCATOR act beside either value of pinned. */
CASE(pinned_anywhere, .rule = RULE_ENV_TRAITS, .rows = { EACH(pinnings), EACH(positions) },
     .variable = pinned_anywhere_value, PARSING)
{
    expect_traits_to_act(SPACE_DEFAULT, among_visible_traits(ROW(pinnings), ROW(positions)));
}

static const struct omp_trait partitions[] = { EVERY_PARTITION };

static struct variable_value partition_anywhere_value(struct case_row row)
{
    return spell(SPACE_DEFAULT, among_visible_traits(ROW(partitions), ROW(positions)));
}

/* The other traits in OMP_ALLOCATOR act beside any value of partition. */
CASE(partition_anywhere, .rule = RULE_ENV_TRAITS, .rows = { EACH(partitions), EACH(positions) },
     .variable = partition_anywhere_value, PARSING)
{
    expect_traits_to_act(SPACE_DEFAULT, among_visible_traits(ROW(partitions), ROW(positions)));
}

static const struct omp_traits long_lists[] = {
    { { SYNC_HINT(VALUE_UNCONTENDED), ACCESS(VALUE_ALL), NOT_PINNED, PARTITION(VALUE_ENVIRONMENT),
        ALIGNMENT(2048), POOL(POOL_BYTES), NULL_FB } },
    { { NULL_FB, POOL(POOL_BYTES), PARTITION(VALUE_ENVIRONMENT), NOT_PINNED, ACCESS(VALUE_ALL),
        SYNC_HINT(VALUE_UNCONTENDED), ALIGNMENT(2048) } },
};

static struct variable_value every_trait_at_once_value(struct case_row row)
{
    return spell(SPACE_DEFAULT, ROW(long_lists));
}

/* The traits in OMP_ALLOCATOR act when it lists seven of them. */
CASE(every_trait_at_once, .rule = RULE_ENV_TRAITS, .rows = { EACH(long_lists) },
     .variable = every_trait_at_once_value, PARSING)
{
    expect_traits_to_act(SPACE_DEFAULT, ROW(long_lists));
}

static const struct omp_traits visible = { { ALIGNMENT(2048), POOL(POOL_BYTES), NULL_FB } };

static const enum constant other_spaces[] = { SPACE_LARGE_CAP, SPACE_CONST, SPACE_HIGH_BW,
                                              SPACE_LOW_LAT };

static struct variable_value traits_on_a_space(struct case_row row)
{
    return spell(ROW(other_spaces), visible);
}

/* The traits in OMP_ALLOCATOR act on every other space too. */
CASE(traits_on_other_spaces, .rule = RULE_ENV_TRAITS, .rows = { EACH(other_spaces) },
     .variable = traits_on_a_space, WITH_HBW)
{
    expect_traits_to_act(ROW(other_spaces), visible);
}

/* The first row is the control: the same list as the specification spells it. */
static const bool respelt[] = { false, true };

static void expect_traits_if_plain_spelling_works(bool is_respelt)
{
    if (is_respelt)
        expect_traits_to_act(SPACE_DEFAULT, visible);
    else if (serves(NULL_HANDLE, POOL_BYTES + 64))
        case_blocked_all(RULE_ENV_TRAITS, "traits do not work even as they stand");
}

static struct variable_value upper_case_traits(struct case_row row)
{
    struct variable_value value = spell(SPACE_DEFAULT, visible);

    for (char *letter = value.text; ROW(respelt) && *letter; letter++)
        *letter = (char)toupper(*letter);
    return value;
}

/* A list of traits in OMP_ALLOCATOR may be written in capitals. */
CASE(letter_case_of_traits, .rule = RULE_ENV_CASE, .rows = { EACH(respelt) }, .since = SPEC_5_1,
     .variable = upper_case_traits, PARSING)
{
    expect_traits_if_plain_spelling_works(ROW(respelt));
}

static struct variable_value padded_traits(struct case_row row)
{
    const struct variable_value value = spell(SPACE_DEFAULT, visible);

    return ROW(respelt) ? value_of(" \t%s\t ", value.text) : value;
}

/* A list of traits in OMP_ALLOCATOR may have blanks before and after it. */
CASE(blanks_around_traits, .rule = RULE_ENV_WHITESPACE, .rows = { EACH(respelt) },
     .since = SPEC_5_1, .variable = padded_traits, PARSING)
{
    expect_traits_if_plain_spelling_works(ROW(respelt));
}

static const struct omp_traits fb_data_lists[] = {
    { { POOL(POOL_BYTES), ALLOCATOR_FB, PREDEFINED_FB_DATA(ALLOCATOR_DEFAULT) } },
    { { PREDEFINED_FB_DATA(ALLOCATOR_LARGE_CAP), ALLOCATOR_FB, POOL(POOL_BYTES) } },
    { { ALLOCATOR_FB, PREDEFINED_FB_DATA(ALLOCATOR_CONST), POOL(POOL_BYTES) } },
    { { POOL(POOL_BYTES), ALLOCATOR_FB, PREDEFINED_FB_DATA(ALLOCATOR_HIGH_BW) } },
    { { PREDEFINED_FB_DATA(ALLOCATOR_LOW_LAT), ALLOCATOR_FB, POOL(POOL_BYTES) } },
    { { ALLOCATOR_FB, PREDEFINED_FB_DATA(ALLOCATOR_CGROUP), POOL(POOL_BYTES) } },
    { { POOL(POOL_BYTES), ALLOCATOR_FB, PREDEFINED_FB_DATA(ALLOCATOR_PTEAM) } },
    { { PREDEFINED_FB_DATA(ALLOCATOR_THREAD), ALLOCATOR_FB, POOL(POOL_BYTES) } },
};

static struct variable_value fb_data_value(struct case_row row)
{
    return spell(SPACE_DEFAULT, ROW(fb_data_lists));
}

/* The allocator that OMP_ALLOCATOR gives as fb_data serves what the pool cannot. */
CASE(fb_data, .rule = RULE_ENV_FB_DATA, .rows = { EACH(fb_data_lists) }, .variable = fb_data_value,
     WITH_HBW, .reproducer = "variable_with_fb_data.c")
{
    struct allocator *equivalent = create_on_from(SPACE_DEFAULT, ROW(fb_data_lists));

    EXPECT(case_handle(get_default()) != case_handle(DEFAULT_MEM),
           "the default allocator is the one that OMP_ALLOCATOR describes, since "
           "omp_init_allocator takes those traits",
           "omp_default_mem_alloc");
    REQUIRE_SERVES(equivalent, POOL_BYTES + 64);
    EXPECT_SERVES(NULL_HANDLE, POOL_BYTES + 64, "the predefined allocator in fb_data has room");
    if (traits_find(&ROW(fb_data_lists), KEY_FB_DATA)->value == ALLOCATOR_HIGH_BW)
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
    { SPACE_LOW_LAT, { { POOL(POOL_BYTES), PARTITION(VALUE_INTERLEAVED) } } },
};

static struct variable_value refusable_value(struct case_row row)
{
    return spell(ROW(refusable).space, ROW(refusable).traits);
}

/* If the allocator in OMP_ALLOCATOR cannot be created, the default is omp_default_mem_alloc. */
CASE(cannot_be_created, .rule = RULE_ENV_CANNOT_CREATE, .rows = { EACH(refusable) },
     .variable = refusable_value, .settings = ONLY(SETTING_NO_MEMKIND) | ONLY(SETTING_NO_HBW))
{
    struct allocator *first = get_default();
    const bool bare_space = ROW(refusable).traits.at[0].form == TRAIT_ABSENT;

    if (try_create(ROW(refusable).space, ROW(refusable).traits))
        case_skip("omp_init_allocator refuses none of the values that were tried");
    /* For a bare space, its predefined allocator behaves as the one that is asked for. */
    if (bare_space && case_handle(first) == case_constant(ALLOCATOR_HIGH_BW))
        case_skip("a bare space gives its predefined allocator");
    EXPECT_DEFAULT(DEFAULT_MEM,
                   "omp_init_allocator refuses the allocator that the variable describes");
    EXPECT_SERVES(NULL_HANDLE, MODEST, "the default allocator is omp_default_mem_alloc");
}
