/* Teams whose threads take turns. The body stays on its own thread, and hands them its steps. */
#include "harness/case/job/trial.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <unistd.h>

#define END_OF_REGION "the end of a parallel region or thread"

struct team {
    unsigned threads;
    unsigned turn;
    struct body_call leader; /* What thread 0 runs. */

    case_body *action; /* What the thread whose turn it is should do; NULL to leave. */
    void *action_argument;
    sem_t wanted[THREADS_MAX];
    sem_t done;
};

static struct team *innermost;

struct group {
    unsigned threads;
    thread_body *body;
    void *argument;
    bool is_team;
    bool too_small;
    atomic_uint started; /* POSIX threads number themselves. */
    atomic_uint inside;
    pthread_barrier_t meeting;
};

static void line_up(struct group *group)
{
    if (group->is_team && trial.api->has_user_threads)
        api_barrier(trial.api);
    else
        pthread_barrier_wait(&group->meeting);
}

/* While the body runs, no thread is still on its way into the region or already on its way out. */
static void take_part(struct group *group, unsigned thread)
{
    if (case_under_valgrind())
        line_up(group);
    group->inside++;
    group->body(thread, group->argument);
    group->inside--;
    if (case_under_valgrind())
        line_up(group);
}

static void run_team_member(void *argument)
{
    struct group *group = argument;
    const unsigned thread = (unsigned)trial.api->omp_get_thread_num();

    if ((unsigned)trial.api->omp_get_num_threads() == group->threads)
        take_part(group, thread);
    else if (thread == 0)
        group->too_small = true;
}

static void *run_posix_member(void *argument)
{
    struct group *group = argument;

    take_part(group, ++group->started);
    return NULL;
}

static void run_posix_group(struct group *group)
{
    pthread_t threads[THREADS_MAX] = { 0 };

    group->is_team = false;
    trial.journal->involved |= INVOLVES_POSIX_THREAD;
    for (unsigned i = 1; i < group->threads; i++)
        if (pthread_create(&threads[i], NULL, run_posix_member, group) != 0)
            case_skip("no thread could be started");
    take_part(group, 0);
    for (unsigned i = 1; i < group->threads; i++)
        pthread_join(threads[i], NULL);
    trial.holdings_unsteady |= trial.test->rule != RULE_FREE_RETURNS_STORAGE;
}

void threads_run(enum thread_source source, unsigned threads, thread_body *body, void *argument)
{
    struct group group = { .threads = threads, .body = body, .argument = argument };
    const bool as_team = source != POSIX_THREADS && api_has_teams(trial.api);
    const unsigned nesting = trial.nesting;

    if (threads > THREADS_MAX)
        record_our_mistake("the case asks for too many threads");
    pthread_barrier_init(&group.meeting, NULL, threads);
    trial.nesting++;
    group.is_team = as_team;
    if (as_team)
        api_parallel(trial.api, threads, run_team_member, &group);
    if (!as_team || (group.too_small && source == ANY_THREADS))
        run_posix_group(&group);
    if (group.inside > 0 && trial.journal->check.kind == EXPECT_STEP_ABORTS)
        record_failure("ends the program", NULL, "it ended only the thread that made the call");
    case_returned();
    if (group.too_small && source != ANY_THREADS)
        case_skip("the team has fewer than %u threads", threads);
    trial.nesting = nesting;
}

bool case_has_real_teams(void)
{
    return api_has_teams(trial.api);
}

void case_require_real_teams(void)
{
    if (!api_has_teams(trial.api))
        case_skip("the subject has no entry point that opens a parallel region");
}

void threads_require_simultaneous(void)
{
    if (trial.api->has_user_threads)
        case_skip_all("the subject's threads may be user-level ones, which need not run at once");
}

static void wait_for(sem_t *semaphore)
{
    TEMP_FAILURE_RETRY(sem_wait(semaphore));
}

/*
 * A user-level thread that slept in the kernel would stop the others on its kernel thread. So for
 * those, the whole team meets at the subject's barrier before and after each turn.
 */
static void take_turn_between_barriers(struct team *team, case_body *action, void *argument)
{
    team->action = action;
    team->action_argument = argument;
    api_barrier(trial.api);
    if (action)
        api_barrier(trial.api);
}

static void serve_between_barriers(const struct team *team, unsigned thread)
{
    for (api_barrier(trial.api); team->action; api_barrier(trial.api)) {
        if (team->turn == thread)
            team->action(team->action_argument);
        api_barrier(trial.api);
    }
}

