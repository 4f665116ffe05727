/* One step that calls the subject. The model is shown what came of it. */
#ifndef HARNESS_SCENARIO_JOB_CALL_H
#define HARNESS_SCENARIO_JOB_CALL_H

#include "harness/scenario/job/inside.h"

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

/* Around every use of the model and the report. After a fatal violation, unlocking ends the job. */
void player_lock(struct player *player);
void player_unlock(struct player *player);

/* Around the subject's routine. `rule` is to blame should it not return. */
void call_enter(struct player_call *call, enum rule_id rule, bool may_abort);
enum faults_fired call_leave(const struct player_call *call);

/* block_calls.c */
void perform_request(struct player_call *call);
void perform_free(struct player_call *call);

/* handle_calls.c */
void perform_create(struct player_call *call);
void perform_destroy(struct player_call *call);
void perform_set_default(struct player_call *call);
void perform_get_default(struct player_call *call);

#endif
