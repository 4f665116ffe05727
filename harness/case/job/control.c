/*
 * Experiments that tell whether an answer proves what it seems to. They go past the steps, so
 * that they leave the journal and the default allocator as they are.
 */
#include "harness/case/job/trial.h"

#include "harness/base/number.h"
#include "harness/job/backend.h"
#include "harness/job/twin.h"

#include <string.h>
#include <sys/param.h>

static struct original as_original(const struct allocator *allocator)
{
    return (struct original){ trial.api, allocator->space, &allocator->traits };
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
    const unsigned mark =
        case_begin_control(RULE_FALLBACK_NULL, "the same allocator with null_fb goes wrong too");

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
    const struct omp_request request = alloc_request(64);

    if (!twin_serves(as_original(experiment->allocator), ROOMY_POOL, request) &&
        !twin_serves(as_original(experiment->allocator), 0, request))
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

static void look_for_reserve(void *argument)
{
    struct experiment *experiment = argument;

    experiment->doubt = twin_keeps_a_reserve(as_original(experiment->allocator)) ? "" : NULL;
}

bool control_finds_reserve(const struct allocator *pool)
{
    return conduct(look_for_reserve, (struct experiment){ .allocator = pool }) != NULL;
}

static void look_for_leaking_blocks(void *argument)
{
    enum { REQUESTS = 4096 };
    struct experiment *experiment = argument;
    const uintptr_t twin = twin_create(as_original(experiment->allocator), 0);
    if (twin == case_constant(ALLOCATOR_NULL))
        return;

    const struct holdings before = backend_holdings(trial.job->shim);
    for (int i = 0; i < REQUESTS; i++)
        omp_request_try(trial.api, alloc_request(KIB), twin);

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

        const enum room room = twin_room_for(as_original(at), pool_of(at), experiment->request);
        if (room == ROOM_TOO_SMALL) {
            experiment->doubt = "not even a new pool of that size serves the request";
        } else if (room != ROOM_NOT_AT_ISSUE) {
            experiment->doubt = room == ROOM_RESERVED ? "the subject's pools keep a reserve" : NULL;
            return;
        }
    }
}

static void ask_without_a_pool(void *argument)
{
    struct experiment *experiment = argument;

    if (!twin_serves(as_original(experiment->allocator), 0, experiment->request))
        experiment->doubt = "";
}

bool control_special_memory_refuses(const struct allocator *asked, struct omp_request request)
{
    const struct allocator *last = allocators_behind(asked);

    if (!last || trial.journal->watched || trial.journal->control[0])
        return false;
    while (last->created && allocators_next(last))
        last = allocators_next(last);
    return last->created &&
           (last->space != SPACE_DEFAULT ||
            traits_value(&last->traits, KEY_PINNED, VALUE_FALSE) == VALUE_TRUE) &&
           conduct(ask_without_a_pool, (struct experiment){ last, request, NULL }) != NULL;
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
