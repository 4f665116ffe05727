#include "harness/case/plain.h"

#include "suites/reproducers/storage_returns.c" // NOLINT(bugprone-suspicious-include)

/* Filling whole slabs and draining them again leaks nothing. */
CASE(storage_returns_in_bulk, .rule = RULE_FREE_RETURNS_STORAGE, .reproducer = "storage_returns.c",
     .is_plain = true)
{
    plain_run(steps, "the process stops growing when the same blocks are requested and freed");
}
