/*
 * Experiments that tell whether an answer proves what it seems to. They go past the steps, so
 * that they leave the journal and the default allocator as they are.
 */
#include "harness/case/job/trial.h"

#include "harness/base/number.h"
#include "harness/job/backend.h"

#include <string.h>
#include <sys/param.h>

#define ROOMY_POOL (16 * MIB)

/* A twin with null_fb, and with that pool; 0 for none. Returns the null handle if it is refused. */
static uintptr_t create_plain_twin(const struct allocator *allocator, size_t pool)
{
    struct raw_trait raw[TRAITS_MAX + 2] = { { (int)case_constant(KEY_FALLBACK),
                                               case_constant(VALUE_NULL_FB) },
                                             { (int)case_constant(KEY_POOL_SIZE), pool } };
    int count = pool > 0 ? 2 : 1;

    for (const struct omp_trait *trait = allocator->traits.at;
         trait < allocator->traits.at + TRAITS_MAX; trait++)
        if (trait->form != TRAIT_ABSENT && !trait_says_default(trait) &&
            trait->key != KEY_FALLBACK && trait->key != KEY_FB_DATA && trait->key != KEY_POOL_SIZE)
            raw[count++] = allocators_raw_trait(*trait);
    return trial.api->omp_init_allocator(case_constant(allocator->space), count, raw);
}

static bool serves(uintptr_t handle, struct omp_request request)
{
    void *block =
        omp_request_make(trial.api, &request, handle, NULL, case_constant(ALLOCATOR_NULL));

    if (block != NULL)
        trial.api->omp_free(block, handle);
    return block != NULL;
}

static bool serves_bytes(uintptr_t handle, size_t size)
{
    return serves(handle, (struct omp_request){ .routine = ROUTINE_ALLOC, .size = size });
}

static bool twin_serves(const struct allocator *allocator, size_t pool, struct omp_request request)
{
    const uintptr_t twin = create_plain_twin(allocator, pool);
    if (twin == case_constant(ALLOCATOR_NULL))
        return false;

    const bool served = serves(twin, request);
    trial.api->omp_destroy_allocator(twin);
    return served;
}

struct experiment {
    const struct allocator *allocator;
    struct omp_request request;
    const char *doubt; /* The outcome, or NULL. */
};

static const char *conduct(case_body *body, struct experiment experiment)
{
    const struct journal_step call = trial.journal->call;
    const enum step_kind check = trial.journal->check.kind;
    const unsigned mark = case_begin_control(RULE_FALLBACK_NULL, "a twin with null_fb goes wrong");

    trial.journal->check.kind = STEP_OTHER;
    call_subject_unrecorded(body, &experiment);
    case_end_control(mark);
    trial.journal->call = call;
    trial.journal->check.kind = check;
    return experiment.doubt;
}

static void try_to_be_served(void *argument)
{
    struct experiment *experiment = argument;
    const struct omp_request request = { .routine = ROUTINE_ALLOC, .size = 64 };

    if (!twin_serves(experiment->allocator, ROOMY_POOL, request) &&
        !twin_serves(experiment->allocator, 0, request))
        experiment->doubt = "such an allocator was never seen to serve";
}

void control_require_service(const struct allocator *asked)
{
    static struct allocator proved;
    const struct allocator *last = allocators_behind(asked);

    while (last && last->created && allocators_next(last) && allocators_next(last)->created)
        last = allocators_next(last);
    if (!last || !last->created || trial.journal->control[0] ||
        (proved.created && proved.space == last->space &&
         memcmp(&proved.traits, &last->traits, sizeof last->traits) == 0))
        return;

    const char *doubt = conduct(try_to_be_served, (struct experiment){ .allocator = last });
    if (doubt)
        case_blocked(RULE_FALLBACK_ONLY_ON_FAILURE, doubt);
    proved = *last;
}

static size_t largest_fit(uintptr_t pool)
{
    size_t fits = 0;

    for (size_t too_much = ROOMY_POOL + 1; too_much - fits > 1;) {
        const size_t size = (fits + too_much) / 2;

        *(serves_bytes(pool, size) ? &fits : &too_much) = size;
    }
    return fits;
}

