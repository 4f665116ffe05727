/* Walks through a scenario, and gets each call made by its thread. */
#include "harness/scenario/job/inside.h"

#include <errno.h>
#include <malloc.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#define NO_MORE_TURNS SIZE_MAX

enum { SCRIBBLE = 0xa5 };

struct region {
    struct player *player;
    size_t first;
    size_t end;
    unsigned size;
    bool concurrent;
    atomic_uint arrived;
    pthread_barrier_t finished;

    /* For user-level threads: who takes which step. NULL once there are no more. */
    struct player_thread *next;
};

static void wait_for(sem_t *semaphore)
{
    TEMP_FAILURE_RETRY(sem_wait(semaphore));
}

static void take_turns(struct player_thread *thread)
{
    for (wait_for(&thread->turn); thread->step != NO_MORE_TURNS; wait_for(&thread->turn)) {
        thread_perform(thread, thread->step);
        sem_post(&thread->done);
    }
}

static void give_turn(struct player_thread *thread, size_t index)
{
    thread->step = index;
    sem_post(&thread->turn);
    if (index != NO_MORE_TURNS)
        wait_for(&thread->done);
}

/*
 * A user-level thread that slept in the kernel would stop the others on its kernel thread. So for
 * those, the whole team meets at the subject's barrier before and after each turn.
 */
static void take_turns_between_barriers(const struct region *region, struct player_thread *thread)
{
    const struct omp_api *api = region->player->api;

    for (api_barrier(api); region->next; api_barrier(api)) {
        if (region->next == thread)
            thread_perform(thread, thread->step);
        api_barrier(api);
    }
}

static void give_turn_between_barriers(struct region *region, struct player_thread *thread,
                                       size_t index)
{
    thread->step = index;
    region->next = thread;
    api_barrier(region->player->api);
    api_barrier(region->player->api);
}

static void *run_posix_thread(void *argument)
{
    struct player_thread *thread = argument;

    thread_arrive(thread);
    sem_post(&thread->done);
    take_turns(thread);
    return NULL;
}

static void start_posix_thread(struct player_thread *thread, size_t index)
{
    const unsigned scope = ++thread->player->scopes_made;

    thread->pool_scope = (struct pool_scope){ scope, scope, scope };
    thread->step = index;
    thread->player->report->had_threads = true;

    const int error = pthread_create(&thread->id, NULL, run_posix_thread, thread);
    if (error != 0)
        player_give_up(thread->player, "cannot start a thread: %s", strerror(error));
    thread->running = true;
    wait_for(&thread->done);
}

static void end_posix_thread(struct player_thread *thread, size_t index)
{
    thread_note(thread, index, RULE_ALLOC_LIFETIME);

    /* A block that goes with its thread would otherwise keep its bytes until they are reused. */
    mallopt(M_PERTURB, SCRIBBLE);
    give_turn(thread, NO_MORE_TURNS);
    pthread_join(thread->id, NULL);
    mallopt(M_PERTURB, 0);
    thread->running = false;
    model_exit_thread(&thread->player->model, thread->task);
}

static void change_faults(struct player *player, const struct scenario_step *step)
{
    if (step->action == ACTION_HEAL)
        player->shim->disarm_all();
    else if (!player->shim->arm(&step->fault))
        player_give_up(player, "the fault of line %u cannot be armed", step->line);
    player->faults_armed = step->action == ACTION_FAIL || player->scenario->limits_hbw;
}

static void play_region(struct player_thread *opener, size_t opening, size_t end);

/* `walker` is the first thread of its team, or any member of a concurrent region. */
static void walk(struct region *region, struct player_thread *walker, size_t first, size_t end)
{
    struct player *player = walker->player;
    const struct scenario_step *steps = player->scenario->steps;
    const unsigned base = walker->task < TASK_FIRST_MEMBER ? 0 : TASK_FIRST_MEMBER;

    for (size_t index = first; index < end; index++) {
        const struct scenario_step *step = &steps[index];
        struct player_thread *thread = &player->threads[base + step->thread];

        if (action_opens(step->action)) {
            const size_t opening = index;

            index = matching_end(steps, opening);
            if (action_is_region(step->action))
                play_region(walker, opening, index);
            for (size_t round = 0; step->action == ACTION_REPEAT && round < step->count; round++)
                walk(region, walker, opening + 1, index);
        } else if (step->action == ACTION_EXIT) {
            end_posix_thread(thread, index);
        } else if (step->action == ACTION_DRAIN) {
            perform_drain(walker, index);
        } else if (!action_is_call(step->action)) {
            change_faults(player, step);
        } else if (thread == walker) {
            thread_perform(thread, index);
        } else if (region && !region->concurrent && player->api->has_user_threads) {
            give_turn_between_barriers(region, thread, index);
        } else if (!player->model.concurrent) {
            if (base == 0 && !thread->running)
                start_posix_thread(thread, index);
            give_turn(thread, index);
        }
    }
}

