/*
 * What a case can do and expect. Cases call these through the short names of case.h.
 *
 * One thread at a time uses them. None returns when an expectation fails, which ends the case, or
 * when a requirement is not met, which ends the trial unjudged. What a trial leaves is freed,
 * destroyed and checked for balance. A `why` completes "..., because ".
 */
#ifndef HARNESS_CASE_STEPS_H
#define HARNESS_CASE_STEPS_H

#include "harness/omp/request.h"
#include "harness/omp/traits.h"
#include "harness/rules/rules.h"
#include "harness/shared/control.h"
#include "harness/shared/macros.h"

struct allocator;
struct block;

/* The trial. */

void case_is_at(const char *file, unsigned line);
enum routine case_routine(void);
bool case_under_valgrind(void);
bool case_is_varied(void);
bool case_may_exhaust_hbw(void);

/* The same for every run of a trial with the same --seed. */
uint64_t case_seed(void);

/* Says what the recorded steps do not. */
PRINTF_LIKE(1, 2) void case_given(const char *format, ...);
PRINTF_LIKE(1, 2) void case_note(const char *format, ...);
PRINTF_LIKE(1, 2) _Noreturn void case_skip(const char *format, ...);
_Noreturn void case_skip_all(const char *reason); /* This trial and all later ones. */

/* The same two, where it is a defect under that other rule that is in the way. */
_Noreturn void case_blocked(enum rule_id rule, const char *reason);
_Noreturn void case_blocked_all(enum rule_id rule, const char *reason);

PRINTF_LIKE(3, 4) void case_expect(bool holds, const char *expected, const char *observed, ...);

/* Steps between the two, which must leave nothing behind, stay out of the report. */
unsigned case_begin_unlogged(void);
void case_end_unlogged(unsigned mark);

/*
 * The same for steps that only show whether the trial can be judged. A failure or a death among
 * them is another rule's business, and leaves the trial unjudged for that reason.
 */
unsigned case_begin_control(enum rule_id rule, const char *reason);
void case_end_control(unsigned mark);

/* Makes the closing balance check repeat the trial at least that often. */
void case_balance_over(unsigned rounds);

/* Allocators. */

// clang-format off
#define FB_DATA(allocator) { TRAIT_ALLOCATOR, KEY_FB_DATA, case_allocator_id(allocator) }
// clang-format on
#define FALLS_TO(allocator) ALLOCATOR_FB, FB_DATA(allocator)

/* A handle from OMP_ALLOCATORS. */
struct allocator *case_predefined(enum constant name);

/* With the trial's space, and those of its traits that are not given. Requires a handle. */
struct allocator *case_create(struct omp_traits traits);

/* Just as given, telling the subject of all but the last `hidden` traits. NULL if refused. */
struct allocator *case_try_create(enum constant space, struct omp_traits traits, size_t hidden);

/* The same, but it requires a handle. */
struct allocator *case_create_on(enum constant space, struct omp_traits traits);
struct allocator *case_create_twin(const struct allocator *allocator);
void case_destroy(struct allocator *allocator);

/* Changes the array that the allocator was created from. */
void case_overwrite_traits(struct allocator *allocator, struct omp_traits traits);

void case_set_default(struct allocator *allocator);
struct allocator *case_get_default(void);

uintptr_t case_allocator_id(const struct allocator *allocator);
uintptr_t case_handle(const struct allocator *allocator);

/* What release() names for its blocks: itself, or the null handle if its chain is long. */
struct allocator *case_handle_for_freeing(struct allocator *asked);

enum constant case_space_of(const struct allocator *allocator);
struct omp_traits case_traits_of(const struct allocator *allocator);

/* Its alignment trait, which may be the trial's; or 1. */
size_t case_alignment_of(const struct allocator *allocator);

void case_expect_created(const struct allocator *allocator, const char *why);
void case_expect_default(struct allocator *allocator, const char *why);

/* Blocks. A refused request gives NULL. */

/* Legal arguments with which the case's routine asks for `size` bytes in all. */
struct omp_request case_call_for(size_t size);

