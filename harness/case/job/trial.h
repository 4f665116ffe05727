/*
 * What the parts of the case API share inside a job. Nothing here uses the heap.
 * Each file calls only those that are listed before it.
 */
#ifndef HARNESS_CASE_JOB_TRIAL_H
#define HARNESS_CASE_JOB_TRIAL_H

#include "harness/case/definition.h"
#include "harness/case/journal.h"
#include "harness/case/steps.h"
#include "harness/job/job.h"

/* No machine that we run on has that many addresses: such a block is never touched or compared. */
#define ADDRESS_SPACE ((size_t)1 << 57)

struct variation {
    unsigned needs; /* From enum vary. */
    enum constant space;
    struct omp_traits traits;
};

struct trial {
    const struct job_context *job;
    const struct omp_api *api;
    struct journal *journal;
    const struct test_case *test;
    const struct variation *variation;
    unsigned row;
    unsigned nesting;        /* Teams, tasks and threads that the body is inside of. */
    unsigned balance_rounds; /* From case_balance_over. */
    bool holdings_unsteady;  /* New threads or a race: what the subject keeps may lawfully grow. */
    bool system_refused;     /* A request met a fault, or the end of the address space. */
    bool obtained_blocks;
    bool logs_every_step; /* A leak may be in any step of a round. */
    bool warm;
    uint64_t steps_taken;
};

extern struct trial trial;

struct allocator {
    unsigned id;
    bool in_use;
    bool created;  /* Rather than predefined, or read from the getter. */
    bool constant; /* Its blocks may come from the constant space. */
    bool may_abort;
    unsigned hops; /* How many fallbacks a request to it can go through. */
    uint64_t serial;
    uintptr_t handle;
    enum constant space;
    struct omp_traits traits;
    struct raw_trait raw[TRAITS_MAX];
};

struct block {
    unsigned id;
    unsigned char *address; /* NULL while the id is free. */
    size_t size;
    struct allocator *asked;
    bool constant;
    bool in_ledger;
    struct journal_step request;
    struct journal_step filling;
    size_t kept; /* How many of the filled bytes every resize has had to keep. */
};

/* cunit.c */

void cunit_assert(bool holds);

/* Hands CUnit the checks that other threads made, and returns how many held so far. */
unsigned cunit_checks_held(void);

/* Runs body as the case's test. Returns NULL, or CUnit's complaint. */
const char *cunit_run(void (*body)(void), bool *failed);

/* record.c */

void record_step(const struct journal_step *step);
void record_result(bool served);

/* Leaves the steps after the latest request or creation out of the report. */
void record_rewind_to_result(void);

/* Says what is about to be checked of which call; then one of the next two follows. */
void record_expectation(const struct journal_step *check, const struct journal_step *call);
void record_held(void);
PRINTF_LIKE(3, 4)
_Noreturn void record_failure(const char *claim, const char *why, const char *observed, ...);

/* Marks the failure that follows as something that every case watches for. */
void record_watch(enum watch watch, enum rule_id rule);
bool record_is_watching(enum watch watch);

_Noreturn void record_our_mistake(const char *mistake);

/* faults.c */

/* Around a call into the subject that an armed fault is meant for. */
void faults_arm(void);
void faults_disarm(void);
void faults_describe(struct step_fault *into); /* It stays as it is unless one is armed. */
bool faults_active(void);
void faults_suspend(bool suspend);

/* skip.c */

/* False if the steps ended in case_skip. */
bool trial_attempt(void (*steps)(void));
const char *trial_skip_reason(void);
void trial_count_unjudged(void);

/* threads.c */

enum { THREADS_MAX = 17 };

typedef void thread_body(unsigned thread, void *argument);

struct body_call {
    case_body *body;
    void *argument;
};

/* POSIX threads stand in if the subject has no teams; for ANY_THREADS, also for one too small. */
enum thread_source { TEAM_THREADS, POSIX_THREADS, ANY_THREADS };

/* Runs body on that many threads. The caller is thread 0. */
void threads_run(enum thread_source source, unsigned threads, thread_body *body, void *argument);

void threads_run_in_turn(case_body *action, void *argument);

/* Ends the case unjudged unless the members of a team can run at the same instant. */
void threads_require_simultaneous(void);

/* calls.c */

/* Records the step, and has the thread whose turn it is run `action`, which calls the subject. */
void call_subject(const struct journal_step *step, case_body *action, void *argument);

void call_subject_unrecorded(case_body *action, void *argument);

/* Has that thread run `action`, which reads or writes a block. */
void touch_block(case_body *action, void *argument);

/* Around a step that is the subject's to answer for, while no other thread runs the subject. */
void memcheck_begin(void);
void memcheck_end(const char *during);

/* allocators.c */

/* The allocator itself, or the default one for the null handle; NULL if that is unknown. */
const struct allocator *allocators_behind(const struct allocator *asked);

/* Where its fallback leads, or NULL. */
const struct allocator *allocators_next(const struct allocator *allocator);

struct allocator *allocators_newest(void);
bool allocators_default_is_constant(void);
void allocators_restore_default(void);
void allocators_forget(void);

/* control.c */

/* A refusal proves nothing unless such an allocator serves. If not, the trial ends unjudged. */
void control_require_service(const struct allocator *asked);

/* The same for a NULL, unless a pool that should have served has lost room for good. */
void control_require_room(const struct allocator *asked, struct omp_request request);

/* Whether the request ends in special memory that refuses it even without a pool. */
bool control_special_memory_refuses(const struct allocator *asked, struct omp_request request);

/* Whether such pools lose some room once, and then no more. */
bool control_finds_reserve(const struct allocator *pool);

/* Whether one allocator of the trial's kind loses the blocks that are freed to it. */
bool control_finds_leaking_blocks(void);

/* gigabytes.c, and then blocks.c, contents.c, race.c and interleave.c */

/* Ends the trial unjudged if that request could make the subject write to gigabytes. */
void gigabytes_require_harmless(const struct allocator *allocator, size_t size, size_t alignment);

/* variation.c */

/* The first trial from that one on which this job is to run, or NO_TRIAL. */
unsigned variation_next_trial(unsigned from);
void variation_select(unsigned trial_number);
void variation_check_controls(void);

/* balance.c */

/* Runs the trial, and again for as long as the subject's holdings grow. False if unjudged. */
bool balance_run_trial(void);

#endif
