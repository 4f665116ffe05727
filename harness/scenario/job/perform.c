/* Makes the call of one step, and then looks at what every call is checked for. */
#include "harness/job/backend.h"
#include "harness/scenario/job/inside.h"

#include <valgrind/valgrind.h>

/* Only errors during a step count: a runtime's threads start and end with errors of their own. */
static void check_heap(const struct player_call *call, unsigned errors)
{
    struct violations *violations = &call->player->report->violations;
    char release[VIOLATION_TEXT_MAX];
    const bool released_badly = backend_bad_release(call->player->shim, release, sizeof release);

    if (!released_badly && errors == 0)
        return;
    player_lock(call->player);
    if (released_badly)
        violations_add(violations, SYMPTOM_BAD_RELEASE, RULE_FREE_SAME_KIND, call->index,
                       "each block goes back once, to where it came from", "%s", release);
    else
        violations_add(violations, SYMPTOM_MEMCHECK, RULE_ALLOC_USABLE, call->index,
                       "Valgrind finds nothing", "it found %u error%s", errors,
                       errors == 1 ? "" : "s");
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
    check_heap(call, VALGRIND_COUNT_ERRORS - errors_before);

    /* Should the process die before the next call, its memory has been written over. */
    thread_note(call->thread, call->index, RULE_ALLOC_USABLE);
}

static void perform_in_task(void *argument)
{
    const struct player_call *call = argument;

    activity_of(call->thread)->in_team_code = false;
    perform(argument);
    activity_of(call->thread)->in_team_code = true;
}

void thread_perform(struct player_thread *thread, size_t index)
{
    struct player *player = thread->player;
    struct player_call call = { thread, player, &player->scenario->steps[index], index, 0 };

    if (call.step->explicit_task && player->api->GOMP_task != NULL) {
        activity_of(thread)->in_team_code = true;
        player->api->GOMP_task(perform_in_task, &call, NULL, 0, 1, false, 0, NULL, 0, NULL);
        activity_of(thread)->in_team_code = false;
    } else {
        perform(&call);
    }
}
