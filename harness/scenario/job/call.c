/* What every call has in common: the way into the subject and out of it. */
#include "harness/job/debugger.h"
#include "harness/scenario/job/inside.h"

void player_give_up(struct player *player, const char *format, ...)
{
    SET_TEXT_FROM_ARGUMENTS(player->report->unjudged, format);
    job_finish();
}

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

void thread_note_call(struct player_thread *thread, size_t index, enum rule_id rule)
{
    thread_note(thread, index, rule);
    activity_of(thread)->state = IN_CALL;
}

void thread_note_return(struct player_thread *thread)
{
    activity_of(thread)->state = BETWEEN_CALLS;
}

void call_enter(struct player_call *call, enum rule_id rule, bool may_abort)
{
    const struct player *player = call->player;

    thread_note_call(call->thread, call->index, rule);
    activity_of(call->thread)->may_abort = may_abort;
    call->thread->calls++;
    call->failures_before = player->faults_armed ? player->shim->failures("*") : 0;
    job_before_call(call->index);
    player->shim->enter();
}

static uint64_t count_special_failures(const struct shim_control *shim)
{
    uint64_t count = 0;

    for (size_t i = 0; special_patterns[i] != NULL; i++)
        count += shim->failures(special_patterns[i]);
    return count;
}

void call_forget_failures(struct player *player)
{
    player->special_failures = count_special_failures(player->shim);
}

enum faults_fired call_leave(const struct player_call *call)
{
    struct player *player = call->player;

    player->shim->leave();
    thread_note_return(call->thread);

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

void thread_arrive(struct player_thread *thread)
{
    const struct omp_api *api = thread->player->api;
    const uintptr_t usual = thread->player->handles[SLOT_DEFAULT_MEM];

    /* Not noted as a call, since this is where a runtime sets up a thread that is new to it. */
    thread_note(thread, thread->step, RULE_ICV_SET_GET);
    if (api->omp_get_default_allocator() != usual)
        api->omp_set_default_allocator(usual);
}
