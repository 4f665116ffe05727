/* What the parts of the case API share inside a worker. Nothing here uses the heap. */
#ifndef HARNESS_CASE_JOB_TRIAL_H
#define HARNESS_CASE_JOB_TRIAL_H

#include "harness/case/definition.h"
#include "harness/case/journal.h"
#include "harness/case/steps.h"
#include "harness/job/job.h"

#include <stdio.h>

#define SET_TEXT(field, ...) snprintf(field, sizeof(field), __VA_ARGS__)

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
    bool keeps_asides; /* A leak may be in any step of a round. */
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

/* variation.c */

/* The first trial from that one on which this job is to run, or NO_TRIAL. */
unsigned variation_next_trial(unsigned from);
void variation_select(unsigned trial_number);
void variation_check_controls(void);

/* trial.c */

/* Runs the body once and clears up after it. False if it could not be judged. */
bool trial_run_round(void);

/* record.c */

void record_step(const struct journal_step *step);

/* Records the step, and has the thread whose turn it is run `action`, which calls the subject. */
void record_call(const struct journal_step *step, case_body *action, void *argument);
void record_result(bool served);

/* Leaves the steps after the latest request or creation out of the report. */
void record_rewind_to_result(void);

/* Has that thread run `action`, which reads or writes a block. */
void record_touch(const struct journal_step *step, case_body *action, void *argument);

/* Says what is about to be checked of which call; then one of the next two follows. */
void record_expectation(const struct journal_step *check, const struct journal_step *call);
void record_held(void);
PRINTF_LIKE(3, 4)
_Noreturn void record_failure(const char *claim, const char *why, const char *observed, ...);

/* Marks the failure that follows as something that every case watches for. */
void record_watch(enum watch watch, const char *rule);
bool record_is_watching(enum watch watch);

/* Hands CUnit the checks that other threads made, and returns how many held so far. */
unsigned record_checks_held(void);
_Noreturn void record_our_mistake(const char *mistake);

/* allocators.c, blocks.c */

struct allocator *allocators_newest(void);
bool allocators_default_is_constant(void);
void allocators_restore_default(void);
void allocators_forget(void);

/* faults.c */

/* Around a call into the subject that an armed fault is meant for. */
void faults_arm(void);
void faults_disarm(void);
bool faults_active(void);
void faults_suspend(bool suspend);

/* threads.c */

void threads_run_in_turn(case_body *action, void *argument);

/* memcheck.c */

/* Around a step that is the subject's to answer for, while no other thread runs the subject. */
void memcheck_begin(void);
void memcheck_end(const char *during);

/* balance.c */

/* Frees and destroys what the trial left, checking each pool's room if it came to its end. */
void balance_clear_up(bool completed);

/* Runs the trial, and again for as long as the subject's holdings grow. */
bool balance_run_trial(void);

/* Ends the trial unjudged if that request could make the subject write to gigabytes. */
void gigabytes_require_harmless(const struct allocator *allocator, size_t size, size_t alignment);

#endif