/* By the case's routine. omp_realloc brings a small block over from omp_default_mem_alloc. */
struct block *case_request(struct allocator *allocator, size_t size);
struct block *case_request_by(struct allocator *allocator, struct omp_request call);

/* omp_realloc. On success the result is `block` itself, unless that was NULL. */
struct block *case_resize(struct block *block, size_t size, struct allocator *to,
                          struct allocator *from);

/* Does nothing for NULL. */
void case_release(struct block *block);
void case_release_all(void);

/* omp_free with exactly these arguments. */
void case_release_with(struct block *block, struct allocator *allocator);

/* Writes a pattern over that many bytes at each end, unless the block may be constant memory. */
void case_fill(struct block *block, size_t edge);

void *case_address(const struct block *block);

/* These three are about the latest request. */
struct block *case_require_served(struct block *block);
struct block *case_expect_served(struct block *block, const char *why);
void case_expect_refused(struct block *block, const char *why);

/* The next request has to end the process. */
void case_expect_abort(const char *why);

void case_expect_aligned(const struct block *block, size_t alignment, const char *why);
void case_expect_intact(const struct block *block, const char *why);
void case_expect_zeroed(const struct block *block);

/* Where the ledger knows what the block was cut from, it must end inside that. */
void case_expect_backed(struct block *block);

/* What case_expect_backed found the block in must not have gone back to the back end. */
void case_expect_still_held(const struct block *block, const char *why);

/* From the first to the second, no page of that block may go back to the operating system. */
void case_watch_pages(const struct block *block);
void case_expect_pages_kept(const char *why);

/* Faults. They are armed during each request and creation, until case_fault_fired. */

void case_fail_at(const char *pattern, enum fault_when when, uint64_t call);

/* Whether the fault fired. */
bool case_fault_fired(void);

/* False if the ledger does not know where the block came from. */
bool case_source_of(const struct block *block, struct held_block *source);

/* Threads. Without team entry points, POSIX threads stand in. */

typedef void case_body(void *argument);

bool case_has_real_teams(void);
void case_require_real_teams(void);

/* Runs body as thread 0 of a new team, whose other threads wait for their turn. */
void case_in_team(unsigned threads, case_body *body, void *argument);

/* That thread of the innermost team takes the following steps. */
void case_turn_to(unsigned thread);

/* All its threads meet at the subject's own barrier. */
void case_barrier(void);

/* Each runs body elsewhere, and waits for it. */
void case_on_second_thread(case_body *body, void *argument);
void case_on_posix_thread(case_body *body, void *argument); /* Which then exits. */
void case_in_task(case_body *body, void *argument);         /* An undeferred one. */

/* Obtains blocks of several sizes, each on a thread that then exits, and expects them to last. */
void case_expect_lasting_blocks(void);
void case_require_lasting_blocks(void); /* The same as a control. */

/* Where POSIX threads stand in for a team, they exit at its end. */
void case_require_blocks_to_outlast_a_team(void);

/* Runs body on all threads at once, and keeps interrupting them. It may use only what follows. */
void case_race(unsigned threads, void (*body)(unsigned thread, void *argument), void *argument);
void *case_race_request(const struct allocator *allocator, size_t size);
void *case_race_resize(void *address, size_t size, const struct allocator *allocator);
void case_race_release(void *address, const struct allocator *allocator);
void case_race_barrier(void);

/*
 * A race of two. Thread 0 runs body once. Before each of the subject's instructions from `first` to
 * `last`, thread 1 runs body too, unless it is still at it.
 */
void case_interleave(unsigned first, unsigned last, void (*body)(unsigned thread, void *argument),
                     void *argument);

/* Other routines: case_calling("omp_x(1)")->omp_x(1), and then case_returned(). */

PRINTF_LIKE(1, 2) const struct omp_api *case_calling(const char *format, ...);
void case_returned(void);

/* Requires that the subject has the constant. */
uintptr_t case_constant(enum constant name);
enum spec_level case_level(void);

#endif
