#include "harness/case/plain.h"

#include "suites/reproducers/pinned_locks.c" // NOLINT(bugprone-suspicious-include)

/* If new pinned blocks are locked, so are those in reused memory and those beside a freed one. */
CASE(pinned_blocks_stay_locked, .rule = RULE_PINNED_LOCK_KEPT, .reproducer = "pinned_locks.c",
     .is_plain = true)
{
    if (case_under_valgrind())
        case_skip("Valgrind takes the test for a lock for a read of the whole page");
    plain_run(steps, "a pinned block is locked, as an equal one was before");
}