static void use_many_sizes(uintptr_t pool, unsigned rounds)
{
    for (unsigned round = 0; round < rounds; round++) {
        for (size_t size = 1; size <= 64 * KIB; size += 1 + size / 4) {
            void *blocks[8];

            for (size_t i = 0; i < COUNT_OF(blocks); i++)
                blocks[i] = trial.api->omp_alloc(size, pool);
            for (size_t i = 0; i < COUNT_OF(blocks); i++)
                if (blocks[i] != NULL)
                    trial.api->omp_free(blocks[i], pool);
        }
    }
}

/* A reserve is room that use takes from a pool once. A flaw is a loss that grows. */
static bool keeps_a_reserve(const struct allocator *allocator)
{
    const uintptr_t pool = create_plain_twin(allocator, ROOMY_POOL);
    if (pool == case_constant(ALLOCATOR_NULL))
        return false;

    const size_t fresh = largest_fit(pool);
    use_many_sizes(pool, 16);
    const size_t used = largest_fit(pool);
    use_many_sizes(pool, 16);
    const bool is_bounded = used > 0 && used < fresh && largest_fit(pool) >= used;

    trial.api->omp_destroy_allocator(pool);
    return is_bounded;
}

static void look_for_reserve(void *argument)
{
    struct experiment *experiment = argument;

    experiment->doubt = keeps_a_reserve(experiment->allocator) ? "" : NULL;
}

bool control_finds_reserve(const struct allocator *pool)
{
    return conduct(look_for_reserve, (struct experiment){ .allocator = pool }) != NULL;
}

static void look_for_leaking_blocks(void *argument)
{
    enum { REQUESTS = 4096 };
    struct experiment *experiment = argument;
    const uintptr_t twin = create_plain_twin(experiment->allocator, 0);
    if (twin == case_constant(ALLOCATOR_NULL))
        return;

    const struct holdings before = backend_holdings(trial.job->shim);
    for (int i = 0; i < REQUESTS; i++)
        serves_bytes(twin, KIB);

    const struct holdings after = backend_holdings(trial.job->shim);
    if (after.blocks > before.blocks + REQUESTS / 2 ||
        after.bytes > before.bytes + REQUESTS / 2 * KIB)
        experiment->doubt = "";
    trial.api->omp_destroy_allocator(twin);
}

bool control_finds_leaking_blocks(void)
{
    const struct allocator varied = { .space = trial.variation->space,
                                      .traits = trial.variation->traits };

    return conduct(look_for_leaking_blocks, (struct experiment){ .allocator = &varied }) != NULL;
}

static size_t pool_of(const struct allocator *allocator)
{
    const size_t pool = traits_value(&allocator->traits, KEY_POOL_SIZE, SIZE_MAX);

    return pool == SIZE_MAX ? 0 : pool;
}

static void doubt_the_room(void *argument)
{
    struct experiment *experiment = argument;
    const size_t size = omp_request_bytes(&experiment->request);

    for (const struct allocator *at = experiment->allocator; at; at = allocators_next(at)) {
        if (!at->created || pool_of(at) == 0) {
            experiment->doubt = NULL; /* Its answer does not depend on a pool's room. */
            return;
        }
        if (pool_of(at) < size)
            continue;
        if (!twin_serves(at, pool_of(at), experiment->request)) {
            if (twin_serves(at, 0, experiment->request))
                experiment->doubt = "not even a new pool of that size serves the request";
        } else {
            experiment->doubt = keeps_a_reserve(at) ? "the subject's pools keep a reserve" : NULL;
            return;
        }
    }
}

void control_require_room(const struct allocator *asked, struct omp_request request)
{
    const struct allocator *first = allocators_behind(asked);

    /* These rules are about what a new pool serves, so no new pool can be their control. */
    const bool judges_new_pools =
        trial.test->rule == RULE_POOL_USABLE || trial.test->rule == RULE_INIT_INDEPENDENT;

    if (!first || !first->created || judges_new_pools || trial.journal->watched ||
        trial.journal->control[0])
        return;

    const char *doubt = conduct(doubt_the_room, (struct experiment){ first, request, NULL });
    if (doubt)
        case_skip("%s, so no room is promised", doubt);
}
