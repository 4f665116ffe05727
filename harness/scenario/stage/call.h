/* One step that calls the subject. The model is shown what came of it. */
#ifndef HARNESS_SCENARIO_STAGE_CALL_H
#define HARNESS_SCENARIO_STAGE_CALL_H

#include "harness/scenario/stage/inside.h"

struct call {
    struct actor *actor;
    struct stage *stage;
    const struct step *step;
    size_t index;
    uint64_t failures_before;
};

static inline struct activity *activity_of(const struct actor *actor)
{
    return &actor->stage->report->activities[actor->place];
}

/* Around every use of the model and the report. After a fatal objection, unlocking ends the job. */
void stage_lock(struct stage *stage);
void stage_unlock(struct stage *stage);

/* Around the subject's routine. `rule` is to blame should it not return. */
void call_enter(struct call *call, const char *rule, bool may_abort);
enum trouble call_leave(const struct call *call);

/* block_calls.c */
void perform_request(struct call *call);
void perform_free(struct call *call);

/* handle_calls.c */
void perform_create(struct call *call);
void perform_destroy(struct call *call);
void perform_set_default(struct call *call);
void perform_get_default(struct call *call);

#endif
