/* The case API: all that suites/conformance includes. steps.h explains each step. */
#ifndef HARNESS_CASE_CASE_H
#define HARNESS_CASE_CASE_H

#include "harness/base/number.h"
#include "harness/case/definition.h"
#include "harness/case/steps.h"
#include "harness/shared/random.h"

/* Notes the line for the report, in case this step is the last. */
#define HERE(step) (case_is_at(__FILE__, __LINE__), step)

/* For `.also_expects`. The harness makes these checks by itself, during and after the body. */
#define NO_CRASH_IN_CREATION WATCH_CREATION
#define NO_OVERLAP WATCH_OVERLAP
#define NO_LOST_ROOM WATCH_ROOM
#define NO_LEAK WATCH_GROWTH
#define NO_BAD_RELEASE WATCH_RELEASE
#define NO_HEAP_ERROR WATCH_BLOCKS /* The four above. */

#define NULL_HANDLE case_predefined(ALLOCATOR_NULL)
#define DEFAULT_MEM case_predefined(ALLOCATOR_DEFAULT)

#define create(...) HERE(case_create(TRAITS(__VA_ARGS__)))
#define create_from(traits) HERE(case_create(traits))
#define create_on(space, ...) HERE(case_create_on(space, TRAITS(__VA_ARGS__)))
#define create_on_from(space, traits) HERE(case_create_on(space, traits))
#define try_create(space, traits) HERE(case_try_create(space, traits, 0))
#define try_create_hiding(space, traits, hidden) HERE(case_try_create(space, traits, hidden))
#define create_twin(...) HERE(case_create_twin(__VA_ARGS__))
#define destroy(...) HERE(case_destroy(__VA_ARGS__))
#define set_default(...) HERE(case_set_default(__VA_ARGS__))
#define get_default() HERE(case_get_default())

#define request(...) HERE(case_request(__VA_ARGS__))
#define request_by(...) HERE(case_request_by(__VA_ARGS__))
#define resize(...) HERE(case_resize(__VA_ARGS__))
#define release(...) HERE(case_release(__VA_ARGS__))
#define release_with(...) HERE(case_release_with(__VA_ARGS__))
#define release_all() HERE(case_release_all())
#define fill(block) HERE(case_fill(block, SIZE_MAX))
#define fill_edges(block, bytes) HERE(case_fill(block, bytes))
#define fill_ends(block) fill_edges(block, 256)

/* Within each request or creation, the matching fault points fail at or from that use of them. */
#define fail_at(pattern, call) case_fail_at(pattern, FAULT_AT_CALL, call)
#define fail_from(pattern, call) case_fail_at(pattern, FAULT_FROM_CALL, call)
#define fail_always(pattern) fail_from(pattern, 1)

#define in_team(...) HERE(case_in_team(__VA_ARGS__))
#define race(...) HERE(case_race(__VA_ARGS__))
#define interleave(...) HERE(case_interleave(__VA_ARGS__))

#define REQUIRE_SERVED(...) HERE(case_require_served(__VA_ARGS__))

#define EXPECT(...) HERE(case_expect(__VA_ARGS__))
#define EXPECT_CREATED(...) HERE(case_expect_created(__VA_ARGS__))
#define EXPECT_DEFAULT(...) HERE(case_expect_default(__VA_ARGS__))
#define EXPECT_SERVED(...) HERE(case_expect_served(__VA_ARGS__))
#define EXPECT_REFUSED(...) HERE(case_expect_refused(__VA_ARGS__))
#define EXPECT_ABORT(request, why) (case_expect_abort(why), (void)(request))
#define EXPECT_ALIGNED(...) HERE(case_expect_aligned(__VA_ARGS__))
#define EXPECT_INTACT(...) HERE(case_expect_intact(__VA_ARGS__))
#define EXPECT_ZEROED(...) HERE(case_expect_zeroed(__VA_ARGS__))
#define EXPECT_BACKED(...) HERE(case_expect_backed(__VA_ARGS__))
#define EXPECT_PAGES_KEPT(...) HERE(case_expect_pages_kept(__VA_ARGS__))
#define EXPECT_STILL_HELD(...) HERE(case_expect_still_held(__VA_ARGS__))

/* Each new block is compared with all live ones, so an overlap would have ended the case by now. */
#define EXPECT_NO_OVERLAP() EXPECT(true, "no live blocks overlap", "none did")

/*
 * These two stand last in a body, and the harness checks them once it has freed and destroyed what
 * the body left. They count for the case's rule with NO_LEAK or NO_BAD_RELEASE in `.also_expects`.
 */

/* Over at least that many repeats of the body, what the subject holds stops growing. */
#define EXPECT_NO_GROWTH(rounds) HERE(case_balance_over(rounds))

/* Each block went back once, to the back end and the kind that served it. */
#define EXPECT_NO_BAD_RELEASE() case_is_at(__FILE__, __LINE__)

#endif
