/* The circumstances that every case is repeated in, as far as it allows. */
#include "harness/case/job/trial.h"

#include "harness/base/number.h"

enum { VALGRIND_THINNING = 13 };

static const struct variation variations[] = {
    { 0, SPACE_DEFAULT, { { NO_TRAIT } } },
    { VARY_SOURCE, SPACE_HIGH_BW, { { NO_TRAIT } } },
    { VARY_SOURCE, SPACE_LARGE_CAP, { { NO_TRAIT } } },
    { VARY_SOURCE, SPACE_LOW_LAT, { { NO_TRAIT } } },
    { VARY_SOURCE, SPACE_CONST, { { NO_TRAIT } } },
    { VARY_SOURCE, SPACE_DEFAULT, { { PARTITION(VALUE_NEAREST) } } },
    { VARY_SOURCE, SPACE_DEFAULT, { { PARTITION(VALUE_BLOCKED) } } },
    { VARY_SOURCE, SPACE_DEFAULT, { { PARTITION(VALUE_INTERLEAVED) } } },
    { VARY_SOURCE, SPACE_HIGH_BW, { { PARTITION(VALUE_INTERLEAVED) } } },
    { VARY_TRAITS, SPACE_DEFAULT, { { ALIGNMENT(128) } } },
    { VARY_TRAITS, SPACE_DEFAULT, { { ALIGNMENT(8192) } } },
    { VARY_TRAITS, SPACE_DEFAULT, { { SYNC_HINT(VALUE_UNCONTENDED) } } },
    { VARY_TRAITS,
      SPACE_DEFAULT,
      { { SYNC_HINT(VALUE_CONTENDED),
          ALIGNMENT(64),
          ACCESS(VALUE_ALL),
          NAMED(KEY_PINNED, VALUE_FALSE),
          PARTITION(VALUE_ENVIRONMENT),
          POOL(64 * MIB),
          DEFAULT_MEM_FB,
          { TRAIT_ALLOCATOR, KEY_FB_DATA, ALLOCATOR_DEFAULT } } } },
    { VARY_TRAITS,
      SPACE_DEFAULT,
      { { NAMED(KEY_TARGET_ACCESS, VALUE_MULTIPLE), NAMED(KEY_ATOMIC_SCOPE, VALUE_ALL),
          NUMBER(KEY_PART_SIZE, 8192), ACCESS(VALUE_MEMSPACE) } } },
    { VARY_SCOPE, SPACE_DEFAULT, { { SYNC_HINT(VALUE_SERIALIZED) } } },
    { VARY_SCOPE, SPACE_DEFAULT, { { SYNC_HINT(VALUE_PRIVATE) } } },
    { VARY_SCOPE, SPACE_DEFAULT, { { ACCESS(VALUE_CGROUP) } } },
    { VARY_SCOPE, SPACE_DEFAULT, { { ACCESS(VALUE_PTEAM) } } },
    { VARY_SCOPE, SPACE_DEFAULT, { { ACCESS(VALUE_THREAD) } } },
    { VARY_SOURCE | VARY_TRAITS | VARY_SCOPE,
      SPACE_HIGH_BW,
      { { SYNC_HINT(VALUE_PRIVATE), ALIGNMENT(512), ACCESS(VALUE_THREAD),
          PARTITION(VALUE_NEAREST) } } },
    { VARY_HISTORY, SPACE_DEFAULT, { { NO_TRAIT } } },
    { VARY_HANDLE, SPACE_DEFAULT, { { NO_TRAIT } } },
    { VARY_SOURCE, SPACE_DEFAULT, { { PINNED } } },
    { VARY_SOURCE, SPACE_HIGH_BW, { { PINNED } } },
    { VARY_SOURCE | VARY_TRAITS,
      SPACE_DEFAULT,
      { { PINNED, ALIGNMENT(256), PARTITION(VALUE_INTERLEAVED) } } },
    { VARY_WORKER, SPACE_DEFAULT, { { NO_TRAIT } } },
    { VARY_TRAITS, SPACE_DEFAULT, { { POOL(8 * GIB) } } },
    { VARY_LEADER, SPACE_DEFAULT, { { NO_TRAIT } } },
    { VARY_NESTING, SPACE_DEFAULT, { { NO_TRAIT } } },
    { VARY_POSIX, SPACE_DEFAULT, { { NO_TRAIT } } },
};

static bool is_possible(const struct variation *variation)
{
    if (variation->needs & ~trial.test->vary)
        return false;
    if (trial.job->setting == SETTING_NO_HBW && variation->needs != 0 &&
        variation->space != SPACE_HIGH_BW && variation->space != SPACE_LARGE_CAP)
        return false;
    return !traits_find(&variation->traits, KEY_TARGET_ACCESS) || case_level() >= SPEC_6_0;
}

static bool survives_thinning(unsigned variation, unsigned row)
{
    const unsigned thin = trial.test->vary_one_in ? trial.test->vary_one_in : 1;
    const unsigned routine = case_routine() - ROUTINE_ALLOC;
    /* omp_free stands between omp_alloc and the other four, and would leave a residue unused. */
    const unsigned turn = variation + row + (routine > 0 ? routine - 1 : 0);

    if (case_under_valgrind() && trial.test->variable)
        return false;
    if (trial.journal->assignment.options.thorough)
        return true;
    if (!case_under_valgrind())
        return variation == 0 || turn % thin == 0;
    return (variation == 0 && row < 3) || turn % (thin * VALGRIND_THINNING) == 0;
}

unsigned variation_next_trial(unsigned from)
{
    const unsigned rows = case_row_count(trial.test);

    for (unsigned number = from; number < COUNT_OF(variations) * rows; number++)
        if (survives_thinning(number / rows, number % rows) &&
            is_possible(&variations[number / rows]))
            return number;
    return NO_TRIAL;
}

void variation_select(unsigned trial_number)
{
    trial.variation = &variations[trial_number / case_row_count(trial.test)];
    trial.row = trial_number % case_row_count(trial.test);
    trial.journal->variation = trial_number / case_row_count(trial.test);
    trial.journal->involved = 0;
}

struct allocator *case_create(struct omp_traits traits)
{
    const struct variation *variation = trial.variation;
    struct allocator *allocator;

    for (size_t i = 0; i < TRAITS_MAX; i++)
        traits_add(&traits, variation->traits.at[i]);
    allocator = case_create_on(variation->space, traits);
    if (variation->needs & VARY_HISTORY && !allocator->may_abort &&
        case_request(allocator, (size_t)1 << 62))
        case_skip("a request for 2^62 bytes did not fail");
    return allocator;
}

/* A null handle that does not stand for the default allocator at all has a rule of its own. */
void variation_check_controls(void)
{
    if (!(trial.variation->needs & VARY_HANDLE))
        return;

    const unsigned mark = case_begin_unlogged();
    struct allocator *tiny = case_create_on(SPACE_DEFAULT, TRAITS(POOL(64), NULL_FB));

    if (case_request(tiny, 128))
        case_blocked(RULE_ALLOC_NULL_ALLOCATOR,
                     "the null handle does not stand for the default allocator");
    allocators_restore_default();
    case_destroy(tiny);
    case_end_unlogged(mark);
}
