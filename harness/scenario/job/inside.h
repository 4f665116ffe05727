/* What the parts of the player share. */
#ifndef HARNESS_SCENARIO_JOB_INSIDE_H
#define HARNESS_SCENARIO_JOB_INSIDE_H

#include "harness/scenario/job/player.h"
#include "harness/scenario/model/model.h"

#include <pthread.h>
#include <semaphore.h>

/* The thread that runs one task. Outside a concurrent region it moves only when given a turn. */
struct player_thread {
    struct player *player;
    unsigned task;
    struct pool_scope pool_scope;
    uint64_t calls;
    bool running;
    pthread_t id;
    sem_t turn;
    sem_t done;
    size_t step; /* The one that it has the turn for. */
};

struct player {
    const struct job_context *job;
    const struct omp_api *api;
    const struct shim_control *shim;
    struct player_report *report;
    const struct scenario *scenario;
    bool warmed_up;
    bool faults_armed; /* Or HBW is limited. */
    uint64_t special_failures;
    unsigned scopes_made;
    struct player_thread threads[TASK_COUNT];
    uintptr_t handles[ALLOCATOR_SLOTS];
    unsigned tags[BLOCK_SLOTS];
    pthread_mutex_t lock; /* For the model and the report, in a concurrent region. */
    struct model model;
};

struct player_call {
    struct player_thread *thread;
    struct player *player;
    const struct scenario_step *step;
    size_t index;
    uint64_t failures_before;
};

static inline struct task_activity *activity_of(const struct player_thread *thread)
{
    return &thread->player->report->activities[thread->task];
}

/* call.c */

/* Around every use of the model and the report. After a fatal violation, unlocking ends the job. */
void player_lock(struct player *player);
void player_unlock(struct player *player);

/* Around the subject's routine. `rule` is to blame should it not return. */
void call_enter(struct player_call *call, enum rule_id rule, bool may_abort);
enum faults_fired call_leave(const struct player_call *call);

/* Faults that have fired so far are none of the scenario's. */
void call_forget_failures(struct player *player);

void thread_note(struct player_thread *thread, size_t index, enum rule_id rule);

/* These go around a use of the allocator, so that an end there is laid to it. */
void thread_note_call(struct player_thread *thread, size_t index, enum rule_id rule);
void thread_note_return(struct player_thread *thread);

/* Makes omp_default_mem_alloc the default of a new initial thread, which may start with any. */
void thread_arrive(struct player_thread *thread);

/* Ends the job: the scenario cannot be judged here. */
PRINTF_LIKE(2, 3) _Noreturn void player_give_up(struct player *player, const char *format, ...);

/* block_calls.c */
void perform_request(struct player_call *call);
void perform_free(struct player_call *call);

/* handle_calls.c */
void perform_create(struct player_call *call);
void perform_destroy(struct player_call *call);
void perform_set_default(struct player_call *call);
void perform_get_default(struct player_call *call);

/* What the subject answers, with no word to the model. */
uintptr_t create_from_recipe(const struct player *player, const struct recipe *recipe);

/* drain.c */
void perform_drain(struct player_thread *thread, size_t index);
void drain_give_back(struct player *player);

/* perform.c */
void thread_perform(struct player_thread *thread, size_t index);

/* threads.c */
void player_play_once(struct player *player);

#endif
