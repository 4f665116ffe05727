/* Makes the call of one step, and then looks at what every call is checked for. */
#include "harness/job/backend.h"
#include "harness/scenario/job/inside.h"

#include <valgrind/valgrind.h>

static void check_releases(const struct player_call *call)
{
    char release[VIOLATION_TEXT_MAX];

    if (!backend_bad_release(call->player->shim, release, sizeof release))
        return;
    player_lock(call->player);
    violations_add(&call->player->report->violations, SYMPTOM_BAD_RELEASE, RULE_FREE_SAME_KIND,
                   call->index, "each block goes back once, to where it came from", "%s", release);
    player_unlock(call->player);
}

/* Only errors during a step count: a runtime's threads start and end with errors of their own. */
static void check_memcheck(const struct player_call *call, unsigned errors)
{
    if (errors == 0)
        return;
    player_lock(call->player);
    violations_add(&call->player->report->violations, SYMPTOM_MEMCHECK, RULE_ALLOC_USABLE,
                   call->index, "Valgrind finds nothing", "it found %u error%s", errors,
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
