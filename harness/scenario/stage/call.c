/* What every call has in common: the way into the subject and out of it. */
#include "harness/scenario/stage/call.h"

#include <string.h>
#include <valgrind/valgrind.h>

void stage_lock(struct stage *stage)
{
    if (stage->model.concurrent)
        pthread_mutex_lock(&stage->lock);
}

void stage_unlock(struct stage *stage)
{
    if (objections_are_fatal(&stage->report->objections))
        worker_finish();
    if (stage->model.concurrent)
        pthread_mutex_unlock(&stage->lock);
}

void actor_note(struct actor *actor, size_t index, const char *rule)
{
    struct activity *activity = activity_of(actor);

    activity->state = BETWEEN_CALLS;
    activity->may_abort = false;
    activity->step = index;
    strncpy(activity->rule, rule, sizeof activity->rule - 1);
}

void call_enter(struct call *call, const char *rule, bool may_abort)
{
    const struct stage *stage = call->stage;

    actor_note(call->actor, call->index, rule);
    activity_of(call->actor)->may_abort = may_abort;
    activity_of(call->actor)->state = IN_CALL;
    call->actor->calls++;
    call->failures_before = stage->faults_armed ? stage->shim->failures("*") : 0;
    stage->shim->enter();
}

static uint64_t count_special_failures(const struct shim_control *shim)
{
    uint64_t count = 0;

    for (size_t i = 0; special_patterns[i] != NULL; i++)
        count += shim->failures(special_patterns[i]);
    return count;
}

enum trouble call_leave(const struct call *call)
{
    struct stage *stage = call->stage;

    stage->shim->leave();
    activity_of(call->actor)->state = BETWEEN_CALLS;

    const uint64_t fired =
        stage->faults_armed ? stage->shim->failures("*") - call->failures_before : 0;
    if (fired == 0)
        return TROUBLE_NONE;

    stage_lock(stage);
    const uint64_t special = count_special_failures(stage->shim);
    const bool all_special = !stage->model.concurrent && special - stage->special_failures == fired;
    stage->special_failures = special;
    stage->report->faults_fired += fired;
    stage_unlock(stage);
    return all_special ? TROUBLE_SPECIAL : TROUBLE_GENERAL;
}

static void check_releases(const struct call *call)
{
    static const char *const deeds[] = {
        [MISUSE_DOUBLE_FREE] = "a second release of one block",
        [MISUSE_UNKNOWN_POINTER] = "the release of a pointer that was never handed out",
        [MISUSE_WRONG_KIND] = "a release to the wrong kind",
    };
    struct misuse misuse;

    if (call->stage->shim->misuses(&misuse) == 0)
        return;
    stage_lock(call->stage);

    struct objection *objection = objections_add(
        &call->stage->report->objections, SYMPTOM_BAD_RELEASE, "free.same-kind", call->index);
    objection_expected(objection, "each block goes back once, to where it came from");
    objection_observed(objection, "%s (as %s)", deeds[misuse.kind],
                       misuse.released_as ? misuse.released_as : "unknown");
    stage_unlock(call->stage);
}

/* Only errors during a step count: a runtime's threads start and end with errors of their own. */
static void check_memcheck(const struct call *call, unsigned errors)
{
    if (errors == 0)
        return;
    stage_lock(call->stage);

    struct objection *objection = objections_add(&call->stage->report->objections, SYMPTOM_MEMCHECK,
                                                 "alloc.usable", call->index);
    objection_expected(objection, "Valgrind finds nothing");
    objection_observed(objection, "it found %u error%s", errors, errors == 1 ? "" : "s");
    stage_unlock(call->stage);
}

static void perform(void *argument)
{
    struct call *call = argument;
    const unsigned errors_before = VALGRIND_COUNT_ERRORS;

    if (action_is_request(call->step->action))
        perform_request(call);
    else if (call->step->action == ACTION_FREE)
        perform_free(call);
    else if (call->step->action == ACTION_CREATE)
        perform_create(call);
    else if (call->step->action == ACTION_DESTROY)
        perform_destroy(call);
    else if (call->step->action == ACTION_SET_DEFAULT)
        perform_set_default(call);
    else
        perform_get_default(call);
    check_releases(call);
    check_memcheck(call, VALGRIND_COUNT_ERRORS - errors_before);

    /* Should the process die before the next call, its memory has been written over. */
    actor_note(call->actor, call->index, "alloc.usable");
}

void actor_perform(struct actor *actor, size_t index)
{
    struct stage *stage = actor->stage;
    struct call call = { actor, stage, &stage->scenario->steps[index], index, 0 };

    if (call.step->in_task && stage->api->GOMP_task != NULL)
        stage->api->GOMP_task(perform, &call, NULL, 0, 1, false, 0, NULL, 0, NULL);
    else
        perform(&call);
}

void actor_arrive(struct actor *actor)
{
    const struct omp_api *api = actor->stage->api;
    const uintptr_t usual = actor->stage->handles[SLOT_DEFAULT_MEM];

    actor_note(actor, actor->step, "icv.set-get");
    if (api->omp_get_default_allocator() != usual)
        api->omp_set_default_allocator(usual);
}

void actor_warm_up(struct actor *actor)
{
    static const enum constant allocators[] = { ALLOCATOR_DEFAULT, ALLOCATOR_HIGH_BW,
                                                ALLOCATOR_LARGE_CAP };
    const struct omp_api *api = actor->stage->api;

    actor_note(actor, 0, "predefined.usable");
    for (size_t i = 0; i < COUNT_OF(allocators); i++) {
        const uintptr_t handle = api->profile.value[allocators[i]];
        void *block = api->omp_alloc(64, handle);

        if (block != NULL)
            api->omp_free(block, handle);
    }
}