void threads_run_in_turn(case_body *action, void *argument)
{
    struct team *team = innermost;

    if (!team || team->turn == 0) {
        action(argument);
        return;
    }
    if (trial.api->has_user_threads) {
        take_turn_between_barriers(team, action, argument);
        return;
    }
    team->action = action;
    team->action_argument = argument;
    sem_post(&team->wanted[team->turn]);
    wait_for(&team->done);
}

void case_turn_to(unsigned thread)
{
    innermost->turn = thread;
    record_step(&(struct journal_step){ .kind = STEP_TURN, .count = thread });
}

static void meet(void *unused)
{
    (void)unused;
    api_barrier(trial.api);
}

void case_barrier(void)
{
    struct team *team = innermost;

    /* User-level threads meet there around every turn. */
    if (!api_has_teams(trial.api) || trial.api->has_user_threads)
        return;
    case_calling("a barrier");
    team->action = meet;
    for (unsigned i = 1; i < team->threads; i++)
        sem_post(&team->wanted[i]);
    meet(NULL);
    for (unsigned i = 1; i < team->threads; i++)
        wait_for(&team->done);
    case_returned();
}

/* The subject has control, on its way into or out of a region, thread or task. */
static void note_transition(const char *transition)
{
    case_calling("%s", transition);
    trial.journal->steps_imply_call = true;
}

static void open_region(unsigned threads)
{
    if (innermost && innermost->turn != 0)
        record_our_mistake("only the thread that runs the body can open a team");
    record_step(&(struct journal_step){ .kind = STEP_TEAM, .count = threads });
    note_transition(START_OF_REGION);
    if (trial.nesting > 0 && trial.api->omp_set_max_active_levels)
        trial.api->omp_set_max_active_levels(4);
}

static void run_inside(const struct body_call *call, const char *end)
{
    case_returned();
    call->body(call->argument);
    note_transition(end);
}

static void lead_or_serve(unsigned thread, void *argument)
{
    struct team *team = argument;

    if (thread == 0) {
        run_inside(&team->leader, END_OF_REGION);
        team->action = NULL;
        if (trial.api->has_user_threads)
            take_turn_between_barriers(team, NULL, NULL);
        for (unsigned i = 1; i < THREADS_MAX; i++)
            sem_post(&team->wanted[i]);
        return;
    }
    if (trial.api->has_user_threads) {
        serve_between_barriers(team, thread);
        return;
    }
    for (wait_for(&team->wanted[thread]); team->action; wait_for(&team->wanted[thread])) {
        team->action(team->action_argument);
        sem_post(&team->done);
    }
}

void case_in_team(unsigned threads, case_body *body, void *argument)
{
    struct team *outer = innermost;
    struct team team = { .threads = threads, .leader = { body, argument } };

    for (unsigned i = 0; i < THREADS_MAX; i++)
        sem_init(&team.wanted[i], 0, 0);
    sem_init(&team.done, 0, 0);
    open_region(threads);
    innermost = &team;
    threads_run(TEAM_THREADS, threads, lead_or_serve, &team);
    innermost = outer;
    record_step(&(struct journal_step){ .kind = STEP_TEAM_END });
}

static void run_if_second(unsigned thread, void *argument)
{
    if (thread == 1)
        run_inside(argument, END_OF_REGION);
}

void case_on_second_thread(case_body *body, void *argument)
{
    open_region(2);
    record_step(&(struct journal_step){ .kind = STEP_TURN, .count = 1 });
    threads_run(TEAM_THREADS, 2, run_if_second, &(struct body_call){ body, argument });
    record_step(&(struct journal_step){ .kind = STEP_TEAM_END });
}

void case_on_posix_thread(case_body *body, void *argument)
{
    record_step(&(struct journal_step){ .kind = STEP_THREAD, .count = 1 });
    threads_run(POSIX_THREADS, 2, run_if_second, &(struct body_call){ body, argument });
    record_step(&(struct journal_step){ .kind = STEP_THREAD_END });
}

static void run_task(void *argument)
{
    run_inside(argument, "the end of a task");
}

void case_in_task(case_body *body, void *argument)
{
    struct body_call body_call = { body, argument };

    if (!trial.api->GOMP_task)
        case_skip("the subject has no entry point that starts a task");
    record_step(&(struct journal_step){ .kind = STEP_TASK });
    trial.nesting++;
    note_transition("the start of a task");
    trial.api->GOMP_task(run_task, &body_call, NULL, 0, 1, false, 0, NULL, 0, NULL);
    case_returned();
    trial.nesting--;
    record_step(&(struct journal_step){ .kind = STEP_TASK_END });
}