static void play_user_thread(struct region *region, struct player_thread *member, bool leads)
{
    api_barrier(region->player->api);
    if (!region->concurrent && !leads) {
        take_turns_between_barriers(region, member);
        return;
    }
    walk(region, member, region->first, region->end);
    if (leads)
        region->next = NULL;
    api_barrier(region->player->api);
}

static void play_kernel_thread(struct region *region, struct player_thread *member, bool leads)
{
    /* Threads wake up far apart, and would hardly overlap without this. */
    region->arrived++;
    while (region->arrived < region->size)
        sched_yield();

    if (region->concurrent || leads)
        walk(region, member, region->first, region->end);
    else
        take_turns(member);
    if (region->concurrent)
        pthread_barrier_wait(&region->finished);
    else if (leads)
        for (unsigned other = 1; other < region->size; other++)
            give_turn(member + other, NO_MORE_TURNS);
}

static void play_member(void *argument)
{
    struct region *region = argument;
    struct player *player = region->player;
    const unsigned number = (unsigned)player->api->omp_get_thread_num();
    const unsigned size = (unsigned)player->api->omp_get_num_threads();
    struct player_thread *members = &player->threads[TASK_FIRST_MEMBER];

    if (size != region->size) {
        if (number == 0)
            player_give_up(player, "a team of %u was asked for, and one of %u given", region->size,
                           size);
        return;
    }

    /* Members begin and leave together, or a sanitizer's report could be anyone's. */
    activity_of(&members[number])->in_team_code = false;
    if (player->api->has_user_threads)
        play_user_thread(region, &members[number], number == 0);
    else
        play_kernel_thread(region, &members[number], number == 0);
    activity_of(&members[number])->in_team_code = true;
}

static void note_team_code(const struct region *region, bool runs)
{
    for (unsigned member = 0; member < region->size; member++)
        activity_of(&region->player->threads[TASK_FIRST_MEMBER + member])->in_team_code = runs;
}

static void play_region(struct player_thread *opener, size_t opening, size_t end)
{
    struct player *player = opener->player;
    const struct scenario_step *step = &player->scenario->steps[opening];
    const unsigned team = ++player->scopes_made;
    struct region region = { .player = player,
                             .first = opening + 1,
                             .end = end,
                             .size = (unsigned)step->count,
                             .concurrent = step->action == ACTION_CONCURRENT };

    if (!api_has_teams(player->api))
        player_give_up(player, "the subject offers no way to open a parallel region");
    for (unsigned member = 0; member < region.size; member++)
        player->threads[TASK_FIRST_MEMBER + member].pool_scope =
            (struct pool_scope){ opener->pool_scope.group, team, ++player->scopes_made };

    thread_note(opener, opening, region.concurrent ? RULE_SYNC_CONCURRENT : RULE_ALLOC_USABLE);
    model_open_region(&player->model, region.concurrent);
    player->report->had_threads = true;
    pthread_barrier_init(&region.finished, NULL, region.size);
    note_team_code(&region, true);
    api_parallel(player->api, region.size, play_member, &region);
    note_team_code(&region, false);
    pthread_barrier_destroy(&region.finished);
    model_close_region(&player->model);
}

void player_play_once(struct player *player)
{
    model_start(&player->model, &player->report->violations);
    player->model.pools_promise_no_room = player->api->pools_promise_no_room;
    walk(NULL, &player->threads[0], 0, player->scenario->count);
    drain_give_back(player);
    player->report->calls = 0;
    for (unsigned task = 0; task < TASK_COUNT; task++)
        player->report->calls += player->threads[task].calls;
}
