#include "harness/case/plain.h"

#include "suites/reproducers/room_returns.c" // NOLINT(bugprone-suspicious-include)

/* A pool that holds thousands of blocks loses no room that grows with the work. */
CASE(room_returns_in_bulk, .rule = RULE_POOL_RECLAIM, .reproducer = "room_returns.c",
     .is_plain = true, .also_judges = { RULE_POOL_LIMIT })
{
    plain_run(steps, "an emptied pool stops losing room when the same work is repeated");
}
