/* What the parts of the player share. */
#ifndef HARNESS_SCENARIO_JOB_INSIDE_H
#define HARNESS_SCENARIO_JOB_INSIDE_H

#include "harness/scenario/job/player.h"
#include "harness/scenario/model/model.h"

#include <pthread.h>
#include <semaphore.h>

/* A thread at one place. Unless the region is concurrent, it moves only when given a turn. */
struct player_thread {
    struct player *player;
    unsigned place;
    struct circles circles;
    uint64_t calls;
    uint64_t calls_reported;
    bool running;
    pthread_t thread;
    sem_t turn;
    sem_t done;
    size_t step; /* The one that it has the turn for. */
};

struct player {
    const struct omp_api *api;
    const struct shim_control *shim;
    struct player_report *report;
    const struct scenario *scenario;
    bool warmed_up;
    bool faults_armed; /* Or HBW is limited. */
    uint64_t special_failures;
    unsigned circles_drawn;
    struct player_thread actors[PLACE_COUNT];
    uintptr_t handles[ALLOCATOR_SLOTS];
    unsigned tags[BLOCK_SLOTS];
    pthread_mutex_t lock; /* For the model and the report, in a concurrent region. */
    struct model model;
};

/* call.c */
void actor_perform(struct player_thread *actor, size_t index);
void actor_note(struct player_thread *actor, size_t index, const char *rule);

/* Makes omp_default_mem_alloc the default of a new initial thread, which may start with any. */
void actor_arrive(struct player_thread *actor);

/* Has the subject do its lazy set-up, which is no allocator's business, before any fault. */
void actor_warm_up(struct player_thread *actor);

/* Ends the job: the scenario cannot be judged here. */
PRINTF_LIKE(2, 3) _Noreturn void player_give_up(struct player *player, const char *format, ...);

/* threads.c */
void player_play_once(struct player *player);

#endif
