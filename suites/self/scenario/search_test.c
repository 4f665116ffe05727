/* The generator and the shrinker, with no subject. */
#include "harness/base/number.h"
#include "harness/scenario/format/format.h"
#include "harness/scenario/generator/generate.h"
#include "harness/scenario/legality.h"
#include "harness/scenario/search/shrink.h"
#include "harness/scenario/search/triage.h"
#include "harness/shared/random.h"
#include "suites/self/unit.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static struct generation offering(enum spec_level level)
{
    struct generation generation = { .seed = 7, .setting = SETTING_HBW, .level = level };

    for (enum routine routine = 0; routine < ROUTINE_COUNT; routine++)
        generation.has[routine] = routine_since(routine) <= level;
    return generation;
}

#define ROUTINE_BIT(routine) (1U << (ACTION_COUNT + (routine)))

static unsigned actions_used(enum spec_level level)
{
    const struct generation generation = offering(level);
    unsigned used = 0;

    for (uint64_t number = 0; number < 1000; number++) {
        struct scenario scenario = scenario_generate(&generation, number);
        struct scenario completed = scenario_completed(&scenario);

        CU_ASSERT_EQUAL(completed.count, scenario.count);
        for (const struct scenario_step *step = scenario.steps;
             step < scenario.steps + scenario.count; step++)
            used |= 1U << step->action |
                    (step->action == ACTION_REQUEST ? ROUTINE_BIT(step->args.routine) : 0);
        scenario_free(&completed);
        scenario_free(&scenario);
    }
    return used;
}

UNIT_TEST(uses_every_step_that_the_subject_offers_and_no_other)
{
    /* Only a sweep drains caches. */
    const unsigned steps = ((1U << ACTION_COUNT) - 1) & ~(1U << ACTION_DRAIN);
    const unsigned of_5_0 = steps | ROUTINE_BIT(ROUTINE_ALLOC);
    const unsigned of_5_1 = ROUTINE_BIT(ROUTINE_ALIGNED_ALLOC) | ROUTINE_BIT(ROUTINE_CALLOC) |
                            ROUTINE_BIT(ROUTINE_ALIGNED_CALLOC) | ROUTINE_BIT(ROUTINE_REALLOC);

    CU_ASSERT_EQUAL(actions_used(SPEC_6_0), of_5_0 | of_5_1);
    CU_ASSERT_EQUAL(actions_used(SPEC_5_0), of_5_0);
}

static uint64_t digest_of(const struct generation *generation, uint64_t number)
{
    struct scenario scenario = scenario_generate(generation, number);
    struct text text = { 0 };
    uint64_t digest = 0;

    scenario_print(&text, &scenario, NULL);
    for (size_t i = 0; i < text.length; i++)
        digest = random_mix(digest + (unsigned char)text.bytes[i]);
    text_free(&text);
    scenario_free(&scenario);
    return digest;
}

UNIT_TEST(a_scenario_depends_on_its_seed_and_number_alone)
{
    struct generation generation = offering(SPEC_6_0);
    uint64_t forwards = 0;
    uint64_t backwards = 0;
    uint64_t reseeded = 0;

    for (uint64_t number = 0; number < 500; number++)
        forwards += digest_of(&generation, number);
    for (uint64_t number = 500; number-- > 0;)
        backwards += digest_of(&generation, number);
    generation.seed++;
    for (uint64_t number = 0; number < 500; number++)
        reseeded += digest_of(&generation, number);
    CU_ASSERT_EQUAL(forwards, 0x70e381f1dfe15939); /* As the first release has it. */
    CU_ASSERT_EQUAL(forwards, backwards);
    CU_ASSERT_NOT_EQUAL(forwards, reseeded);
}

UNIT_TEST(heavy_scenarios_conform_and_have_crowds_and_megabytes)
{
    struct generation generation = offering(SPEC_6_0);
    bool has_crowd = false, has_megabytes = false;

    generation.may_be_heavy = true;
    for (uint64_t number = 0; number < 1000; number++) {
        struct scenario scenario = scenario_generate(&generation, number);
        struct scenario completed = scenario_completed(&scenario);

        CU_ASSERT_EQUAL(completed.count, scenario.count);
        for (size_t i = 0; i < scenario.count; i++) {
            has_crowd |= scenario.steps[i].block > 900;
            has_megabytes |= scenario.steps[i].args.size / MIB == 7;
        }
        scenario_free(&completed);
        scenario_free(&scenario);
    }
    CU_ASSERT(has_crowd && has_megabytes);
}

/* Stands for a defect: resizing a block of a pinned allocator. */
static bool resizes_pinned(const struct scenario *scenario, void *context)
{
    bool pinned[ALLOCATOR_SLOTS] = { false };
    bool from_pinned[BLOCK_SLOTS] = { false };

    (void)context;
    for (const struct scenario_step *step = scenario->steps;
         step < scenario->steps + scenario->count; step++) {
        if (step->action == ACTION_CREATE)
            pinned[step->allocator] =
                traits_value(&step->recipe.traits, KEY_PINNED, 0) == VALUE_TRUE;
        if (step->args.routine == ROUTINE_REALLOC && from_pinned[step->source])
            return true;
        if (step->action == ACTION_REQUEST)
            from_pinned[step->block] = pinned[step->allocator];
    }
    return false;
}

UNIT_TEST(shrinks_to_what_the_failure_needs)
{
    const struct generation generation = offering(SPEC_6_0);
    unsigned shrunk = 0;

    for (uint64_t number = 0; shrunk < 12; number++) {
        struct scenario scenario = scenario_generate(&generation, number);

        if (resizes_pinned(&scenario, NULL)) {
            CU_ASSERT(scenario_shrink(&scenario, resizes_pinned, NULL, INFINITY));
            scenario_rename(&scenario);
            CU_ASSERT(resizes_pinned(&scenario, NULL));
            CU_ASSERT_EQUAL(scenario.count, 3);
            CU_ASSERT_EQUAL(traits_count(&scenario.steps[0].recipe.traits), 1);
            CU_ASSERT_EQUAL(scenario.steps[0].allocator, SLOT_FIRST_CREATED);
            CU_ASSERT(!scenario.limits_hbw);
            shrunk++;
        }
        scenario_free(&scenario);
    }
}

static bool always(const struct scenario *scenario, void *context)
{
    (void)scenario, (void)context;
    return true;
}

UNIT_TEST(shrinking_stops_at_the_deadline)
{
    const struct generation generation = offering(SPEC_6_0);
    struct scenario scenario = scenario_generate(&generation, 0);
    const size_t count = scenario.count;

    CU_ASSERT(!scenario_shrink(&scenario, always, NULL, 0));
    CU_ASSERT_EQUAL(scenario.count, count);
    scenario_free(&scenario);
}

/* fuzz --first stops at a failure. */
UNIT_TEST(an_undecided_leak_is_no_failure)
{
    struct unique_failure found[] = {
        { .finding.violation = { .symptom = SYMPTOM_LEAK, .undecided = true } },
        { .finding.violation = { .symptom = SYMPTOM_LEAK } },
    };

    CU_ASSERT_FALSE(triage_has_failure(&(struct triage){ .failures = found, .failure_count = 1 }));
    CU_ASSERT(triage_has_failure(&(struct triage){ .failures = found, .failure_count = 2 }));
}
