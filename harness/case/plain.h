/*
 * For a case whose body is a plain OpenMP program of suites/reproducers, because it takes too many
 * steps for a journal. This stands in for omp.h and for the program's frame, so that the same
 * source is the case and the program that goes out with its failure.
 */
#ifndef HARNESS_CASE_PLAIN_H
#define HARNESS_CASE_PLAIN_H

#include "harness/case/definition.h"
#include "harness/case/steps.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef uintptr_t omp_allocator_handle_t, omp_memspace_handle_t;
typedef struct raw_trait omp_alloctrait_t;

#define omp_default_mem_space case_constant(SPACE_DEFAULT)
#define omp_large_cap_mem_space case_constant(SPACE_LARGE_CAP)
#define omp_low_lat_mem_space case_constant(SPACE_LOW_LAT)
#define omp_high_bw_mem_space case_constant(SPACE_HIGH_BW)
#define omp_null_allocator case_constant(ALLOCATOR_NULL)
#define omp_default_mem_alloc case_constant(ALLOCATOR_DEFAULT)
#define omp_high_bw_mem_alloc case_constant(ALLOCATOR_HIGH_BW)
#define omp_large_cap_mem_alloc case_constant(ALLOCATOR_LARGE_CAP)
#define omp_low_lat_mem_alloc case_constant(ALLOCATOR_LOW_LAT)
#define omp_atk_alignment ((int)case_constant(KEY_ALIGNMENT))
#define omp_atk_pool_size ((int)case_constant(KEY_POOL_SIZE))
#define omp_atk_fallback ((int)case_constant(KEY_FALLBACK))
#define omp_atk_fb_data ((int)case_constant(KEY_FB_DATA))
#define omp_atk_pinned ((int)case_constant(KEY_PINNED))
#define omp_atk_access ((int)case_constant(KEY_ACCESS))
#define omp_atk_sync_hint ((int)case_constant(KEY_SYNC_HINT))
#define omp_atv_thread case_constant(VALUE_THREAD)
#define omp_atv_private case_constant(VALUE_PRIVATE)
#define omp_atv_true case_constant(VALUE_TRUE)
#define omp_atv_allocator_fb case_constant(VALUE_ALLOCATOR_FB)
#define omp_atv_null_fb case_constant(VALUE_NULL_FB)

#define PLAIN_CALL(routine, ...) (plain_enter(#routine)->routine(__VA_ARGS__))
#define omp_init_allocator(...) plain_leave_with_handle(PLAIN_CALL(omp_init_allocator, __VA_ARGS__))
#define omp_destroy_allocator(...) (PLAIN_CALL(omp_destroy_allocator, __VA_ARGS__), plain_leave())
#define omp_alloc(...) plain_leave_with_block(PLAIN_CALL(omp_alloc, __VA_ARGS__))
#define omp_aligned_alloc(...) plain_leave_with_block(PLAIN_CALL(omp_aligned_alloc, __VA_ARGS__))
#define omp_calloc(...) plain_leave_with_block(PLAIN_CALL(omp_calloc, __VA_ARGS__))
#define omp_aligned_calloc(...) plain_leave_with_block(PLAIN_CALL(omp_aligned_calloc, __VA_ARGS__))
#define omp_realloc(...) plain_leave_with_block(PLAIN_CALL(omp_realloc, __VA_ARGS__))
#define omp_free(...) (PLAIN_CALL(omp_free, __VA_ARGS__), plain_leave())

/* As the part "bulk" of repro/embedded/helpers.c has them. Only the first thread may check. */
#define check(holds, otherwise) check_rule(NULL, holds, otherwise)
#define check_rule(rule, holds, otherwise) ((holds) ? (void)0 : plain_fail(rule, otherwise))
#define assume(holds, otherwise) ((holds) ? (void)0 : case_skip("%s", otherwise))
#define HAS_5_1 plain_has_5_1()
#define COUNT(usual, thorough) plain_count(usual, thorough)
#define CACHE_MIB plain_cache_mib()
#define RACE_ROUNDS(rounds) (rounds)
#define with_team(threads, body) plain_with_team(threads, body, false)
#define with_racing_team(threads, body) plain_with_team(threads, body, true)
#define team_barrier() plain_team_barrier()

/* For `.also_judges`: those that mixed_use.h and steady_state.h of suites/reproducers name. */
#define RULES_OF_MIXED_USE                                                            \
    RULE_ALIGNMENT_TRAIT, RULE_POOL_LIMIT, RULE_ALIGNED_ARGUMENT, RULE_CALLOC_ZEROED, \
        RULE_REALLOC_CONTENTS
#define RULES_OF_STEADY_STATE RULE_POOL_RECLAIM, RULE_FREE_RETURNS_STORAGE

/* Runs the program's steps(). The claim is what the report says was expected. */
void plain_run(void (*steps)(void), const char *claim);

/* For a program of mixed_use.h. Of those that fail, only the simplest accuses a rule. */
void plain_run_mixed(void (*steps)(void), const char *claim);

/* For a program that may lawfully lose memory. */
void plain_require_no_leak_check(void);

/* Skips the case if the subject has threads of its own. A child of fork would lack them. */
void plain_require_no_threads(void);

const struct omp_api *plain_enter(const char *routine);
void plain_leave(void);
void *plain_leave_with_block(void *block);
uintptr_t plain_leave_with_handle(uintptr_t handle);

/* The rule is the id of one in `.also_judges`, or NULL for the case's own. */
_Noreturn void plain_fail(const char *rule, const char *observed);

void plain_with_team(unsigned threads, void (*body)(unsigned thread), bool races);
void plain_team_barrier(void);

long plain_cache_mib(void);
bool plain_has_5_1(void);
size_t plain_count(size_t usual, size_t thorough);

#endif
