/* What every call has in common: the way into the subject and out of it. */
#include "harness/scenario/job/call.h"

#include "harness/job/backend.h"

#include <valgrind/valgrind.h>

void player_lock(struct player *player)
{
    if (player->model.concurrent)
        pthread_mutex_lock(&player->lock);
}

void player_unlock(struct player *player)
{
    if (violations_are_fatal(&player->report->violations))
        job_finish();
    if (player->model.concurrent)
        pthread_mutex_unlock(&player->lock);
}

void thread_note(struct player_thread *thread, size_t index, enum rule_id rule)
{
    struct task_activity *activity = activity_of(thread);

    activity->state = BETWEEN_CALLS;
    activity->may_abort = false;
    activity->step = index;
    activity->rule = rule;
}

void call_enter(struct player_call *call, enum rule_id rule, bool may_abort)
{
    const struct player *player = call->player;

    thread_note(call->thread, call->index, rule);
    activity_of(call->thread)->may_abort = may_abort;
    activity_of(call->thread)->state = IN_CALL;
    call->thread->calls++;
    call->failures_before = player->faults_armed ? player->shim->failures("*") : 0;
    player->shim->enter();
}

static uint64_t count_special_failures(const struct shim_control *shim)
{
    uint64_t count = 0;

    for (size_t i = 0; special_patterns[i] != NULL; i++)
        count += shim->failures(special_patterns[i]);
    return count;
}

enum faults_fired call_leave(const struct player_call *call)
{
    struct player *player = call->player;

    player->shim->leave();
    activity_of(call->thread)->state = BETWEEN_CALLS;

    const uint64_t count =
        player->faults_armed ? player->shim->failures("*") - call->failures_before : 0;
    if (count == 0)
        return FIRED_NONE;

    player_lock(player);
    const uint64_t special = count_special_failures(player->shim);
    const bool all_special =
        !player->model.concurrent && special - player->special_failures == count;
    player->special_failures = special;
    player->report->faults_fired += count;
    player_unlock(player);
    return all_special ? FIRED_SPECIAL : FIRED_GENERAL;
}

static void check_releases(const struct player_call *call)
{
    char release[sizeof((struct violation *)0)->observed];

    if (!backend_bad_release(call->player->shim, release, sizeof release))
        return;
    player_lock(call->player);

    struct violation *violation = violations_add(
        &call->player->report->violations, SYMPTOM_BAD_RELEASE, RULE_FREE_SAME_KIND, call->index);
    violation_expected(violation, "each block goes back once, to where it came from");
    violation_observed(violation, "%s", release);
    player_unlock(call->player);
}

/* Only errors during a step count: a runtime's threads start and end with errors of their own. */
static void check_memcheck(const struct player_call *call, unsigned errors)
{
    if (errors == 0)
        return;
    player_lock(call->player);

    struct violation *violation = violations_add(&call->player->report->violations,
                                                 SYMPTOM_MEMCHECK, RULE_ALLOC_USABLE, call->index);
    violation_expected(violation, "Valgrind finds nothing");
    violation_observed(violation, "it found %u error%s", errors, errors == 1 ? "" : "s");
    player_unlock(call->player);
}

static void perform(void *argument)
{
    struct player_call *call = argument;
    const unsigned errors_before = VALGRIND_COUNT_ERRORS;

    if (call->step->action == ACTION_REQUEST)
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
    thread_note(call->thread, call->index, RULE_ALLOC_USABLE);
}

void thread_perform(struct player_thread *thread, size_t index)
{
    struct player *player = thread->player;
    struct player_call call = { thread, player, &player->scenario->steps[index], index, 0 };

    if (call.step->explicit_task && player->api->GOMP_task != NULL)
        player->api->GOMP_task(perform, &call, NULL, 0, 1, false, 0, NULL, 0, NULL);
    else
        perform(&call);
}

void thread_arrive(struct player_thread *thread)
{
    const struct omp_api *api = thread->player->api;
    const uintptr_t usual = thread->player->handles[SLOT_DEFAULT_MEM];

    thread_note(thread, thread->step, RULE_ICV_SET_GET);
    if (api->omp_get_default_allocator() != usual)
        api->omp_set_default_allocator(usual);
}

void thread_warm_up(struct player_thread *thread)
{
    static const enum constant allocators[] = { ALLOCATOR_DEFAULT, ALLOCATOR_HIGH_BW,
                                                ALLOCATOR_LARGE_CAP };
    const struct omp_api *api = thread->player->api;

    thread_note(thread, 0, RULE_PREDEFINED_USABLE);
    for (size_t i = 0; i < COUNT_OF(allocators); i++) {
        const uintptr_t handle = api->profile.value[allocators[i]];
        void *block = api->omp_alloc(64, handle);

        if (block != NULL)
            api->omp_free(block, handle);
    }
}
